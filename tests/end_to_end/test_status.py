"""One launch of each real agent walks through every status scenario."""

import pytest

from tests.support.agents import start_agent
from tests.support.instance import Instance
from tests.support.scenarios import SCENARIOS
from tests.support.walk import Walk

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
