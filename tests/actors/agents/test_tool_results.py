"""A hook and a transcript tell the same of one tool call."""

import json
from pathlib import Path

import pytest

from talkak.actors.agents.claude import signals as claude_hooks
from talkak.actors.agents.claude import transcript as claude_rows
from talkak.actors.agents.codex import signals as codex_hooks
from talkak.actors.agents.codex import transcript as codex_rows
from talkak.actors.agents.codex.rollout import proposed_plan


@pytest.mark.parametrize(
    ("tool", "told", "exit_code"),
    [
        ("Bash", {"stdout": "fine"}, 0),
        ("PowerShell", {"stdout": "fine"}, 0),
        ("Bash", "Exit code 2\nbroken", 2),
        ("Bash", "Exit code -1\nbroken", -1),
        ("Bash", "Blocked by a hook", None),
        ("Bash", {"stdout": "half", "interrupted": True}, None),
        ("Bash", {"stdout": "", "backgroundTaskId": "b"}, None),
        ("Bash", {"stdout": "", "returnCodeInterpretation": "No matches found"}, None),
        ("Monitor", {"taskId": "m"}, None),
    ],
)
def test_claude_code_gives_a_command_one_result(tool, told, exit_code):
    failed = isinstance(told, str)
    hook = {"hook_event_name": "PostToolUseFailure" if failed else "PostToolUse", "tool_name": tool}
    (signal,) = claude_hooks.read_hook(hook | {"error" if failed else "tool_response": told}, 0)
    call = {"type": "tool_use", "id": "t", "name": tool, "input": {"command": "make"}}
    (step,) = claude_rows.read(Path("a.jsonl"), {"type": "assistant", "message": {"content": [call]}}, {})
    shown = told if failed else told.get("stdout", "")
    block = {"type": "tool_result", "tool_use_id": "t", "content": shown, "is_error": failed}
    row = {"type": "user", "message": {"content": [block]}, "toolUseResult": told}
    (result,) = claude_rows.read(Path("a.jsonl"), row, {})
    assert (signal.effect, signal.exit_code, signal.output) == (step.kind, result.exit_code, result.output)
    assert (step.kind, result.exit_code) == ("command", exit_code)


def write_items(rollout, *items):
    rows = [
        {"type": "event_msg", "payload": {"type": "item_completed", "turn_id": "turn", "item": item}} for item in items
    ]
    rollout.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))
    return rows


@pytest.mark.parametrize(("command", "line"), [(["bash", "-lc", "make a"], "make a"), (["make", "a b"], "make 'a b'")])
def test_codex_gives_a_command_one_result(tmp_path, command, line):
    ran = {"command": command, "cwd": "file:///a%20b", "exit_code": 3, "status": "failed", "aggregated_output": "no"}
    later = {"type": "Reasoning", "id": "r", "text": "x" * 2**21}
    row, _ = write_items(tmp_path / "rollout", {"type": "CommandExecution", "id": "t"} | ran, later)
    hook = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_use_id": "t", "tool_input": {"command": line}}
    (signal,) = codex_hooks.read_hook(hook | {"transcript_path": str(tmp_path / "rollout")}, 0)
    step, result = codex_rows.read(tmp_path / "rollout", row, {})
    assert (signal.text, signal.workdir, signal.exit_code, signal.output) == (line, "/a b", 3, "no")
    assert (step.text, step.cwd, result.exit_code, result.output) == (line, "/a b", 3, "no")


def test_a_plan_is_found_only_for_its_own_turn(tmp_path):
    write_items(tmp_path / "rollout", {"type": "Plan", "text": "old"}, {"type": "Plan", "text": "new"}, {"type": "A"})
    assert [proposed_plan(str(tmp_path / "rollout"), turn) for turn in ("turn", "other")] == ["new", ""]
    assert proposed_plan(None, "turn") == ""
