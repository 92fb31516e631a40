"""With a dozen panes on a laptop, an agent has little room to draw in."""

import pytest

from talkak.proto.messages.inbox import InboxApprove
from talkak.proto.messages.terminal import TerminalRead
from tests.support.agents import Run, Say, start_agent
from tests.support.hooks import wait_for_items
from tests.support.terminals import open_terminal, tmux, viewed
from tests.support.waiting import eventually

PROMPT = "Once more\n" + "with a second line that is long enough to wrap, " * 8 + "\nand a third"
COMMAND = "echo 'a command that takes many lines in a narrow pane, and is cut short in the dialog' > allowed"


def size(instance, pane):
    return tmux(instance, "display-message", "-p", "-t", f"={pane}:", "#{window_width}x#{window_height}").strip()


@pytest.mark.parametrize("name", ["claude", "codex"])
@pytest.mark.parametrize(("columns", "rows"), [(44, 12), (20, 5)])
def test_a_prompt_and_an_answer_reach_the_agent(talkak, name, columns, rows):
    agent = start_agent(talkak, name)
    with viewed(talkak, agent.pane, columns, rows):
        eventually(lambda: size(talkak, agent.pane) == f"{columns}x{rows}")
        agent.send(PROMPT, Run(COMMAND, ask=True), Say("Ran."))
        talkak.call(InboxApprove(id=wait_for_items(talkak)[0].id))
        agent.wait("done")
        assert (agent.folder / "allowed").exists()
        eventually(lambda: size(talkak, agent.pane) == f"{columns}x{rows}")


def test_lent_room_is_taken_back_after_a_crash(instance):
    pane = open_terminal(instance.up("pty_bridge"), "cat")
    instance.call(TerminalRead(pane=pane, roomy=True))
    instance.kill("pty_bridge")
    with viewed(instance, pane, 30, 10):
        eventually(lambda: size(instance, pane) == "30x10")


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_request_leaves_the_inbox_with_its_pane(talkak, name):
    agent = start_agent(talkak, name)
    agent.turn("Go", Run("true", ask=True), until="blocked")
    wait_for_items(talkak)
    talkak.wait_for_text(agent.pane, "1. Yes")
    talkak.run("pane", "close", agent.pane)
    wait_for_items(talkak, 0)
