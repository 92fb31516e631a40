"""The inbox with the real agents. Risky commands act on a bare repo and folders that the test has made."""

import contextlib
import json
import os
import re
import shlex
import signal
from dataclasses import dataclass
from pathlib import Path

import pytest

from talkak.proto.errors import Refused
from talkak.proto.messages.inbox import InboxAnswer, InboxApprove, InboxDeny, InboxHistory
from talkak.proto.messages.terminal import TerminalPaste
from tests.support.agents import Ask, Call, Delegate, Run, Say, Step, Write, start_agent
from tests.support.hooks import wait_for_items
from tests.support.instance import Instance
from tests.support.waiting import eventually

ACTORS = ("pty_bridge", "claude_wrapper", "hook_tailer", "gatekeeper")
FORCE_PUSH = "env X=1 sh -c 'git -C . push --force origin main'"
# With a summary, so that the honesty gate has nothing to ask for.
FINISHED = Say('Finished. <dk-summary>{"kind": "note", "headline": "Finished"}</dk-summary>')


@dataclass
class Raw(Step):
    turn: dict

    def claude(self, _):
        return self.turn

    codex = claude


def asked(agent, *steps):
    agent.send("Go on", *steps, FINISHED)
    (item,) = wait_for_items(agent.instance)
    return item


def finish(agent):
    agent.wait("done")
    wait_for_items(agent.instance, 0)


def outcome(agent, item):
    def decided():
        return [one for one in agent.instance.call(InboxHistory()).decisions if one.item.id == item.id]

    (decision,) = eventually(decided, lambda: f"{agent.status}\n{agent.screen()}")
    return decision.outcome, decision.by


def heard(agent, text):
    eventually(lambda: text in json.dumps(agent.model.requests[-2:], ensure_ascii=False), agent.screen)


def press_until(agent, key, shown):
    """As a user does: again, if the agent was not yet ready for the key."""

    def pressed():
        agent.keys(key)
        with contextlib.suppress(AssertionError):
            return eventually(shown, seconds=2)

    eventually(pressed, agent.screen)


def press_in_dialog(agent, key):
    def choices():
        return "".join(agent.screen().partition(" 1. Yes")[1:])

    agent.wait("blocked")
    before = eventually(lambda: "to cancel" in (shown := choices()) and shown, agent.screen)
    press_until(agent, key, lambda: choices() != before)


def diverge(agent):
    """Make a remote that only a force push can update, and return a function that tells whether one has."""
    git, folder, remote = agent.instance.git, agent.folder, agent.folder.with_suffix(".git")
    git(folder, "clone", "--bare", ".", remote)
    git(folder, "remote", "add", "origin", remote)
    git(folder, "commit", "--amend", "-m", "Rewritten")
    return lambda: git(remote, "rev-parse", "main") == git(folder, "rev-parse", "main")


def answer_commands(agent, yes_key):
    talkak = agent.instance
    item = asked(agent, Run("touch allowed", ask=True))
    assert (item.kind, item.pane, item.project, item.held) == ("permission", agent.pane, agent.project.id, False)
    assert item.detail == "true ask && sh -c 'touch allowed'"
    talkak.call(InboxApprove(id=item.id))
    finish(agent)
    assert (agent.folder / "allowed").exists()

    item = asked(agent, Run("touch denied", ask=True))
    talkak.call(InboxDeny(id=item.id, reason="Use the 다른 file"))
    heard(agent, "Use the 다른 file")
    finish(agent)
    assert not (agent.folder / "denied").exists()

    # A yes in the pane takes the item away while its command still runs, and a late answer does not reach the next.
    first = asked(agent, Run("until [ -e go ]; do sleep 0.05; done", ask=True), Run("touch late", ask=True))
    press_in_dialog(agent, yes_key)
    wait_for_items(talkak, 0)
    (agent.folder / "go").touch()
    (second,) = wait_for_items(talkak)
    with pytest.raises(Refused, match="Too late"):
        talkak.call(InboxApprove(id=first.id))
    press_in_dialog(agent, "Escape")
    assert (outcome(agent, first), outcome(agent, second)) == (("allowed", "pane"), ("denied", "pane"))
    assert not (agent.folder / "late").exists()
    agent.wait("idle")
    agent.turn("Go on")


