"""The events in a rollout that Codex may still be writing: for a pane's state, the gauges, and what hooks leave out."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from talkak.actors.agents import json_lines
from talkak.actors.agents.json_lines import Row
from talkak.actors.agents.signals import text_of

# What holds now is at a rollout's end, so a long past need not be read.
_RECENT_BYTES = 2**20


class Event(NamedTuple):
    at: float
    kind: str
    payload: Row


def events_after(rollout: Path, offset: int) -> tuple[list[Event], int]:
    """Returns the events from `offset` on, and the offset for the next call. Offset 0 gives the recent events."""
    rows, end = json_lines.rows_after(rollout, offset, holding=b'"event_msg"', recent_bytes=_RECENT_BYTES)
    return list(_events(row for row in rows if row.get("type") == "event_msg")), end


def recent_events(rollout: Path, kind: str) -> Iterator[Event]:
    """Yields the recent events of one kind, newest first."""
    rows = json_lines.rows_from_end(rollout, holding=f'"{kind}"'.encode(), most_bytes=_RECENT_BYTES)
    return (event for event in _events(rows) if event.kind == kind)


def find_item(rollout: Path, item_id: str) -> Row | None:
    """Returns the completed item of a tool call."""
    events = _events(json_lines.rows_from_end(rollout, holding=f'"id":"{item_id}"'.encode(errors="replace")))
    return next((item for event in events if isinstance(item := event.payload.get("item"), dict)), None)


def proposed_plan(rollout: str | None, turn: str | None) -> str:
    """Returns the plan that the turn ended in, or "". No hook carries it."""
    for event in recent_events(Path(rollout or ""), "item_completed"):
        if text_of(item := event.payload.get("item"), "type") == "Plan":
            return text_of(item, "text") if event.payload.get("turn_id") == turn else ""
    return ""


def _events(rows: Iterable[Row]) -> Iterator[Event]:
    for row in rows:
        if kind := text_of(row.get("payload"), "type"):
            yield Event(json_lines.time_of(row, 0), kind, row["payload"])
