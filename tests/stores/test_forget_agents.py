"""`forget` with the real agents, whose first prompt is in the pane's command."""

import pytest

from talkak.proto.messages.terminal import TerminalList
from tests.support.agents import FLAGS, Agent, Run, Say, start_agent
from tests.support.stores import Agent as FakeAgent
from tests.support.stores import holding
from tests.support.waiting import eventually


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_nothing_of_a_running_session_is_left(instance, name):
    first = start_agent(instance.up(), name)  # takes the agent through its first-run dialogs
    first.script(Run("echo qxcanary"), Say("qxcanary is done"))
    pane = instance.pane(first.project, name, *FLAGS[name], "--", "fix qxcanary", name="qxcanary")
    agent = Agent(instance, name, first.project, pane)
    agent.wait("done")
    instance.run("sync")
    instance.run("backup", backup := instance.root / "backup.tar")
    instance.run("restore", backup)
    assert "data/workspace/workspace.json" in holding(instance.home.root, "qxcanary")

    instance.run("forget", agent.session)
    assert holding(instance.home.root, "qxcanary") == []
    assert "qxcanary" not in instance.run("pane", "list", "--json").stdout + str(agent.status)
    agent.turn("now qxlater", Run("echo qxlater"), Say("qxlater is done"))
    instance.run("restore", backup)
    instance.run("sync")
    assert holding(instance.home.root, "qxcanary") + holding(instance.home.root, "qxlater") == []


def test_the_terminal_title_is_erased(talkak):
    project = talkak.project()
    pane = talkak.pane(project, "sh", "-c", r"printf '\033]2;qxtitle\007'; exec cat")
    session = FakeAgent(talkak, project, pane).turn("qxtitle").session
    eventually(lambda: "qxtitle" in str(talkak.call(TerminalList())))
    talkak.run("forget", session)
    assert "qxtitle" not in str(talkak.call(TerminalList()))
