"""A conversation goes on with the endpoint and the account that it had, or not at all."""

import json
import shlex
import shutil
import subprocess
import threading

import pytest

from talkak.proto.messages.record import SessionList
from talkak.proto.messages.workspace import PaneClose, WorkspaceGet
from tests.support import claude_model, codex_model
from tests.support.agents import FLAGS, Agent, Say, Stall
from tests.support.transcripts import caught_up
from tests.support.waiting import eventually

DONE = Say('Noted. <dk-summary>{"kind": "note", "headline": "Noted"}</dk-summary>')


def serve(model):
    threading.Thread(target=model.serve_forever, args=(0.1,), daemon=True).start()
    yield model
    model.shutdown()
    model.server_close()


@pytest.fixture
def gateway():
    yield from serve(claude_model.ScriptedModel())


@pytest.fixture
def codex_gateway():
    yield from serve(codex_model.ScriptedModel())


@pytest.fixture
def bashrc(talkak):
    """Sets the lines that follow the usual ones."""
    file = talkak.user / ".bashrc"
    usual = file.read_text()
    yield lambda text: file.write_text(f"{usual}{text}\n")
    file.write_text(usual)


def recorded(talkak, project):
    return eventually(lambda: caught_up(talkak) and talkak.call(SessionList(project=project.id)).sessions)[0].session


def only_pane(talkak):
    (pane,) = talkak.call(WorkspaceGet()).panes
    return pane.id


def goes_on(agent, gateway):
    agent.model = gateway
    agent.await_prompt().turn("Which word?", DONE)
    assert all(words in json.dumps(gateway.requests[-2:]) for words in ("The word is plum", "Which word?"))
    agent.quit()


def test_an_alias_with_an_endpoint_and_a_key(talkak, gateway, bashrc):
    project = talkak.project(git=True)
    bashrc(f"alias claude='ANTHROPIC_BASE_URL={gateway.url} ANTHROPIC_AUTH_TOKEN=quince ANTHROPIC_API_KEY= claude'")
    agent = Agent(talkak, "claude", project, talkak.pane(project))
    agent.model = gateway
    session = agent.launch(*FLAGS["claude"]).turn("The word is plum", DONE).session
    agent.quit()
    talkak.run("pane", "resume", agent.pane)
    goes_on(agent, gateway)

    talkak.call(PaneClose(pane=agent.pane))
    talkak.kill("hook_tailer")
    bashrc("cd /")
    refusal = talkak.fails("resume", session := recorded(talkak, project))
    assert "Not as before: ANTHROPIC_AUTH_TOKEN." in refusal and f"talkak resume {session} --any-endpoint" in refusal
    agent.pane = only_pane(talkak)
    talkak.run("pane", "send", agent.pane, "export ANTHROPIC_AUTH_TOKEN=quince; echo code=$?")
    talkak.wait_for_text(agent.pane, "code=0")
    assert talkak.json("resume", session)["pane"] == agent.pane
    goes_on(agent, gateway)
    assert "ANTHROPIC_BASE_URL" in talkak.fails("summarize", session)
    assert talkak.claude_model.requests == []

    def holding(text):
        return [path for path in talkak.home.data.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]

    talkak.call(PaneClose(pane=agent.pane))
    assert holding(gateway.url) and not holding("quince")
    talkak.run("forget", session)
    assert holding(gateway.url) == []


def test_a_headless_run_with_a_second_home_and_a_provider_in_its_flags(talkak, codex_gateway, tmp_path):
    project = talkak.project(git=True)
    agent = Agent(talkak, "codex", project, talkak.pane(project))
    agent.launch(*FLAGS["codex"]).quit()
    (second := tmp_path / "second").mkdir()
    shutil.copy(talkak.codex_dir / "config.toml", second)
    provider = f'model_providers.mock.base_url="http://127.0.0.1:{codex_gateway.server_port}/v1"'
    line = shlex.join(["codex", "exec", "--json", "-c", provider, "The word is plum"])
    talkak.run("pane", "send", agent.pane, f"CODEX_HOME={second} {line} </dev/null; echo code=$?")
    talkak.wait_for_text(agent.pane, "code=0")
    agent.pane = talkak.json("resume", recorded(talkak, project))["pane"]
    goes_on(agent, codex_gateway)
    assert talkak.codex_model.requests == []


def test_a_session_from_outside_any_pane_waits_for_the_users_word(talkak):
    project = talkak.project(git=True)
    command = [talkak.bin / "claude", "-p", "The word is plum"]
    subprocess.run(command, env=talkak.env, cwd=project.folders[0], input=b"", capture_output=True, check=True)
    assert "does not know which endpoint" in talkak.fails("resume", recorded(talkak, project))
    agent = Agent(talkak, "claude", project, only_pane(talkak))
    eventually(lambda: "claude --resume" in agent.screen().replace("\n", ""), agent.screen)
    assert agent.status.agent is None
    agent.keys("Enter")
    goes_on(agent, talkak.claude_model)


def test_the_user_may_accept_whatever_endpoint_the_shell_has(talkak):
    project = talkak.project(git=True)
    command = [talkak.bin / "claude", "-p", "The word is plum"]
    subprocess.run(command, env=talkak.env, cwd=project.folders[0], input=b"", capture_output=True, check=True)
    pane = talkak.json("resume", recorded(talkak, project), "--any-endpoint")["pane"]
    goes_on(Agent(talkak, "claude", project, pane), talkak.claude_model)


def test_the_endpoint_of_an_agent_that_no_shim_started_is_read_from_its_process(talkak, gateway):
    project = talkak.project(git=True)
    agent = Agent(talkak, "claude", project, talkak.pane(project))
    agent.model = gateway
    line = shlex.join([str(talkak.bin / "claude"), *FLAGS["claude"]])
    talkak.run("pane", "send", agent.pane, f"ANTHROPIC_BASE_URL={gateway.url} {line}")
    stall = Stall()
    agent.await_prompt().send("The word is plum", Say("Noted.", stall))
    agent.wait("thinking")
    stall.release()
    agent.wait("done")
    agent.quit()
    talkak.run("pane", "resume", agent.pane)
    goes_on(agent, gateway)
    assert talkak.claude_model.requests == []
