import shlex
import shutil
from pathlib import Path

from talkak.proto.messages.tasks import BranchesChanged, BranchList
from talkak.proto.messages.workspace import GrantFind


def test_a_task_gets_a_branch_its_ignored_files_and_the_users_set_up(talkak, repo):
    (repo.root / ".worktreeinclude").write_bytes(b"\xef\xbb\xbf.env\r\nbuild/keep*\r\nnotes.txt\r\n")
    (repo.root / "build").mkdir()
    for name in (".env", "build/keep 한글", "build/drop", "notes.txt"):
        (repo.root / name).write_text(name)
    hook = repo.root / ".git/hooks/post-checkout"
    hook.write_text("#!/bin/sh\ntouch hook-ran\n")
    hook.chmod(0o755)
    talkak.home.config_file.write_text(
        f'[projects.{repo.project.name}.tasks]\nsetup = "echo set up in $(basename $PWD)"\n'
    )

    pane = talkak.json("pane", "new", "--project", repo.project.name, "--worktree", "fix/cart")
    folder = Path(pane["cwd"])
    talkak.wait_for_text(pane["id"], "set up in cart")
    talkak.run("pane", "send", pane["id"], "echo shell in $TALKAK_PANE_ID")
    talkak.wait_for_text(pane["id"], f"shell in {pane['id']}")
    made = {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}
    assert made == {".git", ".gitignore", "README.md", "poem.txt", ".env", "build/keep 한글", "hook-ran"}
    assert talkak.call(GrantFind(paths=[pane["cwd"]])).projects == [repo.project.id]

    assert talkak.call(BranchList()).branches[pane["id"]] == "fix/cart"
    events = talkak.client.events(BranchesChanged, 60)
    next(events)
    repo.git("switch", "-c", "other", at=folder)
    assert next(event for event in events if event).branches[pane["id"]] == "other"
    events.close()


def test_a_task_that_cannot_start_leaves_nothing(talkak, repo):
    repo.task("taken")
    empty, plain = talkak.project(), talkak.project()
    talkak.git(empty.folders[0], "init")
    before = repo.state(), talkak.json("task", "list")
    for project, name, cause in [
        (repo.project, "taken", "is taken"),
        (repo.project, "main/sub", "is taken"),
        (repo.project, "a..b", "not a valid branch"),
        (repo.project, "two words", "not a valid branch"),
        (repo.project, "--force", "not a valid branch"),
        (repo.project, "", "not a valid branch"),
        (empty, "x", "has no commit"),
        (plain, "x", "not in a git repo"),
    ]:
        assert cause in talkak.fails("pane", "new", "-p", project.id, f"--worktree={name}")
    assert "no pane 'nope'" in talkak.fails("pane", "new", "-p", repo.project.id, "--worktree", "x", "--beside", "nope")
    assert (repo.state(), talkak.json("task", "list")) == before


def test_a_merge_takes_uncommitted_work_and_leaves_the_users_own_alone(talkak, repo):
    _, folder = repo.task("work")
    repo.commit(folder, {"done.txt": "done\n"})
    (folder / "draft.txt").write_text("draft\n")
    repo.commit(repo.root, {"meanwhile.txt": "main moved\n"})
    (repo.root / "README.md").write_text("stashed\n")
    repo.git("stash")
    (repo.root / "README.md").write_text("staged\n")
    repo.git("add", "README.md")
    (repo.root / "poem.txt").write_text("unstaged\n")
    own = repo.state()[:4]

    (repo.root / "draft.txt").write_text("the user's file\n")
    before = repo.state(), repo.state(folder)
    assert "Nothing was merged" in talkak.fails("task", "merge", "work")
    assert (repo.state(), repo.state(folder)) == before
    (repo.root / "draft.txt").unlink()

    assert talkak.json("task", "merge", "work")["commit"] == repo.git("rev-parse", "main")
    assert [(repo.root / name).read_text() for name in ("done.txt", "draft.txt")] == ["done\n", "draft\n"]
    assert repo.state()[:4] == own
    assert repo.git("status", "--porcelain", at=folder) == ""

    assert "still has panes" in talkak.fails("task", "remove", "work")
    removal = talkak.json("task", "remove", "work", "--close-panes")
    assert (removal["saved_as"], removal["branch_kept"], folder.exists()) == (None, False, False)
    assert repo.git("branch", "--format=%(refname:short)") == "main"


def test_a_conflict_changes_nothing(talkak, repo):
    pane, folder = repo.task("work")
    (folder / "README.md").write_text("theirs\n")
    repo.commit(repo.root, {"README.md": "ours\n"})
    before = repo.state(), repo.state(folder)
    assert "conflicts with main in README.md.\n" in talkak.fails("task", "merge", pane)
    assert "no agent runs" in talkak.fails("task", "merge", pane, "--hand-over")
    assert (repo.state(), repo.state(folder)) == before


def test_a_base_that_is_not_checked_out_moves_without_touching_any_file(talkak, repo):
    _, folder = repo.task("work")
    repo.commit(folder, {"done.txt": "done\n"})
    repo.git("switch", "-c", "elsewhere")
    talkak.run("task", "merge", "work")
    assert repo.git("rev-parse", "main") == repo.git("rev-parse", "work")
    assert not (repo.root / "done.txt").exists()


def test_removing_saves_unmerged_work_and_the_advice_brings_it_back(talkak, repo):
    _, folder = repo.task("work")
    repo.commit(folder, {"done.txt": "done\n"})
    (folder / "new.txt").write_text("staged only\n")
    repo.git("add", "new.txt", at=folder)
    (folder / "new.txt").write_text("on disk\n")
    removal = talkak.json("task", "remove", "work", "--close-panes")
    assert removal["branch_kept"] and not folder.exists()
    assert repo.git("show", f"{removal['saved_as']}~:new.txt") == "staged only"
    repo.git(*shlex.split(removal["advice"].partition("back: git ")[2]))
    assert [(folder / name).read_text() for name in ("done.txt", "new.txt")] == ["done\n", "on disk\n"]


def test_a_worktree_deleted_by_hand_is_named_and_can_be_cleared(talkak, repo):
    pane, folder = repo.task("work")
    repo.commit(folder, {"done.txt": "done\n"})
    shutil.rmtree(folder)
    assert [task["missing"] for task in talkak.json("task", "list")] == [True]
    for command in (["review", pane], ["task", "merge", "work"]):
        assert "is gone" in talkak.fails(*command)
    assert talkak.json("task", "remove", "work", "--close-panes")["branch_kept"]
    assert repo.git("show", "work:done.txt") == "done"
    assert (talkak.json("task", "list"), repo.git("worktree", "list").count("\n")) == ([], 0)
