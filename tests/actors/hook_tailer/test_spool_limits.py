"""The spool is not masked, so it must not grow without end while nothing reads it."""

import shlex
import sys

from talkak.actors.agents import spool
from talkak.actors.agents.launching import installed
from talkak.proto.messages.actor import Check
from tests.support.hook_source import HookSource

ACTORS = ("pty_bridge", "claude_wrapper", "hook_tailer")


def test_a_full_spool_keeps_each_panes_state_and_an_uninstall_ends_the_writing(instance):
    project = instance.up(*ACTORS).project()
    finished, working = (HookSource(instance, instance.pane(project, "cat"), project) for _ in range(2))
    folder = spool.spool_folder(instance.home)

    def sizes():
        return [file.stat().st_size for file in folder.glob("[!.]*")]

    instance.run("down")
    finished.fire("UserPromptSubmit", prompt="Go")
    for _ in range(15):
        finished.fire("Notification", message="x" * (spool.MAX_BYTES // 10))
    assert spool.MAX_BYTES < sum(sizes()) < spool.MAX_BYTES * 1.01
    for _ in range(10):
        finished.command("ls")
    finished.fire("Stop", last_assistant_message="Done.")
    working.fire("UserPromptSubmit", prompt="Go")
    working.fire("PreToolUse", tool_name="Bash", tool_use_id="t", tool_input={"command": "make"})
    assert len(sizes()) == 11 + 6

    instance.up(*ACTORS)
    instance.wait_for_state(finished.pane, "done")
    assert instance.wait_for_state(working.pane, "tool").detail == "Bash: make"
    assert "22 dropped as the spool was full" in str(instance.call(Check(), to="hook_tailer").findings)

    instance.run("down")
    (folder / spool.TALLY).write_text(f"{spool.MAX_EVENTS - 2} 0 0\n")
    for _ in range(5):
        working.fire("Stop")
    assert len(sizes()) == 2 + 1

    # An upgrade has moved the package, and then it is uninstalled.
    hook = installed(instance.home) / "hook"
    hook.write_text(hook.read_text().replace(shlex.quote(spool.__file__), "/moved"))
    working.fire("UserPromptSubmit", prompt="Go")
    before = {file: file.read_bytes() for file in folder.iterdir()}
    assert len(sizes()) == 4
    hook.write_text(hook.read_text().replace(shlex.quote(sys.executable), "/removed"))
    assert working.fire("Stop", last_assistant_message="x" * 200_000).stderr == b""
    assert {file: file.read_bytes() for file in folder.iterdir()} == before