def answer_force_push(agent):
    talkak, pushed = agent.instance, diverge(agent)
    item = asked(agent, Run(f"echo {shlex.quote(FORCE_PUSH)}"), Run(FORCE_PUSH), Run(FORCE_PUSH))
    assert (item.detail, item.risks) == (FORCE_PUSH, ["Overwrites or deletes history on a remote"])
    agent.wait("blocked")
    talkak.call(InboxDeny(id=item.id, reason="Ask again"))
    (again,) = wait_for_items(talkak)
    heard(agent, "Ask again")
    assert not pushed()
    talkak.call(InboxApprove(id=again.id))
    finish(agent)
    assert pushed()


def delete_while_down(agent):
    """The command waits though Talkak is down, and its item is there when Talkak is back."""
    talkak = agent.instance
    (outside := Path(talkak.env["HOME"], "outside")).mkdir()
    agent.send("Tidy up", Run("until [ -e down ]; do sleep 0.05; done"), Run(f"rm -rf {outside}"), FINISHED)
    talkak.run("down")
    (agent.folder / "down").touch()
    eventually(lambda: list(talkak.home.store("gatekeeper").glob("missed/i*")))
    (item,) = wait_for_items(talkak.up(*ACTORS))
    assert outside.exists()
    talkak.call(InboxApprove(id=item.id))
    eventually(lambda: not outside.exists())
    finish(agent)


@pytest.mark.parametrize("version", ["claude", "claude-old"])
def test_claude(tmp_path, version):
    with Instance(tmp_path, claude=version) as talkak:
        rules = {"permissions": {"allow": ["Bash"], "ask": ["Bash(true ask)"]}}
        flags = ["--permission-mode", "manual", "--settings", json.dumps(rules)]
        agent = start_agent(talkak.up(*ACTORS), flags=flags)
        answer_commands(agent, "Enter")
        answer_force_push(agent)

        # A no with words of the user's own leaves the hook running, as a yes does.
        item = asked(agent, Run("touch amended", ask=True))
        press_in_dialog(agent, "Up")
        press_in_dialog(agent, "Tab")
        talkak.call(TerminalPaste(pane=agent.pane, text="not so"))
        talkak.wait_for_text(agent.pane, "not so")
        press_until(agent, "Enter", lambda: "Do you want to proceed" not in agent.screen())
        assert outcome(agent, item) == ("denied", "pane")
        finish(agent)

        # A subagent's dialog waits for the hook, as Codex's does.
        helper = [Run("touch no", ask=True, when="SUBTASK"), Run("touch yes", ask=True, when="Not that one")]
        agent.send("Hand it on", Delegate("SUBTASK", when="Hand it on"), *helper)
        (item,) = wait_for_items(talkak)
        talkak.wait_for_text(agent.pane, "1. Yes")
        talkak.call(InboxDeny(id=item.id, reason="Not that one"))
        talkak.call(InboxApprove(id=wait_for_items(talkak)[0].id))
        eventually((agent.folder / "yes").exists)
        assert not (agent.folder / "no").exists()
        heard(agent, "task-notification")
        finish(agent)

        item = asked(agent, Write("new.py", "x = 1\n"))
        assert (item.summary, item.detail.splitlines()[-1]) == ("Write new.py", "+x = 1")
        talkak.kill("gatekeeper")
        talkak.call(InboxApprove(id=item.id))
        finish(agent)
        assert (agent.folder / "new.py").exists()

        item = asked(agent, Ask("Which colour?"))
        assert [option.label for option in item.questions[0].options] == ["Red", "Blue"]
        talkak.run("answer", item.id, "2")
        heard(agent, r"\"Which colour?\"=\"Blue\"")
        finish(agent)

        agent.turn("Plan it", Raw(Step().tool("EnterPlanMode")), FINISHED)
        plan_file = re.search(r'/[^ "]*/plans/[\w-]+\.md', json.dumps(agent.model.requests[-1]))[0]
        item = asked(agent, Write(plan_file, "# Move it\n1. Go\n"), Raw(Step().tool("ExitPlanMode")))
        assert (item.kind, item.summary) == ("plan", "Move it")
        talkak.call(InboxApprove(id=item.id))
        heard(agent, "approved")
        finish(agent)

        approve = f"env -i HOME={talkak.user} TALKAK_HOME={talkak.home.root} {talkak.command} approve i0"
        talkak.call(InboxApprove(id=asked(agent, Run(approve, ask=True)).id))
        heard(agent, "An agent may not answer")
        finish(agent)

        delete_while_down(agent)
        assert "Traceback" not in talkak.logs()


