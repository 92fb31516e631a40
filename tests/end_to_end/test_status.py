"""One launch of each real agent walks through every status scenario."""

import pytest

from tests.support.agents import Call, Say, Stall, start_agent
from tests.support.cards import block
from tests.support.instance import Instance
from tests.support.scenarios import SCENARIOS
from tests.support.waiting import PATIENCE
from tests.support.walk import Walk
from tests.support.window import open_window

# Each of these starts programs again, which is slow. The benchmark plays them with the old version too.
SAME_IN_EVERY_VERSION = ("Two agents in one folder", "Events while Talkak was down", "Resume")


@pytest.mark.timeout(900)
@pytest.mark.parametrize("cli", ["claude", "claude-old", "codex"])
def test_the_state_is_right_in_every_scenario(tmp_path, cli):
    with Instance(tmp_path, claude="claude" if cli == "codex" else cli) as instance:
        instance.up("pty_bridge", "claude_wrapper", "hook_tailer", "gatekeeper")
        walk = Walk(start_agent(instance, cli.removesuffix("-old")))
        for title, play in SCENARIOS.items():
            if cli != "claude-old" or title not in SAME_IN_EVERY_VERSION:
                print(title)
                play(walk)
        assert "Traceback" not in instance.logs()


def test_an_agent_that_waits_for_its_background_command_is_told_from_one_that_has_finished(talkak):
    agent = start_agent(talkak, flags=["--permission-mode", "manual", "--allowedTools", "Bash"])
    waiting = Call("Bash", {"command": "until test -e go; do sleep 0.1; done", "run_in_background": True})
    card = block("note", "Waiting")
    assert agent.turn("Build it", waiting, Say(card)).background == 1
    assert "1 in the background" in talkak.run("pane", "list").stdout
    with open_window(talkak) as window:
        window.wait_for_text("1 in the background", window.window.project_view)
        agent.script(Say(card))
        (agent.folder / "go").touch()
        window.wait_for_text("Done", window.window.project_view)
    assert not agent.status.background


def test_codex_is_at_work_between_the_steps_of_a_goal(talkak):
    agent, stall, card = start_agent(talkak, "codex"), Stall(), block("note", "A step")
    agent.send("/goal Tidy up", Say(card), Say(card), Say(card, stall, early=True))
    assert stall.reached.wait(PATIENCE)
    assert "done" not in [cause.state for cause in agent.status.history]
    agent.keys("Escape")
    agent.wait("idle")
    stall.release()


def test_a_codex_review_ends_also_as_the_first_input(talkak):
    agent = start_agent(talkak, "codex")
    agent.send("/review Look", Say('{"findings": []}'))
    assert agent.wait("done").unseen


def test_a_request_that_codex_reviews_itself_is_no_item(talkak):
    agent, stall = start_agent(talkak, "codex", flags=["--approve-for-me"]), Stall()
    request = {"cmd": "true", "login": False, "sandbox_permissions": "require_escalated", "justification": "Why not"}
    verdict = '{"risk_level": "low", "user_authorization": "high", "outcome": "allow", "rationale": "Harmless"}'
    agent.send("Go", Call("exec_command", request), Say(verdict, stall, early=True), Say(block("note", "Ran")))
    assert stall.reached.wait(PATIENCE) and talkak.json("inbox") == []
    stall.release()
    agent.wait("done")
    assert agent.pane not in [decision["item"]["pane"] for decision in talkak.json("inbox", "--history")]
