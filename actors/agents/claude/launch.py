"""Claude Code's command line, and what Talkak adds to it.

Hooks come in plugins, as `--plugin-dir` adds up where a second `--settings` would replace the user's. Where a
policy forbids that flag, they are merged into `--settings`.
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from talkak.actors.agents.claude import endpoint
from talkak.actors.agents.claude.gauges import REPORT_FOLDER
from talkak.actors.agents.claude.hiding import HOOK_COMMAND
from talkak.actors.agents.claude.hooks import EVENTS, SHELL_TOOLS, SKILL_EVENT
from talkak.actors.agents.claude.policy import read_policy
from talkak.actors.agents.claude.status_line import with_recorder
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

_RECORDED_EVENTS = """UserPromptSubmit PreToolUse PermissionRequest PostToolUse PostToolUseFailure PostToolBatch
    Stop StopFailure SubagentStart SubagentStop PreCompact PostCompact SessionEnd"""
_SUBCOMMANDS = """accept-program agents auth auto-mode doctor gateway import install mcp plugin plugins purge rc
    remote-control setup-token ultrareview update upgrade"""
# After a flag, these are a prompt.
_LEADING_SUBCOMMANDS = "attach daemon kill logs respawn rm stop"
_SWITCHES = """--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --background --bare --bg
    --brief --chrome -c --continue --dangerously-skip-permissions --desktop --disable-slash-commands
    --exclude-dynamic-system-prompt-sections --fork-session --forward-subagent-text -h --help --ide --init --init-only
    --include-hook-events --include-partial-messages --maintenance --mcp-debug --no-chrome --no-session-persistence -p
    --print --replay-user-messages --restricted --safe-mode --strict-mcp-config --tmux --verbose -v --version"""
_LISTS = """--add-dir --allowedTools --allowed-tools --betas --channels --disallowedTools --disallowed-tools --file
    --mcp-config --tools"""
_OPTIONAL = "--cloud -d --debug --from-pr --prompt-suggestions --remote-control -r --resume --teleport -w --worktree"
# These run elsewhere than in this pane, or start nothing.
_NO_CONVERSATION = "-h --help -v --version --bg --background --cloud --environment --desktop"
# These choose or make a conversation or its folder, which must not happen again.
_ONCE = """-- -c --continue -r --resume --fork-session --session-id --from-pr --teleport -w --worktree --tmux --file
    --init -n --name"""
_ENDPOINT_FLAGS = ("--settings", "--setting-sources", "--restricted", "--model")
_NO_HOOKS = "Your organisation's settings allow none of Talkak's hooks, so there are no approvals, receipts or undo."
_NO_MCP = "Your organisation's settings rule out Talkak's MCP server, so the agent cannot ask the record or the graph."
_APPEND, _APPEND_FILE = "--append-system-prompt", "--append-system-prompt-file"


def read_invocation(arguments: list[str]) -> Invocation | None:
    words = _words(arguments)
    given = {word.flag for word in words}
    first = next((word.values[0] for word in words if not word.flag), "")
    printing = bool(given & {"-p", "--print"})
    subcommand = first in _SUBCOMMANDS.split() or (first in _LEADING_SUBCOMMANDS.split() and arguments[0] == first)
    if (subcommand and not printing) or given.intersection(_NO_CONVERSATION.split()):
        return None
    silencer = min(given & {"--bare", "--safe-mode"}, default="")
    return Invocation(
        headless=printing,
        flags=[typed for word in words if word.flag and word.flag not in _ONCE.split() for typed in word.typed],
        endpoint_flags=[typed for word in words if word.flag in _ENDPOINT_FLAGS for typed in word.typed],
        silenced=f"{silencer} turns hooks off. Start claude without it."
        if silencer
        else ""
        if read_policy().hooks
        else _NO_HOOKS,
    )


def gate_hooks(home: Home) -> Definitions:
    return waiting_hooks(home, "claude", EVENTS, {"PreToolUse": "|".join(SHELL_TOOLS)}, holding_event=SKILL_EVENT)


def files(home: Home) -> dict[str, object]:
    gates = gate_hooks(home)
    hiding: Definitions = {"MessageDisplay": [{"hooks": [{"type": "command", "command": HOOK_COMMAND}]}]}
    recording: Definitions = {event: [recording_hook(event)] for event in _RECORDED_EVENTS.split()}
    # A headless run would print this hook's start and end in its stream.
    starting: Definitions = {"SessionStart": [recording_hook("SessionStart")]}
    asking = {event: gates[event] for event in gates if EVENTS[event] != "before_tool"}
    plugins: dict[str, Definitions] = {
        "talkak": joined(recording, {"PreToolUse": gates["PreToolUse"]}),
        # The newer events are apart, as a version that does not know one drops every hook of its plugin.
        "talkak-interrupt": {"Interrupt": [recording_hook("Interrupt")], SKILL_EVENT: gates[SKILL_EVENT]},
        "talkak-interactive": joined(starting, asking, hiding),
    }
    server = {"command": str(installed(home) / "bin/talkak"), "args": ["mcp"]}
    made: dict[str, object] = {"claude/mcp.json": {"mcpServers": {MCP_SERVER: server}}}
    for name, hooks in plugins.items():
        made[f"claude/{name}/.claude-plugin/plugin.json"] = {"name": name}
        made[f"claude/{name}/hooks/hooks.json"] = {"hooks": hooks}
    return made


def arguments(call: LaunchCall) -> list[str]:
    folder, policy, reports = installed(call.home) / "claude", read_policy(), str(call.home.runtime / REPORT_FOLDER)
    plugins = [folder / name for name in ("talkak", "talkak-interrupt", "talkak-interactive")[: 2 + call.interactive]]
    # With `=`, so that a flag of many values does not swallow the user's prompt.
    ours = [f"--plugin-dir={plugin}" for plugin in plugins if policy.plugins]
    in_settings = (
        () if policy.plugins else (json.loads((p / "hooks/hooks.json").read_bytes())["hooks"] for p in plugins)
    )
    hooks = joined(*in_settings)
    if not call.interactive:
        return [
            *ours,
            *(with_recorder(call.arguments, reports, f"{call.pane}-headless", hooks) if hooks else call.arguments),
        ]
    if policy.mcp and "--strict-mcp-config" not in call.arguments:
        ours += [f"--mcp-config={folder / 'mcp.json'}", f"--allowedTools=mcp__{MCP_SERVER}"]
    theirs = _with_directive(call, call.directive) if call.directive else call.arguments
    return [*ours, *with_recorder(theirs, reports, call.pane, hooks)]


def restrictions() -> list[str]:
    policy = read_policy()
    return [text for allowed, text in ((policy.hooks, _NO_HOOKS), (policy.mcp, _NO_MCP)) if not allowed]


def variables(call: LaunchCall) -> dict[str, str]:
    """The agent view moves a conversation out of its pane, to a shared daemon that has the first pane's environment."""
    name = "CLAUDE_CODE_DISABLE_AGENT_VIEW"
    return {name: "1"} if call.interactive and name not in os.environ else {}


