"""The tasks actor and the workspace actor each go on when the other hangs or is killed."""

import subprocess

from talkak.proto.messages.tasks import TaskList
from talkak.proto.messages.workspace import WorkspaceGet
from tests.support.waiting import eventually


def held_at(repo, hook, *command):
    """Start a command, and return once git waits in the hook. The function that is returned lets it end."""
    held, go = repo.root / f".git/{hook}.held", repo.root / f".git/{hook}.go"
    repo.hook(hook, f"touch {held}; until [ -e {go} ]; do sleep 0.02; done")
    running = subprocess.Popen([repo.talkak.command, *command], env=repo.talkak.env, stdout=-1, stderr=-2, text=True)
    eventually(held.exists)

    def finish():
        go.touch()
        return running.communicate()[0]

    return finish


def test_projects_and_panes_answer_while_every_git_hangs(instance):
    hang, started = instance.root / "hang", instance.root / "started"
    (instance.bin / "git").write_text(
        f'#!/bin/sh\nwhile [ -e {hang} ]; do : > {started}; sleep 0.05; done\nPATH=${{PATH#*:}} exec git "$@"\n'
    )
    (instance.bin / "git").chmod(0o755)
    project = instance.up("pty_bridge", "claude_wrapper", "hook_tailer").project(git=True)
    head = instance.git(project.folders[0], "rev-parse", "HEAD")
    hang.touch()
    command = [instance.command, "pane", "new", "-p", project.id, "--worktree", "work"]
    with subprocess.Popen(command, env=instance.env, stdout=-1) as creating:
        try:
            eventually(started.exists)
            assert [listed["id"] for listed in instance.json("project", "list")] == [project.id]
            instance.run("pane", "new", "-p", project.id)
            assert [pane.start_commit for pane in instance.call(WorkspaceGet()).panes] == [head]
            assert creating.poll() is None
        finally:
            hang.unlink()
        creating.communicate()
    assert creating.returncode == 0


def test_killing_either_actor_loses_no_task(own_repo):
    talkak, new = own_repo.talkak, ("pane", "new", "-p", own_repo.project.id, "--worktree")
    finish = held_at(own_repo, "post-checkout", *new, "work")
    talkak.kill("workspace")
    finish()
    (task,) = talkak.call(TaskList()).tasks
    assert talkak.call(WorkspaceGet()).pane(*task.panes).worktree == "work"

    own_repo.sh("echo new > a.txt", task.path)
    finish = held_at(own_repo, "pre-commit", "task", "merge", "work")
    talkak.kill("workspace")
    assert "Merged work into main" in finish()
    assert (own_repo.root / "a.txt").read_text() == "new\n"

    for mark in own_repo.root.glob(".git/post-checkout.*"):
        mark.unlink()
    finish = held_at(own_repo, "post-checkout", *new, "cut-short")
    (own_repo.root / ".git/worktrees/work/talkak-task.json").unlink()  # a task of format 1 has only its record
    talkak.kill("tasks")
    assert "tasks stopped before it answered" in finish()
    first, second = talkak.call(TaskList()).tasks
    assert (first.panes, first.state, second.name, second.missing) == (task.panes, "merged", "cut-short", False)
    own_repo.remove("cut-short")
    assert talkak.call(TaskList()).tasks == [first]
