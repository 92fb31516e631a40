"""The hook program against a real gatekeeper, and without one."""

import contextlib
import os
import shutil
import signal
import sys
import venv
from pathlib import Path

import pytest

from talkak.actors.agents.codex.launch import gate_hooks
from talkak.actors.agents.gate import gate_program
from talkak.proto.errors import Invalid, Refused
from talkak.proto.host.paths import Home
from talkak.proto.messages.actor import Ping
from talkak.proto.messages.inbox import InboxAnswer, InboxApprove, InboxDeny, InboxHistory, InboxList
from talkak.proto.messages.record import Forget
from tests.support.hooks import HookRun, wait_for_items
from tests.support.instance import Instance
from tests.support.programs import REPO
from tests.support.waiting import eventually

RISKY = "git push --force"


@pytest.fixture
def project(talkak):
    return talkak.project()


def test_ordinary_commands_pass_and_claude_asks_about_risky_ones(talkak, project):
    assert HookRun(talkak, project, "claude", "PreToolUse", "git status").output() == {}
    assert HookRun(talkak, project, "codex", "PreToolUse", f"echo '{RISKY}'").output() == {}
    asked = HookRun(talkak, project, "claude", "PreToolUse", RISKY).output()
    assert asked["permissionDecision"] == "ask"
    assert "history on a remote" in asked["permissionDecisionReason"]


def test_each_answer_goes_to_its_own_request_once(talkak, project):
    first = HookRun(talkak, project, "codex", "PreToolUse", RISKY)
    wait_for_items(talkak)
    second = HookRun(talkak, project, "codex", "PreToolUse", RISKY)
    older, newer = wait_for_items(talkak, 2)
    assert [(row["id"], row["kind"], row["summary"]) for row in talkak.json("inbox")] == [
        (item.id, "permission", RISKY) for item in (older, newer)
    ]
    assert "history on a remote" in talkak.run("inbox", older.id).stdout

    talkak.run("approve", older.id)
    assert first.output() == {}
    assert "already settled (allowed in the inbox)" in talkak.fails("approve", older.id)
    assert "no item" in talkak.fails("deny", "i0")
    with pytest.raises(Invalid, match="no question"):
        talkak.call(InboxAnswer(id=newer.id, answers=["1"]))
    assert second.process.poll() is None

    talkak.run("deny", newer.id, "--reason", "먼저 rebase\nplease")
    assert second.output()["permissionDecisionReason"] == "The user refused this: 먼저 rebase\nplease"
    assert talkak.json("inbox") == []


def test_an_agent_cannot_approve(talkak, project, monkeypatch):
    hook = HookRun(talkak, project, "codex", "PreToolUse", RISKY)
    (item,) = wait_for_items(talkak)
    with monkeypatch.context() as patched:
        patched.setitem(talkak.env, "CODEX_THREAD_ID", "t")
        assert "An agent may not" in talkak.fails("approve", item.id)
        assert "An agent may not restore" in talkak.fails("restore", __file__)
        by_a_pane = ("pane", "new", "-p", project.id, "--", "sh", "-c", f"talkak approve {item.id}")
        assert "An agent may not have a pane run" in talkak.fails(*by_a_pane)
    talkak.call(InboxDeny(id=item.id))
    assert hook.output()["permissionDecision"] == "deny"


@pytest.mark.logs("config.toml is not valid")
def test_a_timeout_refuses_and_rules_are_per_project(talkak, project):
    other = talkak.project()
    talkak.home.config_file.write_text(
        f'[approvals]\nwait_seconds = 0.5\n[projects.{other.name}.approvals]\noff = ["force_push"]\nhold = ["ls"]\n'
    )
    assert HookRun(talkak, other, "codex", "PreToolUse", RISKY).output() == {}
    assert HookRun(talkak, project, "codex", "PreToolUse", "ls").output() == {}
    assert (
        "none came in time"
        in HookRun(talkak, other, "codex", "PreToolUse", "ls -l").output()["permissionDecisionReason"]
    )
    wait_for_items(talkak, 0)
    last = eventually(lambda: [d for d in talkak.call(InboxHistory()).decisions if d.item.summary == "ls -l"])[0]
    assert last.outcome == "expired"
    with pytest.raises(Refused, match="Too late"):
        talkak.call(InboxApprove(id=last.item.id))

    talkak.home.config_file.write_text("[approvals\n")
    assert HookRun(talkak, other, "claude", "PreToolUse", "ls").output()["permissionDecision"] == "ask"


def test_decisions_are_masked_recorded_and_erased_with_their_project(talkak, project):
    token = "ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8xC0rFuLo7"
    hook = HookRun(talkak, project, "codex", "PreToolUse", f"GITHUB_TOKEN={token} npm publish --tag quokka")
    (item,) = wait_for_items(talkak)
    talkak.call(InboxDeny(id=item.id, reason=f"not with {token}"))
    assert token in hook.output()["permissionDecisionReason"]

    def stored():
        return b"".join(path.read_bytes() for path in talkak.home.store("gatekeeper").glob("inbox.sqlite*"))

    (hit,) = eventually(lambda: talkak.json("search", "quokka"))
    assert hit["kind"] == "decision"
    assert b"quokka" in stored()
    assert token.encode() not in stored() + talkak.logs().encode()
    talkak.call(Forget(project=project.id))
    eventually(lambda: b"quokka" not in stored())


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_the_definition_runs_in_each_users_shell(talkak, project, shell):
    assert HookRun(talkak, project, "claude", "PreToolUse", RISKY, shell=shell).output()["permissionDecision"] == "ask"


