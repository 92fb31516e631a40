"""Claude Code's tool calls and their results, as its transcripts hold them."""

from collections.abc import Callable
from pathlib import Path

from talkak.actors.agents.claude.hooks import SHELL_TOOLS
from talkak.actors.agents.claude.tool_results import command_result, failure
from talkak.actors.agents.json_lines import Row
from talkak.actors.agents.transcript import Result, TranscriptStep, replacement, spelled_out, text_of

_LOOKUPS = {"Grep", "Glob", "LS", "WebFetch", "WebSearch"}
_QUESTIONS = {"AskUserQuestion", "ExitPlanMode"}


def tool_call(row: Row, block: Row) -> TranscriptStep:
    tool, given = block["name"], block.get("input") or {}
    step = TranscriptStep(block["id"], "tool", "", tool=tool, outcome="running")
    if tool in SHELL_TOOLS and "command" in given:
        step.kind, step.text, step.cwd = "command", given["command"], row.get("cwd") or ""
    elif tool == "Read" and "file_path" in given:
        step.kind, step.path = "read", given["file_path"]
    elif tool in ("Edit", "MultiEdit") and "file_path" in given:
        hunks = [replacement(e.get("old_string", ""), e.get("new_string", "")) for e in given.get("edits") or [given]]
        step.kind, step.path, step.text = "edit", given["file_path"], "\n".join(hunks)
    elif tool == "Write" and "file_path" in given:
        step.kind, step.path, step.text = "edit", given["file_path"], replacement("", given.get("content", ""))
    elif tool == "NotebookEdit" and "notebook_path" in given:
        step.kind, step.path, step.text = "edit", given["notebook_path"], replacement("", given.get("new_source", ""))
    else:
        step.kind, step.text, step.waits = (
            "read" if tool in _LOOKUPS else "tool",
            spelled_out(given),
            tool in _QUESTIONS,
        )
    return step


def tool_result(row: Row, block: Row, saved_outputs: Callable[[], Path]) -> Result:
    key, output, details = block["tool_use_id"], text_of(block.get("content")), row.get("toolUseResult")
    if block.get("is_error"):
        return failure(key, output, denied="toolDenialKind" in row)
    if not isinstance(details, dict):
        return Result(key, "ok", output)
    if "stdout" in details:
        saved_in = saved_outputs() if "persistedOutputPath" in details else None
        return command_result(key, details, shown=output, saved_in=saved_in)
    if patch := details.get("structuredPatch"):
        return Result(key, "ok", diff="\n".join(map(_hunk, patch)))
    return Result(key, "ok", "" if "file" in details or "filePath" in details else output)


def _hunk(hunk: Row) -> str:
    lines = f"@@ -{hunk['oldStart']},{hunk['oldLines']} +{hunk['newStart']},{hunk['newLines']} @@"
    return "\n".join([lines, *hunk["lines"]])
