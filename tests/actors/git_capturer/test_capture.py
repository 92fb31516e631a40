from collections import Counter
from pathlib import Path

import pytest

from talkak.proto.messages.actor import Check
from talkak.proto.messages.commits import CaptureGet, CapturePut, Commit, CommitCount, CommitList
from talkak.proto.messages.workspace import ProjectAdd
from tests.support.graph import commit, edges, logged, nodes, settle, titles
from tests.support.waiting import eventually


def captured(talkak, project, *wanted):
    """Without asking for a sync, so that the watch must have seen it."""
    eventually(lambda: titles(talkak, project) == sorted(wanted), lambda: titles(talkak, project))


def test_commits_on_branches_tags_and_worktrees_become_confirmed_changes_live(talkak, tmp_path):
    project = talkak.project("결제 'repo' 100%", git=True)
    repo = project.folders[0]
    first = commit(
        talkak, repo, "환불 fix\n\nWith token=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", {"a b/결제.py": "1\n"}
    )
    talkak.git(repo, "switch", "-c", "side/deep")
    commit(talkak, repo, "On a branch")
    talkak.git(repo, "switch", "main")
    talkak.git(repo, "worktree", "add", "--detach", tmp_path / "tree")
    commit(talkak, tmp_path / "tree", "Detached in a worktree")
    captured(talkak, project, "Start", "환불 fix", "On a branch", "Detached in a worktree")
    Path(repo, "README.md").write_text("stashed\n")
    talkak.git(repo, "stash")
    talkak.git(repo, "notes", "add", "-m", "a note")
    talkak.git(repo, "tag", "a-blob", talkak.git(repo, "rev-parse", "HEAD:README.md"))
    commit(talkak, tmp_path / "tree", "Again there")
    captured(talkak, project, "Start", "환불 fix", "On a branch", "Detached in a worktree", "Again there")

    node = next(n for n in talkak.json("graph", "list", "--project", project.name) if n["title"] == "환불 fix")
    assert (node["node_type"], node["provenance"], node["stale"]) == ("change", "confirmed", False)
    assert (node["evidence"]["source"], node["evidence"]["commit"]) == ("git", first)
    assert node["body"] == "With token=[masked]"
    assert {("touches", "a b/결제.py"), ("follows", "Start")} <= edges(talkak, project, first[:8])
    assert len(talkak.call(CommitList(project=project.id, own=True)).commits) == 5
    assert sum(count for _, count in talkak.call(CommitCount(project=project.id)).counts[project.id]) == 5


def test_amends_and_rebases_supersede_and_a_deleted_branch_drops_until_it_returns(talkak):
    project = talkak.project(git=True)
    repo = project.folders[0]
    talkak.git(repo, "switch", "-c", "work")
    commit(talkak, repo, "Tpyo", {"a": "1\n"})
    captured(talkak, project, "Start", "Tpyo")
    talkak.git(repo, "commit", "--amend", "-m", "Typo")
    captured(talkak, project, "Start", "Typo")
    talkak.git(repo, "switch", "main")
    commit(talkak, repo, "Moved on", {"b": "1\n"})
    talkak.git(repo, "rebase", "main", "work")
    settle(talkak)
    tip = talkak.git(repo, "rev-parse", "HEAD")
    assert [n.evidence.commit for n in nodes(talkak, project) if n.title == "Typo"] == [tip]
    assert Counter(n.status for n in nodes(talkak, project, past=True)) == {"current": 3, "superseded": 2}
    assert ("supersedes", "Typo") in edges(talkak, project, tip)

    talkak.git(repo, "switch", "main")
    talkak.git(repo, "branch", "-D", "work")
    captured(talkak, project, "Start", "Moved on")
    talkak.git(repo, "branch", "back", tip)
    captured(talkak, project, "Start", "Moved on", "Typo")
    assert sum(record["op"] == "node" for record in logged(talkak, project)) == 5


def test_a_tip_that_was_pruned_unseen_is_dropped(talkak):
    project = talkak.project(git=True)
    repo = Path(project.folders[0])
    commit(talkak, repo, "Doomed")
    captured(talkak, project, "Start", "Doomed")
    talkak.run("project", "remove", project.id)
    for arguments in ("reset --hard HEAD^", "reflog expire --expire=now --all", "gc --prune=now"):
        talkak.git(repo, *arguments.split())
    talkak.call(ProjectAdd(folder=str(repo)))
    captured(talkak, project, "Start")


