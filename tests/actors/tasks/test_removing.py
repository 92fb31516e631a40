import os
import time
from pathlib import Path

from talkak.actors.tasks.worktrees.removing.trash import expire
from tests.support.waiting import eventually


def trashed_files(removal):
    folder = Path(removal.trashed.folder)
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_files_that_git_does_not_hold_go_to_the_trash_and_remade_ones_do_not(talkak, repo):
    ignored = ".env*\nbuild/\n*.db\nnode_modules\n.venv\n"
    repo.commit(
        repo.root, {".gitignore": ignored, ".worktreeinclude": ".env*\nbuild\n", "a.cfg": "a\n", "b.cfg": "b\n"}
    )
    repo.sh("echo one > .env; mkdir build; echo same | tee .env.same build/same")
    _, folder = repo.task("work")
    repo.sh(
        """
        mkdir -p build node_modules/x .venv/lib; touch node_modules/x/a.js .venv/pyvenv.cfg .venv/lib/a.py
        echo edited > .env; echo rows > dev.db; echo by hand > build/notes; mkfifo build/pipe
        git update-index --skip-worktree a.cfg; git update-index --assume-unchanged b.cfg
        echo mine > .venv/mine.py; echo A > a.cfg; echo B > b.cfg; chmod 555 node_modules/x
        """,
        folder,
    )
    removal = repo.remove()
    expected = {".env": "edited\n", "dev.db": "rows\n", "build/notes": "by hand\n", "a.cfg": "A\n", "b.cfg": "B\n"}
    assert trashed_files(removal) == expected | {".venv/mine.py": "mine\n", "build/same": "same\n"}
    assert removal.trashed.paths == [".env", ".venv/mine.py", "a.cfg", "b.cfg", "build", "dev.db"]
    assert round((removal.trashed.until - time.time()) / 86400) == 30
    assert removal.trashed.folder in removal.advice and "all of its work" not in removal.advice
    assert not folder.exists()
    eventually(lambda: not list(talkak.home.worktrees.glob(".scratch/*")))


def test_what_a_filter_keeps_from_git_and_a_name_that_is_not_utf8_are_kept(repo):
    repo.git("config", "filter.strip.clean", "grep -v output")
    _, folder = repo.task("work")
    repo.commit(folder, {".gitattributes": "*.nb filter=strip\n", "a.nb": "code\noutput\n"})
    (folder / "build").mkdir()
    for name in (b"caf\xe9.txt", b"build/caf\xe9"):
        (folder / os.fsdecode(name)).write_text("x")
    repo.merge()
    assert trashed_files(repo.remove()) == {"a.nb": "code\noutput\n", os.fsdecode(b"build/caf\xe9"): "x"}
    assert (repo.root / os.fsdecode(b"caf\xe9.txt")).exists()


def test_nested_repos_are_kept_whole_wherever_they_are(repo):
    repo.commit(repo.root, {"tracked/a.txt": "a\n"})
    _, folder = repo.task("work")
    places = ["inner", "build/ignored", "node_modules/linked", "tracked"]
    for place in places:
        repo.git("init", place, at=folder)
        repo.commit(folder / place, {"only.txt": place})
    repo.git("init", "empty", at=folder)
    kept = Path(repo.remove().trashed.folder)
    assert [repo.git("show", "HEAD:only.txt", at=kept / place) for place in places] == places
    assert (kept / "empty/.git/objects").is_dir()


def test_a_submodules_own_commits_are_kept_however_it_was_checked_out(repo):
    repo.add_submodule()
    commit, absorb = "git -C lib commit --allow-empty -m Only", "git submodule absorbgitdirs"
    for name, script, place in [
        ("plain", commit, "lib"),
        ("left", f"{commit}; git submodule update", "lib"),
        ("absorbed", f"{absorb}; {commit}", "lib"),
        ("emptied", f"{absorb}; {commit}; git submodule deinit -f lib; git submodule init", "modules/lib.git"),
        ("deleted", f'{absorb}; {commit}; rm -rf "$PWD"', "modules/lib.git"),
    ]:
        repo.sh(script, repo.task(name)[1])
        kept = Path(repo.remove(name).trashed.folder, place)
        assert "Only" in repo.git("log", "--reflog", "--format=%s", at=kept), name


def test_commits_that_only_the_worktree_leads_to_get_refs(repo):
    _, folder = repo.task("work")
    commit = "git commit --allow-empty -m"
    repo.sh(f"git switch --detach; {commit} Left; git switch work", folder)
    repo.sh(f"{commit} Own; git update-ref refs/worktree/own HEAD; git reset --hard HEAD~", folder)
    repo.sh(f"git switch --detach; {commit} Detached; echo x > poem.txt; git rebase --autostash -x false HEAD~", folder)
    removal = repo.remove()
    subjects = {repo.git("log", "-1", "--format=%s", ref) for ref in (removal.saved_as, *removal.also_saved)}
    assert subjects == {"Left", "Own", "Detached", "On (no branch): autostash"}


def test_a_removal_that_is_refused_closes_no_pane(talkak, repo):
    pane, folder = repo.task("work")
    (folder / ".env").write_text("x" * 2000)
    talkak.home.config_file.write_text("[tasks]\ntrash_gb = 0.000001\n")
    assert "2 kB that git does not hold, with .env" in talkak.fails("task", "remove", "work", "--close-panes")
    talkak.home.config_file.unlink()
    repo.git("worktree", "lock", folder)
    assert "git worktree unlock" in talkak.fails("task", "remove", "work", "--close-panes")
    assert talkak.json("task", "list")[0]["panes"] == [pane] and (folder / ".env").exists()


def test_what_a_program_writes_as_its_pane_closes_is_kept(talkak, repo):
    pane, _ = repo.task("work", "sh", "-c", "trap 'sleep 0.2; echo last > .env; exit' HUP; echo ready; read _")
    talkak.wait_for_text(pane, "ready")
    assert trashed_files(repo.remove()) == {".env": "last\n"}


def test_a_saved_ref_goes_only_once_the_base_holds_its_work(repo):
    saved = {}
    for name in ("one", "two"):
        (repo.task(name)[1] / name).touch()
        saved[name] = repo.remove(name).saved_as
    repo.git("merge", saved["one"])
    repo.task("fix/three")
    repo.remove("fix/three")
    assert repo.git("for-each-ref", "--format=%(refname)", "refs/talkak") == saved["two"]
    repo.task("fix")  # its folder is free again


def test_the_branch_is_kept_while_a_rebase_may_drop_its_commits_from_the_base(repo):
    (repo.task("work")[1] / "a.txt").touch()
    repo.merge()
    repo.sh("git rebase --exec false HEAD~")
    assert repo.remove().branch_kept


def test_only_expired_folders_leave_the_trash(tmp_path):
    names = ["until-20200101-000000Z-old-x", "until-29990101-000000Z-new-x", "until-I-say", "notes"]
    for name in names:
        (tmp_path / name / "inner").mkdir(parents=True)
    expire(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == set(names[1:])