def resume_arguments(session: str, flags: list[str]) -> list[str]:
    return ["--resume", session, *flags]


def endpoint_choices(env: Mapping[str, str], arguments: list[str], cwd: Path) -> Choices:
    return endpoint.choices(env, arguments, cwd)


def added_folders(env: Mapping[str, str], arguments: list[str], cwd: Path) -> list[str]:
    folders = [value for word in _words(arguments) if word.flag == "--add-dir" for value in word.values]
    for layer in endpoint.layers(env, arguments, cwd):
        listed = layer.get("permissions", {}).get("additionalDirectories")
        folders += listed if isinstance(listed, list) else []
    return folders


def home_of(transcript: Path) -> str:
    home = next((folder.parent for folder in transcript.parents[1:] if folder.name == "projects"), None)
    return "" if home in (None, Path.home() / ".claude") else str(home)


def _with_directive(call: LaunchCall, directive: Path) -> list[str]:
    """The last of each of these flags wins, so the user's text and the directive go in one file."""
    words = _words(call.arguments)
    given = {word.flag: word.values for word in words if word.flag in (_APPEND, _APPEND_FILE)}
    if given:
        try:
            texts = [Path(value).read_text() if flag == _APPEND_FILE else value for flag, (value,) in given.items()]
        except (OSError, ValueError):
            return call.arguments  # for Claude Code to report
        text = "\n\n".join([*texts, directive.read_text()])
        directive = call.home.runtime / f"prompt-{call.pane}.md"
        directive.write_text(text)
    return [f"{_APPEND_FILE}={directive}", *(typed for word in words if word.flag not in given for typed in word.typed)]


def _words(arguments: list[str]) -> list[Word]:
    return list(split_words(arguments, _SWITCHES.split(), _LISTS.split(), _OPTIONAL.split()))
