"""Codex's commands, patches and token counts. Its hooks tell no results, so those come from the rollout too."""

import contextlib
import shlex
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from talkak.actors.agents.json_lines import Row
from talkak.actors.agents.transcript import Response, Result, TranscriptStep, replacement, text_of
from talkak.proto.messages.record import Outcome

SHELL_TOOL, PATCH_TOOL = "Bash", "apply_patch"  # as hooks name them
_OUTCOMES: dict[str, Outcome] = {"failed": "failed", "declined": "declined"}


def outcome_of(item: Row) -> Outcome:
    return _OUTCOMES.get(item.get("status", ""), "ok")


def command_line(command: str | list[str]) -> str:
    if isinstance(command, str):
        return command
    return command[2] if len(command) == 3 and command[1] in ("-c", "-lc") else shlex.join(command)


def command(key: str, item: Row) -> tuple[TranscriptStep, Result]:
    """Reads a completed `CommandExecution` item."""
    outcome, cwd = outcome_of(item), unquote(item.get("cwd", "").removeprefix("file://"))
    # Codex reads files with shell commands, and says which files.
    read = [part["path"] for part in item.get("parsed_cmd", ()) if part.get("type") == "read" and part.get("path")]
    path = str(Path(cwd, read[0])) if read else ""
    step = TranscriptStep(key, "command", command_line(item["command"]), path, SHELL_TOOL, "running", cwd=cwd)
    code = item.get("exit_code")
    ran = isinstance(code, int) and outcome != "declined"
    return step, Result(key, outcome, text_of(item.get("aggregated_output")), code if ran else None)


def signal_fields(item: object) -> Row:
    """Returns the fields of a `tool_ended` signal, if the item is a command that ran or a patch that applied."""
    with contextlib.suppress(LookupError, TypeError, AttributeError):  # an item of an unknown shape tells nothing
        match item:
            case {"type": "CommandExecution"} if isinstance(item, dict):
                step, result = command("", item)
                if result.exit_code is not None:
                    ran = {"text": step.text, "workdir": step.cwd, "output": result.output}
                    return ran | {"effect": "command", "tool": step.tool, "exit_code": result.exit_code}
            case {"type": "FileChange", "status": "completed", "changes": dict(changes)}:
                moved = (str(change["move_path"]) for change in changes.values() if change.get("move_path"))
                return {"effect": "edit", "tool": PATCH_TOOL, "paths": (*changes, *moved)}
    return {}


def edits(key: str, changes: Row, outcome: Outcome) -> Iterator[TranscriptStep]:
    for path, change in changes.items():
        content = change.get("content", "")
        whole = replacement(content, "") if change.get("type") == "delete" else replacement("", content)
        diff = change.get("unified_diff", whole).removesuffix("\n")
        if moved := change.get("move_path"):
            diff = f"rename from {path}\n{diff}"
        yield TranscriptStep(f"{key}/{path}", "edit", diff, moved or path, PATCH_TOOL, outcome)


def response(key: str, model: str | None, usage: Row) -> Response:
    """Codex counts cached tokens as input too."""
    cached, written = usage.get("cached_input_tokens") or 0, usage.get("cache_write_input_tokens") or 0
    fresh = max(0, usage["input_tokens"] - cached - written)
    return Response(key, model or "unknown", (fresh, usage["output_tokens"], cached, written))
