"""Codex's hooks and screen as signals."""

import re
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from talkak.actors.agents.codex import patches, rollout
from talkak.actors.agents.codex.live_rollout import LiveRollout
from talkak.actors.agents.codex.tool_results import PATCH_TOOL, SHELL_TOOL, signal_fields
from talkak.actors.agents.hook_payloads import hook_signal, subject
from talkak.actors.agents.screen import Look, heading, holds_draft, is_rule, read_lines
from talkak.actors.agents.signals import Json, Kind, Signal, Start, text_of

TELLS_DIALOGS = False
NO_HOOKS = "Its hooks are silent. Type /hooks in Codex, trust and enable Talkak's, and start codex again."

_PLAIN_EVENTS: dict[str, Kind] = {
    "SubagentStart": "subagent_started",
    "SubagentStop": "subagent_ended",
    "PreCompact": "compacting",
    "Interrupt": "interrupted",
    "SessionEnd": "session_ended",
}
_DIALOG_FOOTER = re.compile(
    r"\b(enter (to )?(confirm|select|submit|continue)|esc (to )?(close|back|cancel|dismiss))", re.IGNORECASE
)
_DIALOGS = {
    "Hooks need review": "review Talkak's hooks, once: choose “Trust all and continue”",
    "Implement this plan?": "a plan",
    "trust": "trust this folder?",
    "Sign in": "log in",
}


def read_hook(event: Json, at: float) -> list[Signal]:
    def signal(kind: Kind, **fields: object) -> list[Signal]:
        return [hook_signal(event, at, kind, **fields)]

    tool, text = text_of(event, "tool_name"), subject(event.get("tool_input"))
    patched = patches.file_names(text) if tool == PATCH_TOOL else []
    text = ", ".join(patched) or text
    match name := event["hook_event_name"]:
        case "SessionStart":
            return signal("session", resumed=event.get("source") not in ("startup", "clear"))
        case "UserPromptSubmit":
            return signal("prompt", text=text_of(event, "prompt"))
        case "PreToolUse":
            return signal("tool_started", text=text) + signal("asked", text=text) * (tool == "request_user_input")
        case "PermissionRequest":
            return signal("asked", text=text)
        case "PostToolUse" if tool == "request_user_input_async":
            return signal("tool_ended", text=text) + signal("question", text=text)
        case "PostToolUse":
            return [_with_result(hook_signal(event, at, "tool_ended", text=text), event, patched)]
        case "Stop":
            return signal("stop", text=text_of(event, "last_assistant_message"))
    return signal(_PLAIN_EVENTS[name]) if name in _PLAIN_EVENTS else []


def _with_result(ended: Signal, event: Json, patched: list[str]) -> Signal:
    """The hook has no exit code and no working folder; the rollout has both by then."""
    if ended.tool not in (SHELL_TOOL, PATCH_TOOL):
        return ended
    if result := signal_fields(rollout.find_item(Path(text_of(event, "transcript_path")), ended.tool_id)):
        return replace(replace(ended, **result), text=ended.text)
    if patched:
        return replace(ended, effect="edit", paths=tuple(str(Path(ended.cwd, name)) for name in patched))
    return replace(ended, effect="command", output=text_of(event, "tool_response"))


def read_screen(styled: str, title: str) -> Look:
    """The input box starts at the last bright mark. In a dialog, that mark is the chosen option."""
    lines = read_lines(styled)
    marked = [number for number, line in enumerate(lines) if re.match(r"[›!](\s|$)", line.bright)]
    # The box has a shade or rules around it, by what the terminal tells of its colours, so neither can be relied on.
    footer = " ".join(line.text for line in lines[-2:] if "Waiting for startup" not in line.text)
    option = marked and re.match(r"› \d+\. ", lines[marked[-1]].text)
    if _DIALOG_FOOTER.search(footer) or (option and re.search(r"(?i)\b(enter|esc)\b", footer)):
        return Look(dialog=heading(lines[-14:], _DIALOGS))
    if not marked:
        return Look()
    box = [lines[marked[-1]], *takewhile(lambda line: line.text.strip() and not is_rule(line), lines[marked[-1] + 1 :])]
    spinning = "\u2800" <= title[:1] <= "\u28ff"
    return Look(prompt=True, draft=holds_draft(box, "Ask Codex to do anything"), drawing=spinning)


def title_asks(title: str) -> bool:
    return "Action Required" in title


def live_source(start: Start, since: float) -> LiveRollout:
    return LiveRollout(start, since)
