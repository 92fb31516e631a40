"""Every situation in which a pane's state must be right, played with a real agent.

Tests walk through them with one launch; `benchmarks.status` times them. A scenario starts and ends with the agent at
rest. Each `expect` names the states that may come on the way, and any other is a failure.
"""

import itertools
import os
import re
import shlex
import signal
import time
from pathlib import Path

from talkak.actors.runtime.process_exits import lives
from talkak.proto.messages.activity import ActivityList
from talkak.proto.messages.status import PaneResume
from tests.support.agents import Ask, Call, Delegate, Fail, Run, Say, Stall, start_agent
from tests.support.claude_model import Turn
from tests.support.terminals import tmux
from tests.support.waiting import eventually
from tests.support.walk import WORKING

SCENARIOS = {}
_numbers = itertools.count()


def scenario(title):
    def register(play):
        SCENARIOS[title] = play
        return play

    return register


@scenario("A plain turn")
def plain_turn(w):
    stall = w.think()
    with w.expect("done"):
        stall.release()
    assert w.agent.status.unseen


@scenario("A long tool")
def long_tool(w):
    command, end = w.waiting_command()
    w.answer_with("tool", Run(command), Say("It ended."))
    assert w.agent.status.detail.startswith("Bash: until test")
    with w.expect("done", via=["thinking"]):
        end()


@scenario("Esc before the first token")
def early_escape(w):
    stall = w.think(early=True)
    with w.expect("idle"):
        w.agent.keys("Escape")
    stall.release()
    if w.agent.name == "claude":  # it puts the prompt back in the input box
        w.instance.wait_for_text(w.agent.pane, "\xa0Think")
        w.refuses("draft")
        w.agent.keys("C-u")


@scenario("Esc mid-reply")
def escape_in_reply(w):
    stall = Stall()
    with w.expect("thinking"):
        w.agent.send("Think", Say(f"{(word := f'Begun{next(_numbers)}')}\n\n" + "More words.\n\n" * 5, stall))
    w.instance.wait_for_text(w.agent.pane, word)
    with w.expect("idle"):
        w.agent.keys("Escape")
    stall.release()


@scenario("Esc mid-tool")
def escape_in_tool(w):
    (command, end), started = w.waiting_command(), w.instance.root / f"started{next(_numbers)}"
    w.answer_with("tool", Run(f"touch {shlex.quote(str(started))}; {command}"))
    eventually(started.exists)
    with w.expect("idle"):
        w.agent.keys("Escape")
    end()
    w.stays("idle")


@scenario("A permission allowed in the pane")
def permission_allowed(w):
    command, end = w.waiting_command()
    w.in_dialog(Run(command, ask=True), Say("It ran."))
    assert "true ask" in w.agent.status.detail
    w.answer("tool", "Enter")
    with w.expect("done", via=["thinking"]):
        end()


@scenario("A permission denied in the pane")
def permission_denied(w):
    w.in_dialog(Run("true", ask=True))
    number = next(line.split(".")[0].strip() for line in reversed(w.agent.screen().splitlines()) if ". No" in line)
    w.answer("idle", number)


@scenario("A permission dismissed in the pane")
def permission_dismissed(w):
    w.in_dialog(Run("true", ask=True))
    w.answer("idle", "Escape")


@scenario("A question")
def question(w):
    if w.agent.name == "claude":
        w.in_dialog(Ask("Which colour?"), Say("Red it is."))
        assert "Which colour?" in w.agent.status.detail
        return w.answer("done", "Enter", via=WORKING)
    w.answer_with("blocked", Ask("Which colour?"), Say("Tell me."))
    assert "Which colour?" in w.agent.status.detail
    with w.expect("done", via=WORKING):
        return w.agent.send("Red", Say("Red it is."))


@scenario("A plan")
def plan(w):
    if w.agent.name == "claude":
        w.agent.turn("Plan it", Call("EnterPlanMode"), Say("Planning."))
        file = Path(re.findall(r"/[^\s'\"`]+/plans/[\w-]+\.md", str(w.agent.model.requests[-1]))[-1])
        file.parent.mkdir(exist_ok=True)
        file.write_text("Rename it.")
        w.in_dialog(Call("ExitPlanMode"))
        w.answer("idle", "Escape")
        while "manual mode" not in (screen := w.agent.screen()):
            w.agent.keys("BTab")
            eventually(lambda: w.agent.screen() != screen)
    else:
        w.agent.send("/plan")
        w.in_dialog(Say("<proposed_plan>\nRename it.\n</proposed_plan>"))
        w.answer("done", "Escape")
        w.agent.keys("BTab")


@scenario("An API error")
def api_error(w):
    w.answer_with("failed", Fail(), via=())
    assert w.agent.status.detail


@scenario("A usage limit")
def usage_limit(w):
    w.answer_with("limited", Fail(limit=True), via=())


@scenario("A subagent still running at Stop")
def background_subagent(w):
    stall, task, since = Stall(), f"Job{next(_numbers)}", time.time()
    own = {"when": f'"{task}"'} if w.agent.name == "claude" else {"extra": {"subagent": True}}
    main = {} if w.agent.name == "claude" else {"extra": {"subagent": False}}
    w.agent.send("Go", Delegate(task), Say("Helped.", stall, **own), Say("Started.", **main), Say("Over.", **main))
    w.reach(stall)
    eventually(lambda: w.instance.call(ActivityList(pane=w.agent.pane, since=since, kinds=["reply"])).activities)
    w.stays("thinking")
    with w.expect("done"):
        stall.release()
    w.clear_script()


