"""Codex's command line, and what Talkak adds to it.

Hooks come by `-c`, which adds to the user's own. Codex runs one only after the user has reviewed it, and knows it by
its event, its place in the list and its exact definition: change none of these, or every user is asked again.
"""

import json
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from talkak.actors.agents.codex import endpoint
from talkak.actors.agents.codex.hooks import EVENTS
from talkak.actors.agents.codex.settings import read_settings
from talkak.actors.agents.hook_definitions import Definitions, joined, recording_hook, waiting_hooks
from talkak.actors.agents.launching import (
    MCP_SERVER,
    Choices,
    Invocation,
    LaunchCall,
    Word,
    installed,
    split_words,
)
from talkak.proto.host.paths import Home

_RECORDED_EVENTS = """SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse Stop Interrupt
    SubagentStart SubagentStop PreCompact PostCompact SessionEnd"""
_HEADLESS = ("exec", "e", "review")
_SUBCOMMANDS = """a agents app-server apply archive cloud completion debug delete doctor exec-server execpolicy
    features help login logout mcp migrate-nfs-db migrate-rollouts plugin queue remote-control sandbox
    unarchive update"""
_SUBCOMMANDS += " app" if sys.platform == "darwin" else ""  # elsewhere it is a prompt
_SWITCHES = """--all --approve-for-me --cloud --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust
    --full-auto -h --help --include-non-interactive --last --no-alt-screen --no-daemon --oss --search --strict-config -V
    --version --worktree --yolo"""
_NO_CONVERSATION = "-h --help -V --version --remote --cloud"
_ONCE = "-- --all --last --include-non-interactive -i --image --worktree -C --cd"
_ENDPOINT_FLAGS = ("-c", "--config", "-p", "--profile", "--oss", "--local-provider", "-m", "--model")
# Codex gives an MCP server only the variables that are named.
_SERVER_VARIABLES = ["TALKAK_PANE_ID", "TALKAK_PROJECT_ID", "TALKAK_AGENT", "TALKAK_HOME"]
_SERVER_VARIABLES += ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"]


def read_invocation(arguments: list[str]) -> Invocation | None:
    words = _words(arguments)
    command, target, *_ = [*(word.values[0] for word in words if not word.flag), "", ""]
    if command in _SUBCOMMANDS.split() or {word.flag for word in words}.intersection(_NO_CONVERSATION.split()):
        return None
    silenced = any(word.flag == "--disable" and word.values == ["hooks"] for word in words)
    return Invocation(
        headless=command in _HEADLESS,
        flags=[typed for word in words if word.flag and word.flag not in _ONCE.split() for typed in word.typed],
        endpoint_flags=[typed for word in words if word.flag in _ENDPOINT_FLAGS for typed in word.typed],
        session=target if command == "resume" and re.fullmatch(r"[0-9a-f-]{36}", target) else None,
        silenced="`--disable hooks` turns hooks off. Start codex without it." if silenced else "",
    )


def gate_hooks(home: Home) -> Definitions:
    matchers = {"PreToolUse": "^(Bash|request_user_input.*)$"}
    return waiting_hooks(home, "codex", EVENTS, matchers, holding_event="PreToolUse")


def files(home: Home) -> dict[str, object]:
    gates = gate_hooks(home)
    recording: Definitions = {event: [recording_hook(event)] for event in _RECORDED_EVENTS.split()}
    # Codex shows a waiting hook's message only if every hook of the event has the same one.
    for event, groups in gates.items():
        if message := groups[0]["hooks"][0].get("statusMessage"):
            recording[event] = [recording_hook(event, statusMessage=message)]
    headless = joined(recording, {"PreToolUse": gates["PreToolUse"]})
    return {"codex/headless.json": headless, "codex/interactive.json": joined(recording, gates)}


def arguments(call: LaunchCall) -> list[str]:
    words = _words(call.arguments)
    ours = hook_arguments(call.home, interactive=call.interactive, theirs=words)
    # Codex runs commands with the PATH that the shell's start-up files make, where an agent that it starts would
    # pass the shim by, and with it the gate.
    theirs = read_settings(os.environ, words, Path.cwd()).get("shell_environment_policy", {}).get("set", {})
    if "PATH" not in theirs and (path := os.environ.get("PATH", os.defpath)).isprintable():
        ours += ["-c", f"shell_environment_policy.set.PATH={_toml(path)}"]
    if call.interactive:
        server = {
            "command": str(installed(call.home) / "bin/talkak"),
            "args": ["mcp"],
            "env_vars": _SERVER_VARIABLES,
            "default_tools_approval_mode": "approve",
        }
        ours += ["-c", f"mcp_servers.{MCP_SERVER}={_toml(server)}"]
        # The shared daemon would run every pane's hooks with the environment of the first pane.
        ours += [] if any(word.flag == "--no-daemon" for word in words) else ["--no-daemon"]
    return [*ours, *(typed for word in words if not _hook_event(word) for typed in word.typed)]


def hook_arguments(home: Home, *, interactive: bool, theirs: list[Word]) -> list[str]:
    """A second `-c` for an event would replace ours, so the user's own groups follow ours in one list."""
    hooks = json.loads((installed(home) / f"codex/{'interactive' if interactive else 'headless'}.json").read_bytes())
    if own := {event: word.values[0].partition("=")[2] for word in theirs if (event := _hook_event(word))}:
        import tomllib

        hooks = joined(hooks, {event: tomllib.loads(f"groups = {text}")["groups"] for event, text in own.items()})
    return [word for event, groups in hooks.items() for word in ("-c", f"hooks.{event}={_toml(groups)}")]


def restrictions() -> list[str]:
    return []


def variables(call: LaunchCall) -> dict[str, str]:
    return {}


def resume_arguments(session: str, flags: list[str]) -> list[str]:
    return ["resume", session, *flags]


def endpoint_choices(env: Mapping[str, str], arguments: list[str], cwd: Path) -> Choices:
    return endpoint.choices(env, _words(arguments), cwd)


def added_folders(env: Mapping[str, str], arguments: list[str], cwd: Path) -> list[str]:
    return [value for word in _words(arguments) if word.flag == "--add-dir" for value in word.values]


def home_of(transcript: Path) -> str:
    home = next((one.parent for one in transcript.parents if one.name in ("sessions", "archived_sessions")), None)
    return "" if home in (None, Path.home() / ".codex") else str(home)


def _hook_event(word: Word) -> str:
    found = word.flag in ("-c", "--config") and re.match(r"hooks\.([A-Z]\w+)\s*=", "".join(word.values))
    return found[1] if found else ""


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def _words(arguments: list[str]) -> list[Word]:
    return list(split_words(arguments, _SWITCHES.split(), ("-i", "--image")))
