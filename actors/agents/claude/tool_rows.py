"""Claude Code's tool calls and their results, as its transcripts hold them."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from talkak.actors.agents.transcript import Result, Row, TranscriptStep, replacement, spelled_out, text_of

_LOOKUPS = {"Grep", "Glob", "LS", "WebFetch", "WebSearch"}
_QUESTIONS = {"AskUserQuestion", "ExitPlanMode"}
_EXIT_CODE = re.compile(r"Exit code (-?\d{1,9})\n?")
_REJECTED = "The user doesn't want to proceed with this tool use"
_SAVED_TAIL_BYTES = 2**16


def tool_call(row: Row, block: Row) -> TranscriptStep:
    tool, given = block["name"], block.get("input") or {}
    step = TranscriptStep(block["id"], "tool", "", tool=tool, outcome="running")
    if tool == "Bash" and "command" in given:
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
        if exited := _EXIT_CODE.match(output):
            return Result(key, "failed", output[exited.end() :], int(exited[1]))
        return Result(key, "declined" if "toolDenialKind" in row or output.startswith(_REJECTED) else "failed", output)
    if not isinstance(details, dict):
        return Result(key, "ok", output)
    if "stdout" in details:
        if saved := details.get("persistedOutputPath"):
            output = details["stdout"] + _rest(saved_outputs() / Path(saved).name, len(details["stdout"].encode()))
        # A command that went to the background has not exited, and grep's 1 counts as a success.
        known = not ("backgroundTaskId" in details or "returnCodeInterpretation" in details)
        return Result(key, "failed" if details.get("interrupted") else "ok", output, 0 if known else None)
    if patch := details.get("structuredPatch"):
        return Result(key, "ok", diff="\n".join(map(_hunk, patch)))
    return Result(key, "ok", "" if "file" in details or "filePath" in details else output)


def _hunk(hunk: Row) -> str:
    lines = f"@@ -{hunk['oldStart']},{hunk['oldLines']} +{hunk['newStart']},{hunk['newLines']} @@"
    return "\n".join([lines, *hunk["lines"]])


def _rest(saved: Path, known: int) -> str:
    """The end of a long output, which is only in a file beside the transcript."""
    if not saved.is_file():
        return ""
    with saved.open("rb") as file:
        file.seek(max(known, file.seek(0, os.SEEK_END) - _SAVED_TAIL_BYTES))
        return file.read().decode(errors="replace")
