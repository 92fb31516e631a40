"""How an agent runs the gate program, which the gatekeeper installs: `PROGRAM AGENT EVENT`, with JSON as its input."""

import shlex
from pathlib import Path

from talkak.actors.agents.hook_events import EventKind
from talkak.proto.host.paths import Home

# An agent runs the tool when a hook times out, so the program gives up by itself well before this.
WAITING_TIMEOUT_SECONDS = 7 * 86400
QUICK_TIMEOUT_SECONDS = 10


def gate_program(home: Home) -> Path:
    return home.store("gatekeeper") / "hook"


def gate_command(home: Home, agent: str, event: str) -> str:
    """Valid in sh, bash, zsh and fish, and silent once the program is gone. `cat` avoids a broken pipe."""
    program = shlex.quote(str(gate_program(home)))
    return f"test -x {program} && exec {program} {agent} {event} || cat >/dev/null"


def gate_timeout(kind: EventKind) -> int:
    return WAITING_TIMEOUT_SECONDS if kind in ("before_tool", "permission") else QUICK_TIMEOUT_SECONDS
