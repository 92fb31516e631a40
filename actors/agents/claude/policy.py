"""What an organisation's managed settings forbid. Claude Code exits if it is given a flag that they rule out."""

import contextlib
import json
import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

FOLDER = Path("/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code")


class Policy(NamedTuple):
    plugins: bool
    mcp: bool
    hooks: bool


def read_policy() -> Policy:
    fetched = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude", "remote-settings.json")
    settings: dict[str, Any] = {}
    for file in (FOLDER / "managed-settings.json", *sorted(FOLDER.glob("managed-settings.d/*.json")), fetched):
        with contextlib.suppress(OSError, ValueError, TypeError):
            settings |= json.loads(file.read_bytes())
    flags = not settings.get("disableSideloadFlags")
    hooks = not (settings.get("allowManagedHooksOnly") or settings.get("disableAllHooks"))
    return Policy(flags, flags and not os.access(FOLDER / "managed-mcp.json", os.F_OK), hooks)
