"""The one place that builds the environment of a program that Talkak starts."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from talkak.proto.host.agent_folders import agent_data

_DROPPED_PREFIXES = ("npm_config_", "SUPERVISOR_", "TALKAK_SUPERVISED_")
_DROPPED = {
    # The terminal or pane that Talkak was started from.
    *("TMUX", "TMUX_PANE", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES", "TALKAK_PANE_ID"),
    *("TALKAK_PROJECT_ID", "TALKAK_AGENT", "TALKAK_LAUNCH", "TALKAK_HOOK", "TALKAK_SPOOL", "TALKAK_DIRECTIVE"),
    *("TALKAK_TRIED", "TALKAK_SHIMS", "TALKAK_FOLDER", "TALKAK_ADDED_FOLDERS", "TALKAK_PORT"),
    *("TALKAK_SHELL", "TALKAK_COMMAND"),
    "AI_AGENT",  # several agents set it for their commands
    *("UV", "UV_RUN_RECURSION_DEPTH"),
}
_SYSTEM_FOLDERS = ("/usr/local/bin", "/usr/bin", "/bin")
# A desktop launcher on macOS starts programs without Homebrew on PATH.
_PLATFORM_FOLDERS = ("/opt/homebrew/bin",) if sys.platform == "darwin" else ()


def child_environment(extra: Mapping[str, str] | None = None, source: Mapping[str, str] = os.environ) -> dict[str, str]:
    # With the variables of an agent that started Talkak, each agent in a pane would take itself for that one's child.
    agents = agent_data().values()
    dropped = _DROPPED.union(*(agent.markers + agent.session_variables for agent in agents))
    prefixes = (*_DROPPED_PREFIXES, *(prefix for agent in agents for prefix in agent.session_prefixes))
    env = {k: v for k, v in source.items() if k not in dropped and not k.startswith(prefixes)}
    folders = [*env.get("PATH", "").split(os.pathsep), *_PLATFORM_FOLDERS, *_SYSTEM_FOLDERS]
    folders = [folder for folder in folders if folder != source.get("TALKAK_SHIMS")]
    if sys.prefix != sys.base_prefix:
        folders = [folder for folder in folders if Path(folder) != Path(sys.prefix, "bin")]
        if env.get("VIRTUAL_ENV") == sys.prefix:
            del env["VIRTUAL_ENV"]
            env.pop("VIRTUAL_ENV_PROMPT", None)
    env["PATH"] = os.pathsep.join(dict.fromkeys(filter(None, folders)))
    env["TERM"] = "xterm-256color"
    return env | dict(extra or {})
