import json
import os
import threading

import pytest

from talkak.actors.agents.spool import spool_folder
from talkak.proto.messages.activity import ActivityList, PaneSessionList
from talkak.proto.messages.actor import Check
from talkak.proto.messages.record import Forget
from talkak.proto.messages.status import PaneExplain
from tests.support.hook_source import HookSource
from tests.support.waiting import eventually

SECRET = "ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8xC0fR5uLq"


def source(instance, **options):
    project = instance.project()
    return HookSource(instance, instance.pane(project, "cat"), project, **options)


def activities(instance, hooks, *kinds):
    return instance.call(ActivityList(session=hooks.session, kinds=kinds)).activities


def stored_bytes(instance):
    return b"".join(file.read_bytes() for file in instance.home.store("hook_tailer").glob("*.sqlite*"))


@pytest.fixture
def hooks(talkak):
    yield (made := source(talkak))
    made.end()


def test_hooks_give_state_and_masked_activity_and_leave_the_spool(talkak, hooks):
    hooks.fire("UserPromptSubmit", prompt=f"Use {SECRET} \ud800")
    hooks.fire("PreToolUse", tool_name="Bash", tool_use_id="t", tool_input={"command": f"login {SECRET}"})
    assert talkak.wait_for_state(hooks.pane, "tool").detail == "Bash: login [masked]"
    output = f"Exit code 4\nfirst {SECRET}\n{'middle ' * 500_000}last"
    hooks.fire("PostToolUseFailure", tool_name="Bash", tool_use_id="t", error=output, cwd="/moved")
    hooks.fire("Stop", last_assistant_message="It failed.")

    prompt, started, command, reply = activities(talkak, hooks)
    assert (prompt.text, reply.text) == ("Use [masked] ?", "It failed.")
    assert (command.exit_code, command.cwd, command.started_at) == (4, started.cwd, started.at)
    assert command.output.startswith("first [masked]") and command.output.endswith("last")
    assert len(command.output) < 9000
    assert SECRET.encode() not in stored_bytes(talkak)
    assert not list(spool_folder(talkak.home).iterdir())


def test_a_background_command_gets_its_result_later(talkak, hooks, tmp_path):
    call = {"tool_name": "Bash", "tool_use_id": "t", "tool_input": {"command": "pytest"}}
    hooks.fire("PreToolUse", **call)
    hooks.fire("PostToolUse", **call, tool_response={"backgroundTaskId": "b"})
    (tmp_path / "out").write_text("1 failed")
    summary = '<summary>Background command "tests" failed with exit code 1</summary>'
    notice = f"<task-notification><tool-use-id>t</tool-use-id><output-file>{tmp_path}/out</output-file>{summary}"
    hooks.fire("UserPromptSubmit", prompt=notice)
    found = [(a.text, a.exit_code, a.output) for a in activities(talkak, hooks, "command", "prompt")]
    assert found == [("pytest", None, ""), ("pytest", 1, "1 failed")]


def test_bad_events_are_counted_and_their_neighbours_kept(talkak, hooks):
    for payload in (b"[]", b'{"hook_event_name": "Stop", "background_tasks": 3}', b"[" * 100_000):
        hooks.fire_bytes("Stop", payload)
    hooks.fire("SomethingNew")
    spool = spool_folder(talkak.home)
    (spool / "torn").write_text('p c claude 1 interactive\n{"hook_ev')
    hooks.fire("UserPromptSubmit", prompt="Kept")
    assert [activity.text for activity in activities(talkak, hooks)] == ["Kept"]
    assert [file.name for file in spool.iterdir()] == ["torn"]  # its writer may still be at it
    os.utime(spool / "torn", (0, 0))
    activities(talkak, hooks)
    (finding,) = (f for f in talkak.call(Check(), to="hook_tailer").findings if f.subject == "hook spool")
    assert all(count in finding.detail for count in ("2 malformed", "1 unreadable", "1 cut off"))


