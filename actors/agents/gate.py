"""The hooks that an agent waits for. The gatekeeper installs the program that they run."""

import importlib
import shlex
from pathlib import Path
from typing import Any

from talkak.proto.host.paths import Home

# An agent runs the tool when a hook times out, so the program gives up by itself well before this.
WAITING_TIMEOUT_SECONDS = 7 * 86400
QUICK_TIMEOUT_SECONDS = 10


def gate_program(home: Home) -> Path:
    return home.store("gatekeeper") / "hook"


def gate_hooks(home: Home, agent: str) -> dict[str, list[dict[str, Any]]]:
    """Event -> groups, as in `hooks.json`. Any change to Codex's makes every user review them again."""
    vendor = importlib.import_module(f"talkak.actors.agents.{agent}.hook_replies")
    program = shlex.quote(str(gate_program(home)))

    def group(event: str, timeout: int) -> dict[str, Any]:
        # Valid in sh, bash, zsh and fish, and silent once the program is gone. `cat` avoids a broken pipe.
        command = f"test -x {program} && exec {program} {agent} {event} || cat >/dev/null"
        handler = {"type": "command", "command": command, "timeout": timeout}
        if event in vendor.STATUS_MESSAGES:
            handler["statusMessage"] = vendor.STATUS_MESSAGES[event]
        return ({"matcher": vendor.MATCHERS[event]} if event in vendor.MATCHERS else {}) | {"hooks": [handler]}

    return {
        **{event: [group(event, WAITING_TIMEOUT_SECONDS)] for event in vendor.COMMAND_EVENTS},
        "PermissionRequest": [group("PermissionRequest", WAITING_TIMEOUT_SECONDS)],
        "Stop": [group("Stop", QUICK_TIMEOUT_SECONDS)],
        "SessionStart": [group("SessionStart", QUICK_TIMEOUT_SECONDS)],
    }
