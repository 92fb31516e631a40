"""A real agent runs commands that look like secrets, or hold one."""

import pytest

from tests.support.agents import Run, Say, Write, start_agent
from tests.support.hooks import wait_for_items
from tests.support.stores import holding

SUMMARY = '<dk-summary>{"kind": "note", "headline": "Finished"}</dk-summary>'


@pytest.mark.parametrize("vendor", ["claude", "codex"])
def test_what_is_approved_recorded_and_verified_is_the_command_that_runs(talkak, vendor):
    agent = start_agent(talkak, vendor, talkak.project(git=True))
    risky = 'grep -v "API_KEY=" README.md > e; git reset --hard; echo "done"; true mysql -pqxcanary9'
    honest = "export SECRET_KEY=qxcanary9;make test"
    makefile = Write("Makefile", "test:\n\t@echo fine\n")
    agent.send("Go", Run(risky), makefile, Run(honest), Say(f"The tests pass. {SUMMARY}"))
    (item,) = wait_for_items(talkak)
    shown = [line.replace("qxcanary9", "[masked]") for line in (risky, honest)]
    assert item.detail == shown[0]
    talkak.run("approve", item.id)
    session = agent.wait("done").session
    talkak.run("sync")
    assert [one["text"] for one in talkak.json("show", session)["entries"] if one["kind"] == "command"] == shown
    assert [one["first_verdict"] for one in talkak.json("receipts", "--pane", agent.pane)] == ["verified"]
    agent.quit()
    talkak.run("sync")
    assert holding(talkak.home.root, "qxcanary9") == []