@scenario("A queued prompt")
def queued_prompt(w):
    first, second = w.think(), Stall()
    w.agent.send("And then this", Say("Second.", second))
    if w.agent.name == "claude":
        eventually(lambda: "And then this" in Path(w.agent.status.transcript).read_text())
    with w.expect("done"):
        first.release()
        w.reach(second)
        w.stays("thinking")
        waited = time.time()
        second.release()
    w.delays[-1] = w.arrived_at - waited


@scenario("Esc with a prompt queued")
def escape_with_queue(w):
    if w.agent.name == "codex":  # it puts a queued prompt into the running turn at once
        first, second = w.think(), Stall()
        w.agent.send("Next", Say("Begun.", second))
        first.release()
        w.reach(second)
        with w.expect("idle"):
            w.agent.keys("Escape")
        return second.release()
    first, second = w.think(), Stall()
    w.agent.send("Next", Say("Second.", second))
    w.agent.keys("Escape")
    w.reach(second)
    first.release()
    w.agent.wait("thinking")
    w.stays("thinking")
    with w.expect("done"):
        return second.release()


@scenario("Compaction")
def compaction(w):
    w.agent.script(*[Say("A summary.")] * (w.agent.name == "codex"))
    with w.expect("idle", via=["thinking"]):
        w.agent.send("/compact")
    w.answer_with("done", Say("Going."), via=())


@scenario("/clear")
def clear(w):
    old = w.agent.turn("Hello", Say("Hello.")).session
    with w.expect("idle", via=["thinking"]):
        w.agent.send("/clear")
    assert w.agent.session not in (old, None)
    assert w.agent.turn("Hello", Say("Hello.")).session != old


@scenario("A nested `claude -p`")
def nested(w):
    (command, end), session, word = w.waiting_command(), w.agent.session, f"Inner{next(_numbers)}"
    inner = Turn([{"type": "text", "text": f"{word} is over."}], when=f"{word} task")
    w.instance.claude_model.turns.append(inner)
    w.agent.send("Go", Run(f"claude -p '{word} task' </dev/null; {command}"), Say("Over."))

    def inner_end():
        ends = w.instance.call(ActivityList(pane=w.agent.pane, kinds=["reply"])).activities
        return [reply for reply in ends if word in reply.text]

    (reply,) = eventually(inner_end, w.agent.screen)
    assert reply.headless
    w.stays("tool")
    with w.expect("done", via=["thinking"]):
        end()
    assert w.agent.session == session != reply.session


@scenario("Two agents in one folder")
def two_agents(w):
    other = start_agent(w.instance, w.agent.name, w.agent.project)
    stall = w.think()
    assert other.turn("Go", Run("true", ask=True), until="blocked").session != w.agent.session
    w.stays("thinking")
    with w.expect("done"):
        stall.release()
    assert other.status.state == "blocked"
    w.instance.run("pane", "close", other.pane)


@scenario("Events while Talkak was down")
def while_down(w):
    (command, end), since, word = w.waiting_command(), time.time(), f"Finished{next(_numbers)}"
    w.agent.turn("Go", Run(command), Run("exit 3"), Say(word), until="tool")
    w.instance.run("down")
    end()
    eventually(lambda: word in tmux(w.instance, "capture-pane", "-p", "-t", w.agent.pane))
    w.instance.run("up")
    back = time.time()
    assert w.agent.wait("done").unseen
    w.delays.append(time.time() - back)
    w.stays("done")
    told = w.instance.call(ActivityList(pane=w.agent.pane, since=since, kinds=["prompt", "command", "reply"]))
    assert [(a.kind, a.exit_code) for a in told.activities] == [
        ("prompt", None),
        ("command", 0),
        ("command", 3),
        ("reply", None),
    ]


@scenario("The agent killed with SIGKILL")
def killed(w):
    stall = w.think()
    with w.expect("shell"):
        os.kill(w.agent.status.pid, signal.SIGKILL)
    stall.release()
    assert w.agent.status.resumable
    w.instance.call(PaneResume(pane=w.agent.pane))


@scenario("Resume")
def resume(w):
    session = w.agent.turn("Remember the word plum", Say("I will.")).session
    with w.expect("shell", via=["thinking"]):
        pid = w.agent.status.pid
        w.agent.send("/exit" if w.agent.name == "claude" else "/quit")
        eventually(lambda: not lives(pid, time.time()))
        ended = time.time()
    w.delays[-1] = max(0, w.arrived_at - ended)
    assert not w.agent.status.resumable
    w.agent.send("clear")
    eventually(lambda: "plum" not in w.agent.screen())
    with w.expect("idle"):
        w.instance.client.link.ask(PaneResume(pane=w.agent.pane), lambda _: None, print)
        w.instance.wait_for_text(w.agent.pane, "plum")
        shown = time.time()
    w.delays[-1] = max(0, w.arrived_at - shown)
    assert w.agent.turn("Which word?", Say("Plum.")).session == session
    assert "Remember the word plum" in str(w.agent.model.requests[-1])
