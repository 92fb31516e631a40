"""What the user gives the real agents works as it does without Talkak, and a lost agent comes back as it was."""

import json
import shlex
import shutil
import time

import pytest

from talkak.actors.agents.launching import installed
from talkak.actors.runtime.process_exits import lives
from talkak.proto.messages.activity import ActivityList
from talkak.proto.messages.status import PaneResume
from talkak.proto.messages.terminal import TerminalList, TerminalPaste
from tests.support.agents import FLAGS, Agent, Run, Say, Stall, start_agent
from tests.support.hooks import wait_for_items
from tests.support.terminals import tmux
from tests.support.waiting import eventually


def hook(command):
    return [{"hooks": [{"type": "command", "command": command}]}]


def last_request(agent):
    return json.dumps(agent.model.requests[-1])


def test_claude_keeps_the_users_hooks_settings_prompt_and_status_line(talkak, tmp_path):
    bounce = shlex.quote(json.dumps({"decision": "block", "reason": "Once more."}))
    settings = {
        "hooks": {"Stop": hook(f"mkdir {tmp_path}/bounced 2>/dev/null && echo {bounce} || true")},
        "statusLine": {"type": "command", "command": "echo my own line"},
    }
    (tmp_path / "settings.json").write_text(json.dumps(settings))
    flags = ["--settings", f"{tmp_path}/settings.json", "--append-system-prompt", "Speak like a sailor."]
    agent = start_agent(talkak, flags=[*flags, "--permission-mode", "manual"], typed=False)
    stall = Stall()
    agent.send("Go\nwith two lines", Say("First."), Say("Second.", stall))
    assert stall.reached.wait(60)
    assert agent.status.state == "thinking"  # their hook sent it back
    stall.release()
    agent.wait("done")
    talkak.wait_for_text(agent.pane, "my own line")
    system = json.dumps(agent.model.requests[-1]["system"])
    assert "Speak like a sailor." in system and "dk-summary" in system
    agent.quit()
    assert agent.wait("exited").detail == "exited with code 0"


@pytest.mark.parametrize(
    ("name", "words"), [("claude", ["-p"]), ("codex", ["exec", "--dangerously-bypass-hook-trust"])]
)
def test_a_headless_run_is_recorded_with_no_directive_or_bounce(talkak, name, words):
    project = talkak.project(git=True)
    agent = Agent(talkak, name, project, talkak.pane(project))
    agent.script(Say("All tests pass."))
    talkak.run("pane", "send", agent.pane, f"{shlex.join([name, *words])} 'Check it' </dev/null; echo code=$?")
    talkak.wait_for_text(agent.pane, "code=0")
    assert "dk-summary" not in last_request(agent)
    (reply,) = talkak.call(ActivityList(pane=agent.pane, kinds=["reply"])).activities
    assert (reply.text, reply.headless) == ("All tests pass.", True)
    eventually(lambda: talkak.json("search", "Check it", "--project", project.id))
    assert not agent.wait("shell").resumable


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_an_agent_started_past_the_shim_is_marked_and_still_followed(talkak, name):
    project = talkak.project(git=True)
    agent = Agent(talkak, name, project, talkak.pane(project))
    talkak.call(TerminalPaste(pane=agent.pane, text=shlex.join([str(talkak.bin / name), *FLAGS[name]]), enter=True))
    assert f"Type plain `{name}`" in agent.wait("idle").unhooked
    stall = Stall()
    agent.send("Go", Say("Gone.", stall))
    agent.wait("thinking")
    stall.release()
    assert agent.wait("done").session
    assert "without Talkak's hooks" in talkak.run("pane", "explain", agent.pane).stdout


def test_codex_is_reviewed_once_and_keeps_the_users_hooks_and_instructions(instance, tmp_path):
    config = instance.codex_dir / "config.toml"
    own = config.read_text().replace("daemon_auto_start = false", "daemon_auto_start = true")
    config.write_text(f'developer_instructions = "Speak like a sailor."\n{own}')
    (instance.codex_dir / "hooks.json").write_text(json.dumps({"hooks": {"Stop": hook(f"touch {tmp_path}/file")}}))
    instance.up("pty_bridge", "claude_wrapper", "hook_tailer")
    project = instance.project(git=True)
    flags = [*FLAGS["codex"], "-c", f'hooks.Stop=[{{hooks=[{{type="command",command="touch {tmp_path}/flag"}}]}}]']

    untrusting = Agent(instance, "codex", project, instance.pane(project, "codex", *flags))
    assert "review" in untrusting.wait("blocked").detail
    assert "dialog" in instance.fails("pane", "send", untrusting.pane, "2")
    eventually(lambda: untrusting.status.state == "idle" or untrusting.keys("Escape"))
    assert "trust them" in eventually(lambda: untrusting.status.unhooked)

    agent = start_agent(instance, "codex", project, flags=flags)
    agent.turn("Go", Run("exit 5"), Say("Gone."))
    assert (tmp_path / "file").exists() and (tmp_path / "flag").exists()
    assert "Speak like a sailor." in last_request(agent) and "dk-summary" in last_request(agent)
    (command,) = instance.call(ActivityList(kinds=["command"])).activities
    assert (command.pane, command.exit_code) == (agent.pane, 5)

    # An upgrade writes everything anew; an uninstall may take the data folder with it.
    shutil.rmtree(installed(instance.home))
    agent.send("Again", Say("Still at work."))
    instance.wait_for_text(agent.pane, "Still at work.")
    instance.run("restart", "claude_wrapper")
    later = Agent(instance, "codex", project, instance.pane(project, "codex", *flags))
    later.turn("Go", Say("No review."))
    agent.turn("Once more", Say("Heard again."))
    replies = instance.call(ActivityList(kinds=["reply"])).activities
    assert [(reply.pane, reply.text) for reply in replies[-2:]] == [
        (later.pane, "No review."),
        (agent.pane, "Heard again."),
    ]