def test_forgetting_erases_activity_for_good(talkak, hooks):
    hooks.fire("UserPromptSubmit", prompt="The word is quince")
    row = {"type": "user", "uuid": "u", "sessionId": hooks.session, "timestamp": "2026-01-01T00:00:00Z"}
    row |= {"cwd": "/", "message": {"role": "user", "content": "The word is quince"}}
    (talkak.root / f"{hooks.session}.jsonl").write_text(json.dumps(row) + "\n")
    eventually(lambda: talkak.run("sync") and talkak.run("show", hooks.session, check=False).returncode == 0)
    assert b"quince" in stored_bytes(talkak)
    talkak.call(Forget(session=hooks.session))
    eventually(lambda: b"quince" not in stored_bytes(talkak))
    hooks.fire("Stop", last_assistant_message="quince")
    assert not activities(talkak, hooks)


def test_the_notify_command_gets_each_announcement(talkak, hooks, tmp_path):
    told = tmp_path / "told"
    told.touch()
    talkak.home.config_file.write_text(f"[notify]\ncommand = 'cat >> {told}'\nstates = ['blocked', 'done']\n")
    hooks.fire("StopFailure", error="unknown")
    talkak.wait_for_state(hooks.pane, "failed")
    hooks.fire("UserPromptSubmit", prompt="Go")
    hooks.fire("PermissionRequest", tool_name="Bash", tool_input={"command": "echo $(id) '"})
    eventually(told.read_text)
    hooks.fire("Stop")
    eventually(lambda: told.read_text().count("\n") == 2)
    blocked, done = map(json.loads, told.read_text().splitlines())
    assert (blocked["pane"], blocked["state"], blocked["detail"]) == (hooks.pane, "blocked", "Bash: echo $(id) '")
    assert done["title"].endswith("Claude Code finished")


def test_commands(talkak, hooks):
    hooks.fire("UserPromptSubmit", prompt="Go")
    assert "still thinking" in talkak.fails("pane", "wait", hooks.pane, "--state", "done", "--timeout", "0.1")
    hooks.fire("Stop")
    assert talkak.json("pane", "wait", hooks.pane, "--state", "failed", "--state", "done")["unseen"]
    assert "Set by: hook Stop" in talkak.run("pane", "explain", hooks.pane).stdout
    talkak.run("pane", "seen", hooks.pane)
    (listed,) = talkak.json("pane", "list")
    expected = {"id": hooks.pane, "state": "done", "agent": "claude", "session": hooks.session, "unseen": False}
    assert listed.items() >= expected.items()
    assert "is running" in talkak.fails("pane", "resume", hooks.pane)
    assert "no pane 'nope'" in talkak.fails("pane", "send", "nope", "text")


def test_a_pane_with_no_agent(talkak):
    pane = talkak.pane(talkak.project())
    assert "no conversation" in talkak.fails("pane", "resume", pane)
    talkak.run("pane", "send", pane, "-", stdin="\ufeffexit $((6 * 7))\r\n")
    assert "exited with code 42" in talkak.fails("pane", "wait", pane, "--state", "idle")


def test_nothing_is_lost_or_doubled_by_kills_or_downtime(instance):
    instance.up("pty_bridge", "claude_wrapper", "hook_tailer")
    hooks, enough, fired = source(instance), threading.Event(), []

    def fire():
        while not enough.is_set() and len(fired) < 900:
            fired.append(str(len(fired)))
            hooks.fire("UserPromptSubmit", prompt=fired[-1])

    firing = threading.Thread(target=fire)
    firing.start()
    instance.kill("hook_tailer")
    instance.kill("hook_tailer")
    enough.set()
    firing.join()
    brief = source(instance, mode="headless")
    instance.run("down")
    hooks.fire("Stop")
    brief.fire("SessionStart", source="startup")
    brief.end()
    instance.run("up")

    assert [activity.text for activity in activities(instance, hooks, "prompt")] == fired
    assert instance.call(PaneExplain(pane=hooks.pane)).state == "done"
    assert instance.call(PaneExplain(pane=brief.pane)).state == "shell"
    assert [found.session for found in instance.call(PaneSessionList(pane=brief.pane)).sessions] == [brief.session]
    hooks.end()
    assert instance.wait_for_state(hooks.pane, "shell").resumable
