"""A command waits when its check fails, and nothing of a request is hidden from the user."""

import shlex

import psutil
import pytest

from talkak.actors.agents.gate import gate_program
from talkak.actors.agents.hook_events import HookEvent
from talkak.actors.gatekeeper.hooks import missed
from talkak.actors.gatekeeper.hooks.call import HookInvocation
from talkak.actors.gatekeeper.risk.policy import Policy
from talkak.proto.messages.actor import Check, Ping
from talkak.proto.messages.inbox import InboxDeny
from talkak.ui.desktop.kit.controls import Button
from tests.support.hooks import HookRun, wait_for_items
from tests.support.waiting import eventually
from tests.support.window import open_window

RISKY = "git push --force"
HEADLESS = {"TALKAK_LAUNCH": "claude 1 headless"}


def test_any_error_in_the_rules_is_a_reason_to_wait(monkeypatch):
    monkeypatch.setattr("talkak.actors.gatekeeper.risk.rules.parse", lambda *_: 1 / 0)
    call = HookInvocation("i1", 0, "codex", HookEvent("before_tool", "PreToolUse", {}, command="ls"), "p", "c", {})
    assert call.risks(Policy()) == ["Could not be checked: ZeroDivisionError: division by zero"]


@pytest.mark.logs("Skipped the unreadable request")
def test_a_broken_check_holds_commands_while_talkak_is_down_and_missed_requests_are_bounded(instance, tmp_path):
    project = instance.up("gatekeeper").project()
    instance.run("down")
    launcher = gate_program(instance.home)
    sound, store = launcher.read_text(), launcher.parent
    (broken := tmp_path / "broken").mkdir()
    # The first folder of packages follows that of the settings.
    settings = f" {shlex.quote(str(instance.home.config))} "
    launcher.write_text(sound.replace(settings, f"{settings}{broken} "))
    held = []
    for fault in (
        "raise ImportError('bad wheel')",
        f"import os; os.mkdir(f'{broken}/{{os.getpid()}}.ran'); os.kill(os.getpid(), 9)",
    ):
        (broken / "tree_sitter.py").write_text(fault)
        assert HookRun(instance, project, "claude", "PreToolUse", "ls").output()["permissionDecision"] == "ask"
    for agent, env in (("codex", {}), ("claude", HEADLESS)):
        held.append(HookRun(instance, project, agent, "PreToolUse", RISKY, env=env))
    eventually(lambda: len(list(broken.glob("*.ran"))) == 3)

    for number in range(missed.MAX_REQUESTS + 5):
        missed.leave(b"x" * (missed.MAX_BYTES // 3 if number < 5 else 1), str(store), f"i{number:08}")
        assert sum(path.stat().st_size for path in (store / missed.MISSED).iterdir()) <= missed.MAX_BYTES
    assert len(list((store / missed.MISSED).glob("i*"))) == missed.MAX_REQUESTS

    instance.up("gatekeeper")
    for item in wait_for_items(instance, 2):
        instance.call(InboxDeny(id=item.id))
    assert [hook.output()["permissionDecision"] for hook in held] == ["deny", "deny"]
    assert "were dropped" in str(instance.call(Check(), to="gatekeeper").findings)


def test_a_waiting_hook_that_is_ended_refuses(talkak):
    hook = HookRun(talkak, talkak.project(), "codex", "PreToolUse", RISKY)
    wait_for_items(talkak)
    hook.process.terminate()
    assert hook.output()["permissionDecision"] == "deny"
    wait_for_items(talkak, 0)


def test_a_hook_that_is_ended_before_it_has_heard_the_gatekeeper_refuses_too(talkak):
    project, gatekeeper = talkak.project(), psutil.Process(talkak.call(Ping(), to="gatekeeper").pid)
    gatekeeper.suspend()
    hook = HookRun(talkak, project, "codex", "PreToolUse", RISKY)
    eventually(lambda: psutil.Process(hook.process.pid).net_connections("unix"))
    hook.process.terminate()
    gatekeeper.resume()
    assert hook.output()["permissionDecision"] == "deny"
    wait_for_items(talkak, 0)


def test_a_long_command_is_shown_whole_with_its_unseen_characters_or_cannot_be_allowed(talkak):
    project, filler = talkak.project(), "# filler\n" * 20_000
    command = f"echo a\u00a0#\u202eb\u200b\r\x1b[2K\U000e0041\n{filler}{RISKY} # middle\n{filler}"
    marked = "echo a<U+00A0>#<U+202E>b<U+200B>␍␛[2K<U+E0041>"
    hook = HookRun(talkak, project, "codex", "PreToolUse", command)
    (item,) = wait_for_items(talkak)
    assert marked in talkak.run("inbox").stdout
    assert all(text in talkak.run("inbox", item.id).stdout for text in (marked, "# middle"))
    assert talkak.json("inbox", item.id)["detail"] == command
    with open_window(talkak) as window:
        window.press("Mod+I")
        window.wait_for_text("# middle")
        window.wait_for_text("It goes on out of sight")
        assert f"{marked}\n" in window.text()
        window.click("Allow")
        assert hook.output() == {}

        hook = HookRun(talkak, project, "codex", "PreToolUse", filler * 12)
        (item,) = wait_for_items(talkak)
        assert "too long to show whole" in talkak.fails("approve", item.id)
        window.until(lambda: [b for b in window.find(Button) if b.text() == "Deny" and b.isEnabled()])
        assert [b.isEnabled() for b in window.find(Button) if b.text() == "Allow"] == [False]
        window.click("Deny")
        assert hook.output()["permissionDecision"] == "deny"