def test_bad_input_harms_nothing(talkak, project):
    for fields in ({"tool_name": "Bash", "tool_input": None}, {"tool_name": "Bash"}, {}):
        assert HookRun(talkak, project, "claude", "PreToolUse", **fields).output() == {}
    odd = HookRun(talkak, project, "codex", "PreToolUse", f"{RISKY} \ud800 \x1b[2J " + "x" * 300_000)
    (item,) = wait_for_items(talkak)
    assert "characters are not shown" in item.detail
    assert "\x1b" not in talkak.run("inbox").stdout
    odd.process.terminate()
    odd.process.wait()
    wait_for_items(talkak, 0)


def test_the_rules_hold_through_a_kill_a_hang_a_stop_and_end_with_an_uninstall(tmp_path):
    with Instance(tmp_path, talkak_home="it's 100% 결제 " + "x" * 70) as talkak:
        talkak.up("gatekeeper")
        project = talkak.project()
        held = HookRun(talkak, project, "codex", "PreToolUse", RISKY)
        (item,) = wait_for_items(talkak)
        talkak.kill("gatekeeper")
        assert talkak.call(InboxList()).items == [item]
        talkak.call(InboxApprove(id=item.id))
        assert held.output() == {}

        pid = talkak.call(Ping(), to="gatekeeper").pid
        os.kill(pid, signal.SIGSTOP)
        assert HookRun(talkak, project, "codex", "PreToolUse", "ls").output() == {}
        assert HookRun(talkak, project, "claude", "PreToolUse", RISKY).output()["permissionDecision"] == "ask"
        with contextlib.suppress(ProcessLookupError):  # unless the warden was quicker
            os.kill(pid, signal.SIGKILL)

        talkak.run("down")
        talkak.home.config_file.write_text(f'[projects.{project.name}.approvals]\nhold = ["make ship"]\n')
        assert HookRun(talkak, project, "codex", "PreToolUse", "rm -rf build").output() == {}
        assert HookRun(talkak, project, "claude", "PreToolUse", "make ship").output()["permissionDecision"] == "ask"
        assert HookRun(talkak, project, "codex", "PermissionRequest", "ls", pane="p2").output() == {}
        assert "unchecked" in HookRun(talkak, project, "claude", "Stop").output()["systemMessage"]
        assert HookRun(talkak, project, "claude", "SessionStart").output() == {}
        held = HookRun(talkak, project, "codex", "PreToolUse", "rm -rf ..")
        missed = talkak.home.store("gatekeeper") / "missed"
        eventually(lambda: len(list(missed.glob("i????????"))) == 2)
        talkak.up("gatekeeper")
        (item,) = wait_for_items(talkak, where=lambda item: item.held)
        talkak.call(InboxDeny(id=item.id))
        assert held.output()["permissionDecision"] == "deny"
        assert not list(missed.iterdir())

        talkak.run("down")
        launcher = gate_program(talkak.home)
        # An upgrade has moved the packages; then they are uninstalled; then Python is, and then the data.
        moved = launcher.read_text().replace("site-packages", "moved").replace(str(REPO / "src"), "/moved")
        launcher.write_text(moved)
        assert HookRun(talkak, project, "claude", "PreToolUse", RISKY).output()["permissionDecision"] == "ask"
        venv.create(tmp_path / "empty", symlinks=True)
        for python in (tmp_path / "empty/bin/python", tmp_path / "gone"):
            launcher.write_text(moved.replace(sys.executable, str(python)))
            assert HookRun(talkak, project, "claude", "PreToolUse", "ls").output() == {}
            assert HookRun(talkak, project, "claude", "Stop").output() == {}
        shutil.rmtree(launcher.parent)
        for event in ("PreToolUse", "PermissionRequest", "Stop", "SessionStart"):
            assert HookRun(talkak, project, "claude", event, "ls").output() == {}


def test_codex_definitions_never_change():
    """Codex stops running a hook whose definition differs from the one that its user trusted."""
    program = "/h/data/gatekeeper/hook"

    def handler(event, timeout, **more):
        command = f"test -x {program} && exec {program} codex {event} || cat >/dev/null"
        return [{"type": "command", "command": command, "timeout": timeout, **more}]

    waits = "Talkak may hold this for your approval: see the inbox (talkak inbox), or press Esc"
    assert gate_hooks(Home.at(Path("/h"))) == {
        "PreToolUse": [
            {"matcher": "^(Bash|request_user_input.*)$", "hooks": handler("PreToolUse", 604800, statusMessage=waits)}
        ],
        "PermissionRequest": [{"hooks": handler("PermissionRequest", 604800)}],
        "Stop": [{"hooks": handler("Stop", 10)}],
        "SessionStart": [{"hooks": handler("SessionStart", 10)}],
    }
