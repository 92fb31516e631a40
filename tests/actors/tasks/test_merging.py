import pytest

from tests.support.agents import FLAGS, Agent, Run, Say
from tests.support.waiting import eventually

# Two branches that conflict in poem.txt, and a patch that does not apply.
SIDES = """
git branch side && echo mine > poem.txt && git commit -qam Mine
git switch -q side && echo other > poem.txt && git commit -qam Other
echo 2 > two && git add two && git commit -qm Two
git switch -q -
"""
UNFINISHED = {
    "git rebase side": ("git rebase", "git rebase --abort"),
    "git rebase --apply side": ("git rebase", "git rebase --abort"),
    "git format-patch -1 --stdout side~ | git am": ("git am", "git am --abort"),
    "git merge side": ("git merge", "git merge --abort"),
    "git cherry-pick side~": ("git cherry-pick", "git cherry-pick --abort"),
    "git cherry-pick side~ side; git commit -qam Resolved": ("git cherry-pick", "git cherry-pick --quit"),
    "git revert --no-commit HEAD": ("git revert", "git revert --abort"),
    "git bisect start HEAD HEAD~2": ("git bisect", "git bisect reset"),
    "git cherry-pick --no-commit side~": ("unresolved conflicts in poem.txt", "git reset --hard"),
}


@pytest.mark.parametrize("place", ["base", "task"])
def test_no_merge_runs_into_an_unfinished_operation(repo, place):
    _, folder = repo.task("work")
    at = repo.root if place == "base" else folder
    repo.sh(SIDES, at)
    for begin, (cause, end) in UNFINISHED.items():
        repo.sh(begin, at)
        (folder / "new.txt").write_text("new\n")
        refusal = repo.refusal(folder)
        assert cause in refusal and f" {at}" in refusal, begin
        repo.sh(end, at)


def test_a_base_that_a_rebase_elsewhere_will_move_is_left_alone(repo):
    _, folder = repo.task("work")
    (folder / "new.txt").write_text("new\n")
    repo.sh("git switch -qc stacked && git commit -q --allow-empty -m Top")
    repo.sh("git rebase --update-refs --exec false HEAD~2")
    assert "rebase` of main is unfinished" in repo.refusal(folder)


@pytest.mark.parametrize(
    "then", ["git add .", "git reset", "git commit -qam Oops", "sed -i '/^[<=]/d' poem.txt; git add ."]
)
def test_conflict_markers_do_not_reach_the_base(repo, then):
    _, folder = repo.task("work")
    repo.sh(f"echo a > poem.txt; git stash; echo b > poem.txt; git commit -qam B; git stash pop; {then}", folder)
    assert "Conflict markers are left in poem.txt" in repo.refusal(folder)


def test_lines_that_only_look_like_markers_or_were_there_before_are_merged(repo):
    sample = "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n" + "text\n" * 20
    repo.commit(repo.root, {"old.txt": sample, "moved.txt": sample})
    _, folder = repo.task("work")
    repo.sh("echo more >> old.txt; mv moved.txt there.txt; printf 'Heading\\n=======\\n' > a.rst", folder)
    repo.commit(folder, {"sample.txt": sample.upper(), ".gitattributes": "sample.txt conflict-marker-size=20\n"})
    assert repo.merge().commit == repo.git("rev-parse", "main")


def test_a_merge_waits_for_the_end_of_the_agents_turn(talkak, repo):
    pane, folder = repo.task("work", "claude", *FLAGS["claude"])
    agent = Agent(talkak, "claude", repo.project, pane).await_prompt()
    agent.send("Write", Run("echo half > a.txt; until [ -e go ]; do sleep 0.05; done; rm go"), Say("Done."))
    eventually((folder / "a.txt").exists)
    assert f"{agent.pane} is in the middle of a turn" in talkak.fails("task", "merge", pane)
    (folder / "go").touch()
    agent.wait("done")
    assert repo.merge().commit


