"""What the window tells of agents and actors, and how it recovers."""

import json
import os
import signal
import sys

import psutil

from talkak.proto.host.supervision import Supervisor
from talkak.proto.messages.actor import Ping
from talkak.ui.desktop.host import actor_health
from tests.support.agents import Run, Say, start_agent
from tests.support.cards import block
from tests.support.hook_source import HookSource
from tests.support.terminals import tmux
from tests.support.waiting import eventually
from tests.support.window import open_window

PANE_ACTORS = ("pty_bridge", "claude_wrapper", "hook_tailer")


def record_notifications(instance):
    """A notify-send that keeps its arguments, and reports a click if the file `click` exists."""
    log = instance.root / "notifications"
    log.touch()
    program = instance.bin / "notify-send"
    program.write_text(
        f"#!{sys.executable}\nimport json, os, sys\nprint(json.dumps(sys.argv[1:]), file=open({str(log)!r}, 'a'))\n"
        f"print('default' if os.path.exists({str(instance.root / 'click')!r}) else '')\n"
    )
    program.chmod(0o755)
    return lambda: [json.loads(line) for line in log.read_text().splitlines()]


def test_agents_out_of_sight_are_announced_found_and_resumed(instance):
    instance.up(*PANE_ACTORS)
    notifications = record_notifications(instance)
    near, far = start_agent(instance), start_agent(instance, "codex")
    with open_window(instance) as window:
        api, sidebar = window.api, window.window.sidebar
        window.wait_for_text("Claude Code: Idle", sidebar)
        near.turn("Here", Say("Done here."))
        window.wait_for_text("Claude Code: Done, unseen", sidebar)
        window.press("Left")  # in sight is not enough, as the user may have left
        window.until(lambda: not near.status.unseen)

        far.turn("There", Say("Done there."))
        window.wait_for_text("Codex: Done, unseen", sidebar)
        window.wait_for_text("1 finished")
        assert [far.project.name in words[-2] for words in window.until(notifications)] == [True]

        near.turn("Ask", Run("echo '<b>'", ask=True), Say("Ran."), until="blocked")
        window.wait_for_text("Needs you", window.window.project_view)
        window.wait_for_text("Claude Code: Needs you", sidebar.waits.parent())
        window.press("Mod+J")
        assert api.place.pane.id == near.pane
        window.press("Mod+J")
        assert api.terminal_views[far.pane].hasFocus()
        window.until(lambda: not far.status.unseen)

        (instance.root / "click").touch()
        # Claude Code ignores keys for a moment after it opens a dialog.
        eventually(lambda: near.status.state != "blocked" or near.keys("Enter"), near.screen)
        window.until(lambda: api.place.pane.id == near.pane)
        assert len(notifications()) == 2

        sessions = {agent.pane: agent.session for agent in (near, far)}
        instance.run("down")
        tmux(instance, "kill-server")
        window.wait_for_text("Talkak is stopped")
        window.click("Start")
        window.wait_for_text("Resume 2 conversations")
        window.wait_for_text("2 need you")
        window.wait_for_text(": Lost", sidebar)
        window.click("Resume all")
        window.until(lambda: {pane: s.session for pane, s in api.model.statuses.items() if s.agent} == sessions)
        window.wait_for_screen(near.pane, "Done here.")
        window.until(lambda: "Resume" not in window.text())

        bare = instance.pane(near.project, side="right")
        instance.run("pane", "send", bare, instance.bin / "claude")
        window.wait_for_text("No hooks")


def test_every_view_agrees_on_who_needs_the_user(talkak):
    project = talkak.project()
    calm, limited, asking = (HookSource(talkak, talkak.pane(project, "cat", side="below"), project) for _ in range(3))
    for agent in (calm, limited, asking):
        agent.fire("UserPromptSubmit", prompt="Go")
    calm.fire("Stop", last_assistant_message=block("recap", "All done"))
    limited.fire("StopFailure", error="rate_limit", last_assistant_message="You've hit your limit")
    asking.fire("Stop", last_assistant_message=block("question", "Round per line?"))
    talkak.run("pane", "seen", calm.pane, limited.pane, asking.pane)

    def attention():
        return {tile["pane"]: tile["attention"] for tile in talkak.json("overview") if tile["needs_user"]}

    eventually(lambda: attention() == {limited.pane: "limited", asking.pane: "question"}, attention)
    brief = talkak.json("brief")
    assert [item["pane"] for item in brief["failed"] + brief["waiting"]] == [limited.pane, asking.pane]
    with open_window(talkak) as window:
        window.wait_for_text("2 need you")
        window.wait_for_text("Asks you", window.window.project_view)
        for agent in (limited, asking, limited):
            window.press("Mod+J")
            assert window.api.place.pane.id == agent.pane
        asking.fire("UserPromptSubmit", prompt="Per line")
        asking.fire("Stop", last_assistant_message="It rounds per line now.")
        assert attention() == {limited.pane: "limited"}
        window.wait_for_text("1 needs you")
    for agent in (calm, limited, asking):
        agent.end()


def test_a_dead_actor_and_a_killed_supervisor_show_and_pass(instance):
    instance.up(*PANE_ACTORS)
    project = instance.project()
    pane = instance.pane(project)
    with open_window(instance) as window:
        window.wait_for_screen(pane, "$")
        health, told = window.window.health, []
        health.changed.connect(lambda: told.append(health.trouble))
        actor = psutil.Process(instance.call(Ping(), to="workspace").pid)
        supervisor = actor.parent()
        actor.kill()
        window.until(lambda: told[-1:] == [""])
        assert told == ["workspace has stopped.", ""]

        os.kill(supervisor.pid, signal.SIGKILL)
        window.until(lambda: "Starting…" in told and not told[-1])
        window.wait_for_screen(instance.pane(project, side="right"), "$")
        window.until(lambda: "back" in instance.screen(pane) or window.type(": back\r"))


def test_the_banner_tells_how_to_start_a_stopped_actor_and_of_an_upgrade(instance, monkeypatch):
    instance.up(*PANE_ACTORS)
    asked = []
    monkeypatch.setattr(actor_health, "installed_build", lambda: asked.append(1) or "before")
    with open_window(instance) as window:
        window.until(lambda: asked)
        Supervisor(instance.home).stop_program("claude_wrapper")
        window.wait_for_text("claude_wrapper does not answer. If it was stopped, `talkak up` starts it.")
        monkeypatch.setattr(actor_health, "installed_build", lambda: "after")
        window.wait_for_text("Talkak was upgraded. Close this window and open it again.")
