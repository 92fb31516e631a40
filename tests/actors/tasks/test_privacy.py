"""Nothing above a grant is read, and no name holds a secret."""

import pytest

from talkak.actors.common.checkouts import checkout_of, checkouts_under
from talkak.proto.errors import Refused
from talkak.proto.messages.tasks import BranchList, TaskNew
from talkak.proto.messages.workspace import GrantFind, ProjectAdd, WorkspaceGet

TOKEN = "ghp_" + "x7Kq2Lm9Zp4Rt6Vw8Yb3Nc5Df1Gh0JsAe2Uo"


@pytest.fixture
def dotfiles(talkak):
    """A repo that is not granted, with private files and a folder of notes."""
    top = talkak.folder(git=True)
    (top / "notes").mkdir()
    for name in ("credentials", "moved", "notes/old.txt"):
        (top / name).write_text(f"private {name}\n" * 20 if "notes" not in name else "old\n")
    talkak.git(top, "add", ".")
    talkak.git(top, "commit", "-m", "Private")
    return top


def test_a_granted_subfolder_is_reviewed_alone_and_gets_no_task(talkak, dotfiles):
    project = talkak.call(ProjectAdd(folder=str(dotfiles / "notes")))
    pane, outside = talkak.pane(project, "cat"), talkak.pane(project, "cat", cwd=str(dotfiles))
    for name in ("credentials", "id_rsa", "notes/old.txt", "notes/new.txt"):
        (dotfiles / name).write_text("changed\n")
    (dotfiles / "moved").unlink()
    (dotfiles / "notes/up").symlink_to(dotfiles)
    review = talkak.json("review", pane)
    assert [file["path"] for file in review["files"]] == ["notes/new.txt", "notes/old.txt", "notes/up"]
    assert (review["only"], review["branch"]) == (["notes"], None)
    assert "is in no project" in talkak.fails("review", outside)
    assert talkak.call(BranchList()).branches == {}
    assert "begins above the grant" in talkak.fails("pane", "new", "-p", project.id, "--worktree", "x")
    with pytest.raises(Refused, match="is in no project"):
        talkak.call(TaskNew(project=project.id, name="x", folder=str(dotfiles / "notes/up")))


@pytest.mark.parametrize("link", ["symlink", "gitfile", "worktree setting"])
def test_a_git_folder_does_not_lead_out_of_the_grant(talkak, dotfiles, link):
    folder, linked = talkak.folder(git=link == "worktree setting"), talkak.folder()
    talkak.git(dotfiles, "worktree", "add", "--detach", linked)
    if link == "worktree setting":
        talkak.git(folder, "config", "core.worktree", dotfiles)
    else:
        marker = folder / ".git"
        marker.symlink_to(dotfiles / ".git") if link == "symlink" else marker.write_text(f"gitdir: {dotfiles}/.git\n")
        assert (checkout_of(folder), list(checkouts_under(folder))) == (None, [])
    pane = talkak.pane(talkak.call(ProjectAdd(folder=str(folder))), "cat")
    assert "not in a git repo" in talkak.fails("review", pane)
    assert talkak.call(GrantFind(paths=[str(linked)])).projects == [None]


def test_no_name_holds_a_secret(talkak, repo):
    pane = talkak.pane(repo.project, "cat", name=f"deploy {TOKEN}")
    talkak.run("pane", "rename", talkak.pane(repo.project, "cat"), TOKEN)
    talkak.run("project", "rename", repo.project.id, f"shop {TOKEN}")
    talkak.call(ProjectAdd(folder=str(talkak.folder()), name=TOKEN))
    said = [talkak.fails("pane", "new", "-p", repo.project.id, "--worktree", f"fix/{TOKEN}")]
    repo.git("switch", "-c", TOKEN)
    said.append(talkak.fails("pane", "new", "-p", repo.project.id, "--worktree", "fix"))
    assert all("seems to hold a secret" in line for line in said)
    stored = (talkak.home.store("workspace") / "workspace.json").read_text()
    assert TOKEN not in str([said, stored, talkak.call(BranchList()), talkak.json("review", pane)])
    assert talkak.call(WorkspaceGet()).pane(pane).name == "deploy [masked]"
