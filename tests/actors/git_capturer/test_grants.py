import shutil

import pytest

from talkak.proto.errors import Refused
from talkak.proto.messages.graph import GraphEvidence
from talkak.proto.messages.workspace import ProjectAdd, ProjectRemove
from tests.support.graph import commit, nodes, settle, titles
from tests.support.waiting import eventually


@pytest.mark.parametrize("link", ["folder", ".git"])
def test_a_repo_that_became_a_link_out_of_the_grant_is_not_read(talkak, link):
    project = talkak.project(git=True)
    root, outside = talkak.root / "work" / project.name, talkak.folder()
    settle(talkak)
    (node,) = nodes(talkak, project)
    shutil.copytree(root, outside, dirs_exist_ok=True)
    commit(talkak, outside, "Private")
    replaced, target = (root, outside) if link == "folder" else (root / ".git", outside / ".git")
    replaced.rename(talkak.folder() / "away")
    replaced.symlink_to(target)
    settle(talkak)
    assert titles(talkak, project) == ["Start"]
    with pytest.raises(Refused):
        talkak.call(GraphEvidence(project=project.id, ref=node.node_id))


def test_commits_are_still_seen_live_after_another_project_in_the_same_repo_is_removed(talkak):
    project, tree = talkak.project(git=True), talkak.folder()
    talkak.git(project.folders[0], "worktree", "add", tree)
    other = talkak.call(ProjectAdd(folder=str(tree)))
    settle(talkak)
    talkak.call(ProjectRemove(project=other.id))
    settle(talkak)
    commit(talkak, project.folders[0], "Later")
    eventually(lambda: titles(talkak, project) == ["Later", "Start"])
