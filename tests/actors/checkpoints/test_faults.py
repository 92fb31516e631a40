"""Crashes, damage, caps and erasure. Each test has a Talkak of its own."""

import os
import signal
import subprocess

import pytest

from talkak.proto.messages.actor import CatchUp, Ping
from talkak.proto.messages.checkpoints import CheckpointTake, TurnUndo
from tests.support.children import spawn
from tests.support.hooked_pane import HookedPane, contents
from tests.support.waiting import eventually

ACTORS = ("pty_bridge", "claude_wrapper", "hook_tailer", "checkpoints")


def stored_bytes(instance):
    """Every byte in the checkpoints' folder, with git's objects unpacked."""
    folder = instance.home.store("checkpoints")
    held = b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
    for store in folder.glob("*.git"):
        held += subprocess.check_output(["git", f"--git-dir={store}", "cat-file", "--batch-all-objects", "--batch"])
    return held


def test_a_kill_loses_no_turn_and_a_turn_with_no_checkpoint_says_so(instance):
    agent = HookedPane(instance.up(*ACTORS), instance.project(git=True))
    agent.prompt()
    agent.run("echo 1 > a.txt")
    instance.kill("checkpoints")
    agent.run("rm README.md")
    agent.stop()
    assert agent.changed() == [["README.md", "a.txt"]]

    instance.run("down")
    agent.shell("echo mine >> a.txt")
    agent.prompt()
    agent.run("echo 2 >> a.txt")
    instance.up(*ACTORS)
    agent.stop()
    assert "Turn 2 cannot be undone. Talkak had no checkpoint" in instance.fails("undo", agent.pane)
    instance.run("undo", agent.pane, "--turn", 1, "--file", "README.md")
    assert sorted(contents(agent.folder)) == ["README.md", "a.txt"]


def test_an_undo_that_is_killed_halfway_is_taken_back(instance):
    agent = HookedPane(instance.up(*ACTORS), instance.project(git=True))
    agent.shell("mkdir f; for n in $(seq 1000 3000); do echo $n > f/$n; done")
    agent.turn("sed -i s/^/x/ f/*")
    after, pid = contents(agent.folder), instance.call(Ping(), to="checkpoints").pid
    undo = spawn([instance.command, "undo", agent.pane], env=instance.env, stderr=subprocess.DEVNULL)
    while (agent.folder / "f/1000").read_text().startswith("x"):
        assert undo.poll() is None
    os.kill(pid, signal.SIGKILL)
    undo.wait()
    instance.await_successor("checkpoints", pid)
    if agent.turns()[0].files[0].undone:  # the kill came too late
        instance.run("redo", agent.pane)
    eventually(lambda: contents(agent.folder) == after)
    assert len(instance.call(TurnUndo(pane=agent.pane)).files) == 2001


@pytest.mark.logs("damaged|git: ")
def test_a_damaged_store_writes_nothing_wrong_and_starts_again(instance):
    agent = HookedPane(instance.up(*ACTORS), instance.project(git=True))
    agent.turn("echo changed > README.md")
    instance.call(CatchUp(), to="checkpoints")
    (store,) = instance.home.store("checkpoints").glob("*.git")
    for file in (*store.glob("objects/pack/*.pack"), *store.glob("trees/*")):
        file.chmod(0o600)
        file.write_bytes(b"garbled")
    instance.run("undo", agent.pane, check=False)
    assert (agent.folder / "README.md").read_text() == "changed\n"
    instance.call(CheckpointTake(folder=str(agent.folder)))
    agent.turn("echo again > README.md")
    instance.run("undo", agent.pane)
    assert (agent.folder / "README.md").read_text() == "changed\n"


def test_the_oldest_turns_go_at_the_caps(instance):
    instance.home.config_file.write_text("[checkpoints]\nmax_gb = 0.001\n")
    agent = HookedPane(instance.up(*ACTORS), instance.project(git=True))
    for _ in range(6):
        agent.turn("head -c 250000 /dev/urandom > noise")
    instance.call(CatchUp(), to="checkpoints")
    numbers = [turn.turn for turn in agent.turns()]
    assert (numbers[0] > 1, numbers[-1]) == (True, 6)
    assert sum(file.stat().st_size for file in instance.home.store("checkpoints").glob("*.git/objects/*/*")) < 1e6
    instance.run("undo", agent.pane)

    instance.home.config_file.write_text("[checkpoints]\nkeep_days = 1e-9\n")
    instance.call(CatchUp(), to="checkpoints")
    assert "past the caps" in instance.fails("undo", agent.pane)
    agent.turn("head -c 2000000 /dev/urandom > noise")
    assert agent.turns()[-1].turn == 7


def test_forget_erases_a_sessions_versions_and_keeps_the_other_panes_undo(instance):
    instance.up(*ACTORS, "transcript_scanner")
    project = instance.project(git=True)
    agent, other = HookedPane(instance, project), HookedPane(instance, project)
    other.turn("echo theirs > theirs.txt")
    agent.turn("echo PRIVATE-one > PRIVATE-name.txt", "echo PRIVATE-two > PRIVATE-name.txt")
    agent.turn("echo PRIVATE-three > README.md")
    instance.run("undo", agent.pane)
    agent.shell("rm PRIVATE-name.txt")
    assert b"PRIVATE-three" in stored_bytes(instance)
    instance.run("forget", agent.session)
    assert agent.turns() == []
    assert b"PRIVATE" not in stored_bytes(instance)
    instance.run("undo", other.pane)
    assert sorted(contents(agent.folder)) == ["README.md"]

    instance.run("forget", "--project", project.id)
    assert (other.turns(), b"theirs" in stored_bytes(instance)) == ([], False)