@pytest.mark.parametrize("hook", ["pre-commit", "prepare-commit-msg", "commit-msg", "pre-merge-commit"])
@pytest.mark.parametrize("hooks", [".git/hooks", ".husky/_"])
def test_the_users_hooks_can_refuse(repo, hook, hooks):
    if hooks == ".husky/_":  # as husky has it: a relative path, to an ignored folder that a worktree lacks
        repo.git("config", "core.hooksPath", hooks)
        repo.hook(".gitignore", "*", hooks)
    _, folder = repo.task("work")
    repo.commit(repo.root, {"meanwhile.txt": "x\n"})
    repo.sh("echo staged > key; git add key; echo private > key", folder)
    repo.hook(hook, "! git diff --cached | grep private", hooks)
    assert "+private" in repo.refusal(folder)
    (folder / "key").write_text("public\n")
    repo.merge()
    assert (repo.root / "key").read_text() == "public\n"
    assert repo.git("status", "--porcelain", at=folder) == ""


def test_hooks_see_the_branch_the_merged_files_and_ignored_tools_and_may_edit(repo):
    _, folder = repo.task("work")
    repo.commit(repo.root, {"meanwhile.txt": "x\n"})
    repo.commit(folder, {"done.txt": "x\n"})
    (folder / "a.txt").write_text("untidy\n")
    repo.hook("lint", "test -e a.txt && test -e meanwhile.txt && git rev-parse MERGE_HEAD", "build")
    repo.hook("pre-commit", "echo tidy > a.txt; git add a.txt")
    repo.hook("pre-merge-commit", "build/lint")
    repo.hook("commit-msg", 'printf "\\nOn: %s\\n" "$(git branch --show-current)" >> "$1"')
    repo.hook("post-merge", 'pwd >> "$(git rev-parse --git-common-dir)/merged-in"')
    repo.merge()
    assert [repo.git("log", "-1", "--format=%b", commit) for commit in ("main", "work")] == ["On: main", "On: work"]
    assert (repo.root / "a.txt").read_text() == "tidy\n"
    assert (repo.root / ".git/merged-in").read_text() == f"{repo.root}\n"
    assert repo.git("status", "--porcelain", at=folder) == repo.git("status", "--porcelain") == ""


def test_commits_have_the_users_identity_signature_and_filters(repo):
    key = repo.root / ".git/key"
    repo.hook("sign", 'cat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo signed', ".git")
    for name, value in {
        "user.name": "Local",
        "commit.gpgSign": "true",
        "gpg.program": key.with_name("sign"),
        "filter.up.clean": "tr a-z A-Z",
    }.items():
        repo.git("config", name, value)
    _, folder = repo.task("work")
    repo.commit(repo.root, {"meanwhile.txt": "x\n"})
    repo.sh("echo '*.up filter=up' > .gitattributes; echo quiet > a.up", folder)
    repo.merge()
    for commit in ("main", "main^2"):
        assert all(part in repo.git("cat-file", "commit", commit) for part in (" signed\n", "author Local"))
    assert repo.git("show", "main:a.up") == "QUIET"
    (folder / "b.txt").write_text("b\n")
    repo.git("config", "gpg.program", "false")
    assert "failed to sign" in repo.refusal(folder)


def test_a_lent_file_is_not_reviewed_or_merged_even_where_the_task_does_not_ignore_it(talkak, repo):
    repo.sh("echo local.key >> .gitignore; echo local.key > .worktreeinclude; echo secret > local.key")
    pane, folder = repo.task("work")
    repo.sh("rm .worktreeinclude local.key; git checkout .gitignore")
    (folder / "a.txt").write_text("a\n")
    assert [file["path"] for file in talkak.json("review", pane)["files"]] == ["a.txt"]
    repo.merge()
    assert "local.key" not in repo.git("ls-files")
    (folder / "a.txt").write_text("more\n")
    hook = repo.hook("pre-commit", "git add --all")
    assert "local.key, which .worktreeinclude only lent" in repo.refusal(folder)
    hook.unlink()
    for step in ("git add local.key", "git commit -m Key; git rm --cached local.key; git commit -m Unkey"):
        repo.sh(f"{step}; echo b >> a.txt", folder)
        assert "local.key, which .worktreeinclude only lent" in repo.refusal(folder)


def test_a_nested_repo_is_not_merged_as_an_empty_folder(repo):
    _, folder = repo.task("work")
    for step in ("git init inner", "git -C inner commit --allow-empty -m One", "git add inner", "git commit -m In"):
        repo.sh(step, folder)
        assert "A repo of its own, at inner," in repo.refusal(folder)


