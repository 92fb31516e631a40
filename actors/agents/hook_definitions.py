"""Hook definitions in the `hooks.json` format, which several agents read.

An agent may ask every user for a new review when a definition changes, so keep these texts as they are.
"""

from collections.abc import Mapping
from typing import Any

from talkak.actors.agents.gate import gate_command, gate_timeout
from talkak.actors.agents.hook_events import EventKind
from talkak.proto.host.paths import Home

Definitions = dict[str, list[dict[str, Any]]]  # event -> groups of hooks

HOLD_MESSAGE = "Talkak may hold this for your approval: see the inbox (talkak inbox), or press Esc"


def recording_hook(event: str, **options: object) -> dict[str, Any]:
    """The command is valid in sh and fish, and names no path."""
    command = f'"$TALKAK_HOOK" {event} || cat >/dev/null'  # with the script gone, no broken pipe either
    return {"hooks": [{"type": "command", "command": command, **options}]}


def waiting_hooks(
    home: Home, agent: str, events: Mapping[str, EventKind], matchers: Mapping[str, str], holding_event: str
) -> Definitions:
    """While the hook of `holding_event` runs, the agent shows `HOLD_MESSAGE`."""

    def group(event: str, kind: EventKind) -> dict[str, Any]:
        handler = {"type": "command", "command": gate_command(home, agent, event), "timeout": gate_timeout(kind)}
        if event == holding_event:
            handler["statusMessage"] = HOLD_MESSAGE
        return ({"matcher": matchers[event]} if event in matchers else {}) | {"hooks": [handler]}

    return {event: [group(event, kind)] for event, kind in events.items()}


def joined(*parts: Definitions) -> Definitions:
    events = dict.fromkeys(event for part in parts for event in part)
    return {event: [group for part in parts for group in part.get(event, [])] for event in events}
