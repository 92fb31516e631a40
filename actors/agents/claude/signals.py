"""Claude Code's hooks and screen as signals."""

import re
from pathlib import Path

from talkak.actors.agents.claude.hooks import SHELL_TOOLS
from talkak.actors.agents.claude.session_file import SessionFile
from talkak.actors.agents.claude.tool_results import EDIT_TOOLS, background_result, command_result, failure
from talkak.actors.agents.hook_payloads import hook_signal, subject
from talkak.actors.agents.screen import Look, heading, holds_draft, is_rule, read_lines
from talkak.actors.agents.signals import Json, Kind, Signal, Start, text_of
from talkak.actors.agents.transcript import Result

TELLS_DIALOGS = True
NO_HOOKS = "Its hooks are silent. Remove `disableAllHooks` from its settings, and start claude again."

_PLAIN_EVENTS: dict[str, Kind] = {
    "PostToolBatch": "tools_ended",
    "SubagentStop": "subagent_ended",
    "PreCompact": "compacting",
    "Interrupt": "interrupted",
}
_PLACEHOLDER = r'Try ".*|Press up to edit queued messages'
_DIALOGS = {"trust": "trust this folder?", "API key": "use this API key?", "login": "log in", "Resume": "resume"}


def read_hook(event: Json, at: float) -> list[Signal]:
    def signal(kind: Kind, **fields: object) -> list[Signal]:
        return [hook_signal(event, at, kind, **fields)]

    match name := event["hook_event_name"]:
        case "SessionStart":
            return signal("session", resumed=event.get("source") not in ("startup", "clear"))
        case "UserPromptSubmit" if (prompt := text_of(event, "prompt")).startswith("<task-notification>"):
            result = background_result(prompt)
            ended = signal("tool_ended", tool="Bash", **_command_fields(result)) if result else []
            return ended + signal("prompt", by_user=False)
        case "UserPromptSubmit":
            return signal("prompt", text=text_of(event, "prompt"))
        case "PreToolUse" | "PermissionRequest":
            return signal("tool_started" if name == "PreToolUse" else "asked", text=subject(event.get("tool_input")))
        case "PostToolUse" | "PostToolUseFailure":
            return signal("tool_ended", text=subject(event.get("tool_input")), **_result_fields(event))
        case "Stop":
            # A command in the background may be a server that never ends, so it does not count as work.
            tasks = event.get("background_tasks") or ()
            running = tuple(text_of(task, "id") for task in tasks if text_of(task, "type") == "subagent")
            reply = text_of(event, "last_assistant_message")
            return signal("stop", text=reply, subagents=running, background=len(tasks) - len(running))
        case "StopFailure":
            limited = event.get("error") in ("rate_limit", "billing_error")
            return signal("limited" if limited else "failed", text=text_of(event, "last_assistant_message", "error"))
        case "SessionEnd":
            return signal("session_ended", by_user=event.get("reason") in ("prompt_input_exit", "logout"))
    return signal(_PLAIN_EVENTS[name]) if name in _PLAIN_EVENTS else []


def _result_fields(event: Json) -> Json:
    tool, key, error = text_of(event, "tool_name"), text_of(event, "tool_use_id"), text_of(event, "error")
    if tool in EDIT_TOOLS and not error:
        return {"effect": "edit", "paths": (str(Path(text_of(event, "cwd"), subject(event.get("tool_input")))),)}
    if tool not in SHELL_TOOLS:
        return {}
    details = response if isinstance(response := event.get("tool_response"), dict) else {}
    return _command_fields(failure(key, error) if error else command_result(key, details))


def _command_fields(result: Result) -> Json:
    return {"effect": "command", "tool_id": result.key, "exit_code": result.exit_code, "output": result.output}


def read_screen(styled: str, title: str) -> Look:
    """The input box is the last thing between two rules, and starts with its mark unless that has scrolled away."""
    lines = read_lines(styled)
    rules = [number for number, line in enumerate(lines) if is_rule(line)]
    box = lines[rules[-2] + 1 : rules[-1]] if len(rules) > 1 else []
    if box and re.match(r"[❯>!](\s|$)", box[0].text):
        return Look(prompt=True, draft=holds_draft(box, _PLACEHOLDER))
    if box and re.match(r"─+ ↑ \d+ more", lines[rules[-2]].text):
        return Look(prompt=True, draft=True)
    if any(re.search(r"^\s+❯ \S|(?i:\benter to \w|\besc to (?!interrupt))", line.text) for line in lines[-25:]):
        return Look(dialog=heading(lines, _DIALOGS))
    return Look()


def title_asks(title: str) -> bool:
    return False


def live_source(start: Start, since: float) -> SessionFile:
    return SessionFile(start)