def test_a_submodule_is_checked_out_reviewed_and_merged_only_once_it_is_pushed(talkak, repo):
    origin = repo.add_submodule()
    pane, folder = repo.task("work")
    assert repo.git("remote", "get-url", "origin", at=folder / "lib") == str(origin)
    assert repo.git("submodule", "status", at=folder) == repo.git("submodule", "status")
    repo.sh("echo edit >> README.md; echo new > new.txt", folder / "lib")
    files = {file["path"]: file["diff"] for file in talkak.json("review", pane)["files"]}
    assert files.keys() == {"lib/README.md", "lib/new.txt"} and "+edit" in files["lib/README.md"]
    assert "submodule lib has uncommitted changes" in repo.refusal(folder)
    repo.sh("git add . && git commit -m Edit", folder / "lib")
    assert "on no remote" in repo.refusal(folder)
    repo.git("push", "origin", "HEAD:refs/heads/edit", at=folder / "lib")
    repo.merge()
    assert repo.git("rev-parse", "main:lib") == repo.git("rev-parse", "edit", at=origin)
    assert repo.remove().trashed is None


def test_a_sparse_task_is_reviewed_merged_and_removed(talkak, repo):
    repo.commit(repo.root, {"in/a.txt": "a\n", "out/b.txt": "b\n", "out/c.txt": "c\n"})
    repo.git("sparse-checkout", "set", "--sparse-index", "in")
    pane, folder = repo.task("work")
    repo.sh("mkdir out; echo new > out/new.txt; echo edit > out/c.txt", folder)
    assert [file["path"] for file in talkak.json("review", pane)["files"]] == ["out/c.txt", "out/new.txt"]
    repo.merge()
    assert repo.git("diff", "--name-status", "main~", "main") == "M\tout/c.txt\nA\tout/new.txt"
    (folder / "out/later.txt").write_text("later\n")
    assert repo.git("show", f"{repo.remove().saved_as}:out/later.txt") == "later"


@pytest.mark.parametrize(
    ("users", "tasks"),
    [
        ("echo mine > .env", "echo theirs > .env; git add -f .env"),
        ("mkdir build; echo mine > build/a", "echo theirs > build"),
        ("echo mine > .env", "mkdir .env; echo theirs > .env/a; git add -f .env"),
        ("echo mine > poem.txt; git update-index --assume-unchanged poem.txt", "echo theirs > poem.txt"),
        ("echo mine > poem.txt; git update-index --skip-worktree poem.txt", "rm poem.txt"),
    ],
)
def test_no_file_of_the_users_is_overwritten(repo, users, tasks):
    _, folder = repo.task("work")
    repo.sh(users)
    repo.sh(tasks, folder)
    assert "Nothing was merged" in repo.refusal(folder)
    assert repo.sh("grep -rl --exclude-dir=.git mine .")


@pytest.mark.parametrize("options", ["--squash", "--no-commit --no-ff"])
def test_merge_options_do_not_keep_the_base_from_moving(repo, options):
    repo.git("config", "branch.main.mergeOptions", options)
    _, folder = repo.task("work")
    (folder / "a.txt").write_text("a\n")
    assert repo.merge().commit == repo.git("rev-parse", "work") == repo.git("rev-parse", "main")
    assert repo.git("status", "--porcelain") == ""


def test_the_users_choice_about_fast_forwards_holds(repo):
    _, folder = repo.task("work")
    (folder / "a.txt").write_text("a\n")
    repo.git("config", "merge.ff", "false")
    repo.merge()
    assert repo.git("rev-parse", "main^2") == repo.git("rev-parse", "work")
    (folder / "b.txt").write_text("b\n")
    repo.git("config", "merge.ff", "only")
    assert "merge.ff=only" in repo.refusal(folder)


def test_a_base_that_moves_during_a_hook_is_not_overwritten(talkak, repo):
    _, folder = repo.task("work")
    (folder / "a.txt").write_text("a\n")
    hook = repo.hook(
        "pre-commit", f"env -i HOME=$HOME PATH=$PATH git -C {repo.root} commit -n --allow-empty -m Meanwhile"
    )
    assert "main moved meanwhile" in talkak.fails("task", "merge", "work")
    assert repo.git("status", "--porcelain", at=folder) == "?? a.txt"
    hook.unlink()
    repo.merge()
    assert "Meanwhile" in repo.git("log", "--format=%s")
