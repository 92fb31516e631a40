"""A named pipe with no writer stands in for a stale mount: whoever opens it blocks."""

import os
from pathlib import Path

import pytest

from talkak.proto.errors import Unavailable
from talkak.proto.messages.workspace import GrantFind, GrantList, PaneNew, WorkspaceGet
from tests.support.waiting import eventually


def test_a_folder_that_does_not_answer_holds_up_no_other(instance):
    stale, sound = instance.up("bus").project(git=True), instance.project(git=True)
    trees = [instance.root / "stale-tree", instance.root / "sound-tree"]
    for project, tree in zip((stale, sound), trees, strict=True):
        instance.git(project.folders[0], "worktree", "add", tree)
    pointer = Path(stale.folders[0], ".git/worktrees/stale-tree/gitdir")
    pointer.rename(kept := instance.root / "gitdir")
    os.mkfifo(pointer)

    assert {g.folder for g in instance.call(GrantList()).grants} == {*stale.folders, *sound.folders, str(trees[1])}
    with pytest.raises(Unavailable, match=r"does not answer for .*stale-tree"):
        instance.call(GrantFind(paths=[str(trees[0])]))
    assert instance.call(GrantFind(paths=[f"{trees[1]}/a", *stale.folders])).projects == [sound.id, stale.id]

    with pointer.open("w"):
        kept.replace(pointer)
    eventually(lambda: instance.call(GrantFind(paths=[str(trees[0])])).projects == [stale.id])


@pytest.mark.parametrize("step", ["status", "pack-refs --all", "switch --detach", "worktree add tree"])
def test_a_pane_starts_at_the_commit_that_git_names(talkak, step):
    project = talkak.project(git=True)
    talkak.git(project.folders[0], *step.split())
    folder = Path(project.folders[0], "tree" if "tree" in step else "")
    pane = talkak.call(PaneNew(project=project.id, cwd=str(folder), command=["cat"]))
    assert pane.start_commit == talkak.git(folder, "rev-parse", "HEAD")


def test_a_commit_that_only_git_can_name_is_added_later(talkak):
    project = talkak.project(git=True)
    talkak.git(project.folders[0], "symbolic-ref", "refs/heads/alias", "refs/heads/main")
    talkak.git(project.folders[0], "symbolic-ref", "HEAD", "refs/heads/alias")
    pane, head = talkak.pane(project, "cat"), talkak.git(project.folders[0], "rev-parse", "HEAD")
    eventually(lambda: talkak.call(WorkspaceGet()).pane(pane).start_commit == head)
