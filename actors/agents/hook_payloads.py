"""Reads hook payloads of the shape that has `hook_event_name`, `session_id` and `tool_input`.

A vendor whose hooks have this shape may use these functions. Code outside the vendors' folders does not.
"""

from typing import Any

from talkak.actors.agents.signals import Json, Kind, Signal, text_of


def hook_signal(event: Json, at: float, kind: Kind, **fields: Any) -> Signal:
    """Returns a signal with the fields that every such payload has. `fields` add to them or replace them."""
    subagent = text_of(event, "agent_id") or None
    common: Json = {
        "session": text_of(event, "session_id") or None,
        "transcript": None if subagent else text_of(event, "transcript_path") or None,
        "cwd": text_of(event, "cwd"),
        "subagent": subagent,
        "tool": text_of(event, "tool_name"),
        "tool_id": text_of(event, "tool_use_id"),
    }
    return Signal(kind, at, f"hook {event['hook_event_name']}", hooked=True, **(common | fields))


def subject(tool_input: object) -> str:
    """Returns what a tool is called on: its command, file, question or the like."""
    questions = tool_input.get("questions") if isinstance(tool_input, dict) else None
    if isinstance(questions, list) and questions:
        return text_of(questions[0], "question", "title")
    return text_of(tool_input, "command", "file_path", "notebook_path", "pattern", "url", "query", "description")
