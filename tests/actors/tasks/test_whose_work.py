"""A merge brings all of a task's work, and nobody else's."""

import subprocess
import sys

import pytest

from talkak.actors.tasks.worktrees.processes import still_running
from tests.actors.tasks.conftest import Repo
from tests.support.agents import FLAGS, Agent
from tests.support.children import spawn


@pytest.mark.parametrize("direction", ["forward", "back"])
def test_a_stale_submodule_does_not_take_back_another_tasks_change(repo, direction):
    origin = repo.add_submodule()
    repo.commit(origin, {"second.txt": "2\n"})
    old, new = ("origin/main~", "origin/main") if direction == "forward" else ("origin/main", "origin/main~")
    repo.sh(f"git -C lib fetch; git -C lib checkout {old}; git commit -am Pin")
    (_, mover), (_, folder) = repo.task("mover"), repo.task("work")
    repo.sh(f"git fetch; git checkout {new}; git -C .. add lib", mover / "lib")
    assert "Run `git submodule update`" in repo.merge("mover").reason
    moved = repo.git("rev-parse", "main:lib")
    repo.sh("git merge main; echo a > a.txt", folder)
    assert "would move it back" in repo.refusal(folder)
    repo.git("-c", "protocol.file.allow=always", "submodule", "update", "--init", at=folder)
    repo.merge()
    assert repo.git("rev-parse", "main:lib") == moved


def test_a_task_from_a_remote_branch_is_reviewed_and_squashed_without_its_commits(talkak, repo):
    bare, here = repo.add_remote(), ("-p", repo.project.id)
    repo.commit(repo.root, {"mate.txt": "theirs\n"})
    theirs = repo.git("rev-parse", "main")
    repo.sh("git push origin main; git reset --hard main~")
    task = talkak.json("task", "new", "Mine", "--name", "work", "--base", "origin/main", "--agent", "none", *here)
    repo.sh("echo mine > mine.txt", task["path"])
    assert [file["path"] for file in talkak.json("review", task["panes"][0])["files"]] == ["mine.txt"]
    repo.commit(repo.root, {"local.txt": "x\n"})
    assert "Run `git pull` on main first" in talkak.fails("task", "merge", "work", "--squash", *here)
    repo.git("reset", "--hard", "main~")
    talkak.run("task", "merge", "work", "--squash", "--push", *here)
    assert repo.git("rev-parse", "main~", at=bare) == theirs
    assert (repo.states(), repo.listed()["work"].files) == ({"work": "merged"}, 1)


def test_a_branch_that_is_another_tasks_base_is_kept(talkak, repo):
    here = ("-p", repo.project.id)
    repo.commit(repo.task("below")[1], {"a.txt": "a\n"})
    task = talkak.json("task", "new", "On top", "--name", "work", "--base", "below", "--agent", "none", *here)
    repo.sh("echo b > b.txt", task["path"])
    talkak.run("task", "merge", "below", "--squash", *here)
    assert "The branch below is kept, as it is the base of work." in talkak.run("task", "clean", *here).stdout
    assert repo.merge().commit == repo.git("rev-parse", "below")


def test_commits_on_a_branch_that_the_task_has_left_are_not_left_out(repo):
    _, folder = repo.task("work")
    repo.commit(folder, {"first.txt": "1\n"})
    repo.git("switch", "-c", "feature/x", "main", at=folder)
    repo.commit(folder, {"second.txt": "2\n"})
    assert "has left its branch" in repo.refusal(folder)
    repo.git("merge", "--no-edit", "work", at=folder)
    repo.merge()
    assert (repo.root / "first.txt").exists()


def test_what_is_only_staged_is_not_lost(repo):
    _, folder = repo.task("work")
    repo.sh("echo a > a.txt; echo only > staged.txt; git add .; rm staged.txt", folder)
    assert "What is staged in staged.txt would be lost" in repo.refusal(folder)


def test_a_name_means_the_task_of_the_current_project(talkak, repo):
    other = Repo(talkak)
    for each in (repo, other):
        (each.task("twin")[1] / "a.txt").write_text("a\n")
    assert other.sh(f"{talkak.command} task merge twin").startswith("Merged twin")
    assert (repo.states(), other.states()) == ({"twin": "ready"}, {"twin": "merged"})


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_an_agent_and_its_relay_are_not_named_as_still_running(talkak, repo, name):
    pane, folder = repo.task("work", name, *FLAGS[name])
    Agent(talkak, name, repo.project, pane).await_prompt()
    (folder / "a.txt").write_text("a\n")
    assert repo.merge().still_running == []


def test_an_agents_helper_is_not_named_as_still_running(tmp_path):
    started = []
    for name in ("codex-code-mode-host", "server"):
        (tmp_path / name).symlink_to(sys.executable)
        started.append(spawn([tmp_path / name, "-c", "input()"], cwd=tmp_path, stdin=subprocess.PIPE))
    named = still_running(str(tmp_path), set())
    for process in started:
        process.communicate(b"\n")
    assert named == [f"server ({started[1].pid})"]
