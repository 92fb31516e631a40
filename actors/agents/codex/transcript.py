"""Codex's rollouts. Completed items tell what happened, the same in code mode and with direct tool calls."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from talkak.actors.agents.codex import legacy_rows
from talkak.actors.agents.codex.tool_results import command, edits, outcome_of, response
from talkak.actors.agents.json_lines import Row, time_of
from talkak.actors.agents.json_lines_history import JsonLinesHistory
from talkak.actors.agents.transcript import (
    Header,
    Item,
    Result,
    TranscriptStep,
    Unknown,
    spelled_out,
    text_of,
)

_THREAD_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_KNOWN_ROWS = {
    *("event_msg", "response_item", "turn_context", "world_state", "compacted"),
    "inter_agent_communication_metadata",
}
_UNKEPT_ITEMS = {"Reasoning", "SubAgentActivity", "EnteredReviewMode", "ExitedReviewMode"}
_UNKEPT_FIELDS = {"type", "kind", "id", "status", "result"}  # the result of a generation is the image itself


def folders() -> list[Path]:
    home = Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser().absolute()
    return [home / "sessions", home / "archived_sessions"]


def header(path: Path, rows: Iterable[Row]) -> Header | None:
    for row in rows:
        meta = row.get("payload")
        if isinstance(meta, dict) and isinstance(meta.get("cwd"), str):
            # If the first row is lost, the next turn's context and the file's name stand in for it.
            named = _THREAD_ID.search(path.name)
            thread = str(meta.get("id") or (named[0] if named else path.stem))
            session = str(meta.get("session_id") or thread)
            parent = meta.get("forked_from_id") if session == thread else None
            return Header(
                session=session,
                cwd=meta["cwd"],
                opened_at=time_of(row, 0),
                subagent=None if session == thread else str(meta.get("agent_nickname") or thread),
                parent=str(parent) if parent else None,
                headless=meta.get("source") == "exec",
            )
    return None


def read(path: Path, row: Row, memory: Row) -> Iterator[Item]:
    kind, payload = row["type"], row.get("payload", {})
    if kind == "session_meta":
        # A subagent's file repeats its parent's history, with a second row of this kind.
        memory.setdefault("start", payload.get("subagent_history_start_ordinal") or 0)
        memory.setdefault("legacy", payload.get("history_mode") != "paginated")
        memory["family"] = payload.get("forked_from_id") or payload.get("id")
    elif row.get("ordinal", 0) < memory.get("start", 0):
        return
    elif kind == "token_usage_record":
        memory["itemized"] = True
        yield response(payload["response_id"], payload.get("model"), payload["usage"])
    elif kind not in _KNOWN_ROWS:
        yield Unknown(kind)
    elif payload.get("type") == "item_completed":
        memory["legacy"] = memory.get("legacy", False) and payload["item"]["type"] != "UserMessage"
        yield from _item(payload)
    elif payload.get("type") == "turn_aborted":
        yield TranscriptStep(f"{payload.get('turn_id') or row['timestamp']}/aborted", "note", "Interrupted.")
    elif payload.get("type") == "task_complete" and payload.get("error"):
        yield TranscriptStep(f"{payload['turn_id']}/error", "note", payload["error"]["message"])
    elif memory.get("legacy"):
        yield from legacy_rows.read(kind, payload, memory)


def _item(payload: Row) -> Iterator[Item]:
    item = payload["item"]
    # Older versions number items within their turn.
    kind, key = item["type"], f"{payload.get('turn_id')}/{item['id']}"
    seconds = (payload.get("completed_at_ms", 0) - (payload.get("started_at_ms") or 2**62)) / 1000
    if kind == "UserMessage":
        yield TranscriptStep(key, "prompt", text_of(item["content"]))
    elif kind == "AgentMessage":
        yield TranscriptStep(key, "reply", text_of(item["content"]), final=item.get("phase") != "commentary")
    elif kind == "Plan":
        yield TranscriptStep(key, "reply", item["text"], waits=True)
    elif kind == "CommandExecution":
        step, result = command(key, item)
        step.seconds = seconds
        yield from (step, result)
    elif kind == "FileChange":
        yield from edits(key, item["changes"], outcome_of(item))
    elif kind == "McpToolCall":
        tool = f"mcp__{item['server']}__{item['tool']}"
        yield TranscriptStep(
            key, "tool", spelled_out(item.get("arguments")), tool=tool, outcome="running", seconds=seconds
        )
        yield Result(key, outcome_of(item), text_of((item.get("result") or {}).get("content")))
    elif kind == "DynamicToolCall":
        yield TranscriptStep(key, "tool", spelled_out(item.get("arguments")), tool=item["tool"], outcome="running")
        yield Result(key, outcome_of(item), text_of(item.get("content_items")) or item.get("error") or "")
    elif kind in ("Extension", "ImageGeneration"):
        told = {name: value for name, value in item.items() if name not in _UNKEPT_FIELDS}
        yield TranscriptStep(key, "tool", spelled_out(told), tool=item.get("kind", kind), outcome=outcome_of(item))
    elif kind == "CollabAgentToolCall":
        yield TranscriptStep(key, "tool", item.get("prompt") or "", tool=item["tool"], outcome=outcome_of(item))
    elif kind in ("WebSearch", "ImageView"):
        yield TranscriptStep(key, "read", item.get("query", ""), item.get("path", ""), kind, "ok")
    elif kind == "ContextCompaction":
        yield TranscriptStep(key, "note", "Conversation compacted.")
    elif kind == "HookPrompt":
        yield TranscriptStep(key, "note", text_of(item.get("fragments")))
    elif kind not in _UNKEPT_ITEMS:
        yield Unknown(kind)


HISTORY = JsonLinesHistory("codex", folders, (".jsonl", ".jsonl.zst"), header, read)
