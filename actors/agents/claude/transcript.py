"""Claude Code's transcripts: one row for each block of a message, among many rows of bookkeeping."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from talkak.actors.agents.claude.tool_rows import tool_call, tool_result
from talkak.actors.agents.json_lines import Row, time_of
from talkak.actors.agents.json_lines_history import JsonLinesHistory
from talkak.actors.agents.transcript import (
    Header,
    Item,
    Response,
    Result,
    Title,
    TranscriptStep,
    Unknown,
    text_of,
)

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TITLES = {"ai-title": "aiTitle", "custom-title": "customTitle"}
_BOOKKEEPING = {
    *("system", "summary", "progress", "agent-name", "agent-color", "agent-setting", "last-prompt", "mode", "tag"),
    *("api-request", "api-request-shape", "api-request-blob", "api-request-route", "permission-mode", "atis-latch"),
    *("cost-state", "queue-operation", "file-history-snapshot", "file-history-delta", "tools-used", "call-started"),
    *("declined-call", "pr-link", "worktree-state", "relocated"),
}
_NOT_TYPED = ("<task-notification>", "[Request interrupted by user")
_ECHOES = ("<local-command-", "<system-reminder>")


def folders() -> list[Path]:
    return [Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser().absolute() / "projects"]


def main_file(path: Path) -> Path:
    subagents = next((folder for folder in path.parents[:3] if folder.name == "subagents"), None)
    return Path(f"{subagents.parent}.jsonl") if subagents else path


def header(path: Path, rows: Iterable[Row]) -> Header | None:
    opened_at = 0.0
    for row in rows:
        opened_at = opened_at or time_of(row, 0)
        if isinstance(row.get("cwd"), str):
            parent = row["forkedFrom"].get("sessionId") if isinstance(row.get("forkedFrom"), dict) else None
            return Header(
                session=path.stem if _UUID.fullmatch(path.stem) else str(row.get("sessionId") or path.stem),
                cwd=row["cwd"],
                opened_at=opened_at + (0.001 if parent else 0),
                subagent=str(row["agentId"]) if row.get("agentId") else None,
                parent=str(parent) if parent else None,
                headless=row.get("entrypoint") == "sdk-cli",
            )
    return None


def read(path: Path, row: Row, memory: Row) -> Iterator[Item]:
    kind = row["type"]
    if kind == "assistant":
        yield from _assistant(row)
    elif kind == "user":
        yield from _user(path, row)
    elif kind == "attachment":
        yield from _attachment(row, memory)
    elif kind in _TITLES:
        # A name that the user gave outranks the model's.
        memory["named"] = kind == "custom-title" or memory.get("named", False)
        if kind == "custom-title" or not memory["named"]:
            yield Title(row[_TITLES[kind]])
    elif kind not in _BOOKKEEPING:
        yield Unknown(kind)


def _assistant(row: Row) -> Iterator[Item]:
    message = row["message"]
    if usage := message.get("usage"):
        yield _response(message.get("id") or row["uuid"], message.get("model"), usage)
    blocks = message["content"]
    for number, block in enumerate([{"type": "text", "text": blocks}] if isinstance(blocks, str) else blocks):
        if block["type"] == "tool_use":
            yield tool_call(row, block)
        elif block["type"] == "text" and block["text"].strip():
            key = f"{row['uuid']}/{number}"
            if row.get("isApiErrorMessage"):
                yield TranscriptStep(key, "note", block["text"])
            else:
                yield TranscriptStep(key, "reply", block["text"], final=message.get("stop_reason") == "end_turn")


def _response(key: str, model: str | None, usage: Row) -> Response:
    count = usage.get
    cached, written = count("cache_read_input_tokens") or 0, count("cache_creation_input_tokens") or 0
    return Response(key, model or "unknown", (count("input_tokens") or 0, count("output_tokens") or 0, cached, written))


def _user(path: Path, row: Row) -> Iterator[Item]:
    content = row["message"]["content"]
    if isinstance(content, list):
        for block in content:
            if block["type"] == "tool_result":
                yield tool_result(row, block, lambda: main_file(path).with_suffix("") / "tool-results")
    text = text_of(content)
    if not text.strip() or text.startswith(_ECHOES):
        return
    key = row["uuid"]
    if row.get("isMeta"):
        if text.startswith("Stop hook feedback:"):
            yield TranscriptStep(key, "note", text)
    elif text.startswith("<bash-input>"):
        yield TranscriptStep(key, "command", _tagged(text, "bash-input"), tool="!", outcome="running")
    elif text.startswith("<bash-stdout>"):
        yield Result(row["parentUuid"], "ok", _tagged(text, "bash-stdout") + _tagged(text, "bash-stderr"))
    elif text.startswith(("<command-name>", "<command-message>")):
        # Commands that reach the model, such as skills, put their message first.
        typed = f"{_tagged(text, 'command-name')} {_tagged(text, 'command-args')}".strip()
        yield TranscriptStep(key, "prompt" if text.startswith("<command-message>") else "note", typed)
    else:
        yield TranscriptStep(
            key, "note" if row.get("isCompactSummary") or text.startswith(_NOT_TYPED) else "prompt", text
        )


def _attachment(row: Row, memory: Row) -> Iterator[Item]:
    attachment = row["attachment"]
    kind = attachment.get("type")
    if kind == "queued_command":  # typed while a turn ran
        text = text_of(attachment["prompt"])
        yield TranscriptStep(row["uuid"], "note" if text.startswith(_NOT_TYPED) else "prompt", text)
    elif kind == "model_call" and "sent" in attachment:
        memory["model"] = attachment["sent"].get("model")
    elif kind == "model_call" and (usage := attachment.get("came", {}).get("usage")):
        yield _response(attachment["came"].get("requestId") or row["uuid"], memory.get("model"), usage)


def _tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


# A `.record` file holds the model calls that have no reply in the conversation, such as compaction.
HISTORY = JsonLinesHistory("claude", folders, (".jsonl", ".jsonl.record"), header, read, main_file)