def test_after_a_reboot_each_conversation_is_offered_and_resumed_with_its_flags(instance):
    instance.up("pty_bridge", "claude_wrapper", "hook_tailer")
    project = instance.project("it's 한글", git=True)
    claude = start_agent(instance, "claude", project, flags=[*FLAGS["claude"], "--model", "haiku"], typed=False)
    codex = start_agent(instance, "codex", project, flags=[*FLAGS["codex"], "-m", "own-model"])
    sessions = [agent.turn("The word is plum", Say("Noted.")).session for agent in (claude, codex)]
    plain, pids = instance.pane(project), [claude.status.pid, codex.status.pid]
    instance.run("down")
    tmux(instance, "kill-server")
    eventually(lambda: not any(lives(pid, time.time()) for pid in pids))
    instance.run("up")

    eventually(lambda: [(p["state"], p["agent"]) for p in instance.json("pane", "list")] == [("shell", None)] * 3)
    offers = {pane["id"]: pane["resumable"] for pane in instance.json("pane", "list")}
    assert offers == {claude.pane: True, codex.pane: True, plain: False}
    assert [status["session"] for status in instance.json("pane", "resume", "--all")] == sessions
    for agent, session, model in zip((claude, codex), sessions, ("haiku", "own-model"), strict=True):
        assert agent.turn("Which word?", Say("Plum.")).session == session
        request = last_request(agent)
        assert "The word is plum" in request and model in json.loads(request)["model"]
    assert last_request(codex).count("<dk-summary>") == json.dumps(codex.model.requests[0]).count("<dk-summary>")

    transcript = claude.status.transcript
    claude.quit()
    shutil.move(transcript, instance.root)
    assert "could not resume" in instance.fails("pane", "resume", claude.pane)


def test_a_secret_in_an_agents_flags_is_not_stored_and_is_left_to_the_user_on_resuming(talkak):
    url = "postgres://app:" + "hunter2hunter2" + "@db/shop"
    agent = start_agent(talkak, flags=["--settings", json.dumps({"env": {"DATABASE_URL": url}})])
    session = agent.turn("The word is plum", Say("Noted.")).session
    agent.quit()
    talkak.run("sync")
    stored = [path for path in talkak.home.data.rglob("*") if path.is_file()]
    assert [path for path in stored if b"hunter2" in path.read_bytes()] == []

    assert "Fill in [masked]" in talkak.fails("pane", "resume", agent.pane)
    eventually(lambda: "app:[masked]@db" in agent.screen().replace("\n", ""), agent.screen)
    agent.keys("Enter")
    assert agent.await_prompt().session == session


def test_the_left_key_does_not_move_claudes_conversation_out_of_its_pane(talkak):
    agent = start_agent(talkak)
    session = agent.turn("Go", Say("Gone.")).session
    for _ in range(2):
        agent.keys("Left")
        assert agent.turn("Go on", Run("true", ask=True), Say("Ran."), until="blocked").session == session
        talkak.run("approve", wait_for_items(talkak)[0].id)
        agent.wait("done")
    assert not talkak.processes("claude daemon")


def test_resuming_waits_a_moment_for_the_shell_but_types_into_no_other_program(talkak):
    agent = start_agent(talkak)
    session = agent.turn("Go", Say("Gone.")).session
    agent.quit()
    talkak.run("pane", "send", agent.pane, "cat")
    eventually(lambda: [t for t in talkak.call(TerminalList()).terminals if t.program == "cat"])
    assert "cat is running" in talkak.fails("pane", "resume", agent.pane)

    outcome = []
    talkak.client.link.ask(PaneResume(pane=agent.pane), outcome.append, outcome.append)
    eventually(lambda: (talkak.home.runtime / f"resume-{agent.pane}").exists())
    agent.keys("C-d")
    talkak.client.loop.run_until(lambda: outcome)
    assert outcome[0].session == session