def test_what_a_capture_that_broke_off_left_is_reconciled(talkak):
    project = talkak.project(git=True)
    settle(talkak)
    where = {"project": project.id, "repo": project.folders[0]}
    times = {"at": 1, "authored_at": 1}
    lost = Commit(hash="a" * 40, parents=[], author="", email="", own=False, message="Lost", files=[], **times)
    talkak.call(CapturePut(**where, epoch=talkak.call(CaptureGet(**where)).epoch, commits=[lost]))
    settle(talkak)
    assert {node.title: node.status for node in nodes(talkak, project, past=True)} == {
        "Start": "current",
        "Lost": "dropped",
    }


def test_a_plain_folder_becomes_an_empty_repo_and_then_has_commits(talkak):
    outer = talkak.folder("ungranted", git=True)
    project = talkak.project("ungranted/plain")
    settle(talkak)
    assert nodes(talkak, project) == []
    talkak.git(project.folders[0], "init")
    settle(talkak)
    assert all(finding.level == "ok" for finding in talkak.call(Check(), to="git_capturer").findings)
    commit(talkak, project.folders[0], "First")
    captured(talkak, project, "First")
    holder = talkak.project()
    settle(talkak)
    talkak.git(holder.folders[0], "clone", outer, "inner")
    captured(talkak, holder, "Start")
    assert edges(talkak, holder, nodes(talkak, holder)[0].node_id) == {("touches", "inner/README.md")}


def test_a_shallow_clone_is_captured_and_again_when_deepened(talkak):
    origin = talkak.folder(git=True)
    tip = commit(talkak, origin, "Second", {"second": "2\n"})
    clone = talkak.folder()
    talkak.git(clone, "clone", "--depth=1", origin.as_uri(), ".")
    project = talkak.call(ProjectAdd(folder=str(clone)))
    captured(talkak, project, "Second")
    assert edges(talkak, project, tip) == set()
    talkak.git(clone, "fetch", "--unshallow")
    captured(talkak, project, "Second", "Start")
    assert edges(talkak, project, tip) == {("follows", "Start"), ("touches", "second")}


def test_a_commit_that_another_clone_in_the_project_holds_stays(talkak):
    project = talkak.project(git=True)
    commit(talkak, project.folders[0], "Shared")
    other = talkak.folder()
    talkak.git(other, "clone", project.folders[0], ".")
    talkak.call(ProjectAdd(folder=str(other), project=project.id))
    settle(talkak)
    talkak.git(project.folders[0], "reset", "--hard", "HEAD^")
    settle(talkak)
    assert titles(talkak, project) == ["Shared", "Start"]


def test_no_program_from_the_repos_config_runs(talkak, tmp_path):
    repo, trap, sprung = talkak.folder(git=True), tmp_path / "trap", tmp_path / "sprung"
    trap.write_text(f"#!/bin/sh\ntouch {sprung}\ncat\n")
    trap.chmod(0o755)
    commit(talkak, repo, "Attributes", {".gitattributes": "* diff=x filter=x\n", "a.txt": "one\n"})
    header, _, message = talkak.git(repo, "cat-file", "commit", "HEAD").partition("\n\n")
    (tmp_path / "signed").write_text(f"{header}\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n\n{message}\n")
    signed = talkak.git(repo, "hash-object", "-t", "commit", "-w", tmp_path / "signed")
    talkak.git(repo, "update-ref", "HEAD", signed)
    for key in "core.fsmonitor core.pager gpg.program diff.external diff.x.textconv filter.x.clean".split():  # noqa: SIM905
        talkak.git(repo, "config", key, trap)
    talkak.git(repo, "config", "log.showSignature", "true")
    (repo / "a.txt").write_text("new\none\n")
    project = talkak.call(ProjectAdd(folder=str(repo)))
    captured(talkak, project, "Start", "Attributes")
    assert talkak.json("why", "a.txt:2", cwd=repo)["commit"] == signed
    assert "+one" in talkak.run("graph", "show", signed, "--evidence").stdout
    assert not sprung.exists()
    talkak.git(repo, "log", "-1")
    assert sprung.exists()


@pytest.mark.logs("broken cannot be read")
def test_a_broken_repo_is_reported_and_holds_up_no_sync(talkak):
    folder = talkak.folder("around", git=True) / "broken"
    (folder / ".git").mkdir(parents=True)
    project = talkak.call(ProjectAdd(folder=str(folder)))
    settle(talkak)
    assert nodes(talkak, project) == []
    assert any("not a git repository" in f.detail for f in talkak.call(Check(), to="git_capturer").findings)