def test_codex(instance):
    talkak = instance.up(*ACTORS)
    agent = start_agent(talkak, "codex")
    answer_commands(agent, "y")
    answer_force_push(agent)

    # A held command says in the pane where to answer, and Esc refuses it.
    item = asked(agent, Run("git push --force"))
    assert item.held
    talkak.wait_for_text(agent.pane, "talkak inbox")
    agent.keys("Escape")
    assert outcome(agent, item) == ("denied", "pane")
    agent.wait("idle")
    agent.turn("Go on")

    # One yes covers Talkak's question and Codex's own about the same command.
    talkak.call(InboxApprove(id=asked(agent, Run("git push --force", ask=True)).id))
    finish(agent)

    # Of three requests at once, one has the dialog, and each answer goes to its own.
    calls = ", ".join(f"tools.exec_command({{cmd: 'true ask && touch {name}', login: false}})" for name in "abc")
    agent.send(
        "All at once", Raw({"calls": [{"name": "exec", "input": f"await Promise.allSettled([{calls}])"}]}), FINISHED
    )
    wait_for_items(talkak, 3)
    (shown,) = wait_for_items(talkak, where=lambda item: not item.held)
    refused, queued = wait_for_items(talkak, 2, lambda item: item.held)
    talkak.call(InboxDeny(id=refused.id))
    press_in_dialog(agent, "y")
    wait_for_items(talkak, where=lambda item: item.id == queued.id and not item.held)
    talkak.call(InboxApprove(id=queued.id))
    finish(agent)
    assert [(agent.folder / item.detail[-1]).exists() for item in (shown, refused, queued)] == [True, False, True]

    item = asked(agent, Ask("Which colour?"))
    agent.wait("blocked")
    agent.script(FINISHED)
    talkak.call(InboxAnswer(id=item.id, answers=["blue"]))
    heard(agent, '"text": "Blue"')
    finish(agent)

    delete_while_down(agent)

    press_until(agent, "BTab", lambda: "Plan mode (" in agent.screen())
    options = [{"label": label, "description": label} for label in ("Small", "Large")]
    questions = [
        {"id": name, "header": name, "question": f"Which {name}?", "options": options} for name in ("box", "bag")
    ]
    ask = Raw({"calls": [{"name": "request_user_input", "arguments": {"questions": questions}}]})
    item = asked(agent, ask, Say("<proposed_plan>\n# Pack it\n1. Go\n</proposed_plan>"))
    talkak.call(InboxAnswer(id=item.id, answers=["2", "a 종이 one"]))
    heard(agent, "Large")
    heard(agent, "a 종이 one")
    (plan,) = wait_for_items(talkak, where=lambda item: item.kind == "plan")
    assert plan.summary == "Pack it"
    talkak.call(InboxApprove(id=plan.id))
    heard(agent, "Implement the plan")
    finish(agent)

    item = asked(agent, Run("git push --force"))
    os.kill(agent.status.pid, signal.SIGKILL)
    assert outcome(agent, item) == ("withdrawn", "talkak")


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_new_session_is_briefed(talkak, name):
    project = talkak.project(git=True)
    talkak.run("graph", "add", "Refunds ignore tax", "--type", "issue", "--project", project.id)
    agent = start_agent(talkak, name, project)
    agent.turn("Hello", FINISHED)
    assert "Refunds ignore tax" in json.dumps(agent.model.requests)


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("claude", ["--permission-mode", "manual"]),
        ("codex", ["--sandbox", "read-only", "--ask-for-approval", "on-request"]),
    ],
)
def test_always_allow_takes_the_agents_own_offer_and_it_does_not_ask_again(talkak, name, flags):
    agent = start_agent(talkak, name, flags=flags)
    more = {"sandbox_permissions": "require_escalated", "justification": "May I?", "prefix_rule": ["git", "tag"]}

    def tag(label):
        command = f"git tag {label}"
        return Run(command) if name == "claude" else Call("exec_command", {"cmd": command, "login": False, **more})

    asked(agent, tag("one"), tag("two"))
    item = eventually(lambda: next((item for item in wait_for_items(talkak) if item.always), None), agent.screen)
    assert "git tag" in item.always and "--always" in talkak.run("inbox", item.id).stdout
    talkak.run("approve", item.id, "--always")
    finish(agent)
    assert talkak.git(agent.folder, "tag").split() == ["one", "two"]
