"""Commands, patches and token counts, as both generations of Codex's rollouts hold them."""

import shlex
from collections.abc import Iterator

from talkak.actors.agents.transcript import Response, Row, TranscriptStep, replacement
from talkak.proto.messages.record import Outcome

_OUTCOMES: dict[str, Outcome] = {"failed": "failed", "declined": "declined"}


def outcome_of(item: Row) -> Outcome:
    return _OUTCOMES.get(item.get("status", ""), "ok")


def command_line(command: str | list[str]) -> str:
    if isinstance(command, str):
        return command
    return command[2] if len(command) == 3 and command[1] in ("-c", "-lc") else shlex.join(command)


def edits(key: str, changes: Row, outcome: Outcome) -> Iterator[TranscriptStep]:
    for path, change in changes.items():
        content = change.get("content", "")
        whole = replacement(content, "") if change.get("type") == "delete" else replacement("", content)
        diff = change.get("unified_diff", whole).removesuffix("\n")
        if moved := change.get("move_path"):
            diff = f"rename from {path}\n{diff}"
        yield TranscriptStep(f"{key}/{path}", "edit", diff, moved or path, "apply_patch", outcome)


def response(key: str, model: str | None, usage: Row) -> Response:
    """Codex counts cached tokens as input too."""
    cached, written = usage.get("cached_input_tokens") or 0, usage.get("cache_write_input_tokens") or 0
    fresh = max(0, usage["input_tokens"] - cached - written)
    return Response(key, model or "unknown", (fresh, usage["output_tokens"], cached, written))
