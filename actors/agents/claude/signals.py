"""Claude Code's hooks and screen as signals."""

import re
from pathlib import Path

from talkak.actors.agents.claude.session_file import SessionFile
from talkak.actors.agents.screen import Look, heading, holds_draft, is_rule, read_lines
from talkak.actors.agents.signals import Json, Kind, Signal, Start, hook_signal, subject, text_of

NAME = "Claude Code"
TELLS_DIALOGS = True
NO_HOOKS = "Its hooks are silent. Remove `disableAllHooks` from its settings, and start claude again."

_PLAIN_EVENTS: dict[str, Kind] = {
    "PostToolBatch": "tools_ended",
    "SubagentStop": "subagent_ended",
    "PreCompact": "compacting",
    "Interrupt": "interrupted",
}
_EDITS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_PLACEHOLDER = r'Try ".*|Press up to edit queued messages'
_DIALOGS = {"trust": "trust this folder?", "API key": "use this API key?", "login": "log in", "Resume": "resume"}
_OUTPUT_FILE_BYTES = 2**16


def read_hook(event: Json, at: float) -> list[Signal]:
    def signal(kind: Kind, **fields: object) -> list[Signal]:
        return [hook_signal(event, at, kind, **fields)]

    match name := event["hook_event_name"]:
        case "SessionStart":
            return signal("session", resumed=event.get("source") not in ("startup", "clear"))
        case "UserPromptSubmit" if (prompt := text_of(event, "prompt")).startswith("<task-notification>"):
            return [*_background_result(event, at, prompt), *signal("prompt", by_user=False)]
        case "UserPromptSubmit":
            return signal("prompt", text=text_of(event, "prompt"))
        case "PreToolUse" | "PermissionRequest":
            return signal("tool_started" if name == "PreToolUse" else "asked", text=subject(event.get("tool_input")))
        case "PostToolUse" | "PostToolUseFailure":
            return signal("tool_ended", text=subject(event.get("tool_input")), **_result(event))
        case "Stop":
            # A command in the background may be a server that never ends, so it does not count as work.
            tasks = event.get("background_tasks") or ()
            running = tuple(text_of(task, "id") for task in tasks if text_of(task, "type") == "subagent")
            return signal("stop", text=text_of(event, "last_assistant_message"), subagents=running)
        case "StopFailure":
            limited = event.get("error") in ("rate_limit", "billing_error")
            return signal("limited" if limited else "failed", text=text_of(event, "last_assistant_message", "error"))
        case "SessionEnd":
            return signal("session_ended", by_user=event.get("reason") in ("prompt_input_exit", "logout"))
    return signal(_PLAIN_EVENTS[name]) if name in _PLAIN_EVENTS else []


def _result(event: Json) -> Json:
    response, error = event.get("tool_response"), text_of(event, "error")
    if event.get("tool_name") in _EDITS and not error:
        return {"effect": "edit", "paths": (str(Path(text_of(event, "cwd"), subject(event.get("tool_input")))),)}
    if event.get("tool_name") != "Bash":
        return {}
    if error:
        code = re.match(r"Exit code (\d+)\n?", error)
        return {"effect": "command", "exit_code": code and int(code[1]), "output": error[code.end() if code else 0 :]}
    # Claude Code counts some exit codes as success, such as grep's 1, and then does not tell which it was.
    unknown = isinstance(response, dict) and any(
        response.get(key) for key in ("backgroundTaskId", "interrupted", "returnCodeInterpretation")
    )
    output = "\n".join(filter(None, (text_of(response, "stdout"), text_of(response, "stderr"))))
    # The hook has only the head of a long output, and a test run's verdict is at its end.
    if end := _end_of(text_of(response, "persistedOutputPath")):
        output += "\n" + end
    return {"effect": "command", "exit_code": None if unknown else 0, "output": output}


def _background_result(event: Json, at: float, prompt: str) -> list[Signal]:
    fields = dict(re.findall(r"<(tool-use-id|output-file|summary)>(.*?)</\1>", prompt, re.DOTALL))
    code = re.search(r"exit code (\d+)\)?$", fields.get("summary", ""))
    if not code or not fields["summary"].startswith("Background command"):
        return []
    result = {"effect": "command", "exit_code": int(code[1]), "output": _end_of(fields.get("output-file", ""))}
    return [hook_signal(event, at, "tool_ended", tool="Bash", tool_id=fields.get("tool-use-id", ""), **result)]


def _end_of(name: str) -> str:
    try:
        if not Path(name).is_file():
            return ""
        with Path(name).open("rb") as file:
            file.seek(max(0, Path(name).stat().st_size - _OUTPUT_FILE_BYTES))
            return file.read(_OUTPUT_FILE_BYTES).decode(errors="replace")
    except OSError:
        return ""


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
