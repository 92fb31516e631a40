"""Undo with the real agent CLIs."""

import json

import pytest

from tests.support.agents import Run, Say, Write, start_agent
from tests.support.hooked_pane import contents

DONE = 'Done.\n<dk-summary>{"kind": "recap", "headline": "Tax"}</dk-summary>'


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_turn_is_undone_and_the_agent_is_told_with_its_next_prompt(talkak, name):
    agent = start_agent(talkak, name)
    (agent.folder / "README.md").write_text("The user's edit, just before the prompt.\n")
    before = contents(agent.folder)
    agent.turn("Add tax", Run("echo Tax >> README.md"), Write("tax.py", "RATE = 9\n"), Say(DONE))
    (turn,) = talkak.json("turns", agent.pane)
    assert (turn["prompt"], [file["path"] for file in turn["files"]]) == ("Add tax", ["README.md", "tax.py"])

    talkak.run("undo", agent.pane)
    assert contents(agent.folder) == before
    agent.turn("What now?", Say("Nothing."))
    assert "the user undid changes that you had made" in json.dumps(agent.model.requests[-3:])
    assert [turn["prompt"] for turn in talkak.json("turns", agent.pane)] == ["Add tax", "What now?"]
