"""What Claude Code's waiting hooks match, and what they print. A hook imports this, so it uses no pydantic."""

import json
import os
from collections.abc import Sequence

from talkak.actors.agents.hook_output import Json, permit, specific

SHELL_TOOLS = ("Bash", "Monitor", "PowerShell")
SKILL_EVENT = "PreSkillShellCommand"  # a command in the text of a skill, which runs as the skill loads
COMMAND_EVENTS = ("PreToolUse", SKILL_EVENT)
MATCHERS = {"PreToolUse": "|".join(SHELL_TOOLS)}
STATUS_MESSAGES = {SKILL_EVENT: "Talkak may hold this for your approval: see the inbox (talkak inbox), or press Esc"}
REPORTS_EVERY_TOOL_END = True


def command_of(payload: Json) -> str:
    return str((payload.get("tool_input") or {}).get("command", "")) if payload.get("tool_name") in SHELL_TOOLS else ""


def is_powershell(payload: Json) -> bool:
    return payload.get("tool_name") == "PowerShell"


def asks_user(event: str, payload: Json) -> bool:
    return event == "PermissionRequest"


def dialog_while_waiting(payload: Json) -> bool:
    """For a subagent in the background, the dialog comes only after the hook."""
    return not payload.get("agent_id")


def ask_user(event: str, reason: str) -> Json | None:
    """Opens the dialog in every permission mode, and with it the PermissionRequest hook. A skill has no dialog."""
    return None if event == SKILL_EVENT else specific(event, permissionDecision="ask", permissionDecisionReason=reason)


def allow(event: str, payload: Json) -> Json | None:
    if event in COMMAND_EVENTS:
        return None  # Claude Code's own permission rules still apply
    if payload["tool_name"] == "ExitPlanMode":
        # A bare allow is ignored. Of the dialog's choices, this is the one that grants nothing more.
        mode = {"type": "setMode", "mode": "default", "destination": "session"}
        return permit(updatedInput={}, updatedPermissions=[mode])
    return permit()


def answer(event: str, payload: Json, answers: Sequence[str]) -> Json:
    asked = payload["tool_input"]
    chosen = {question["question"]: text for question, text in zip(asked["questions"], answers, strict=True)}
    return permit(updatedInput=asked | {"answers": chosen})


def dialog_closed() -> bool:
    """For use inside a hook, which is not told when the user says yes in the pane."""
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or f"{os.environ.get('HOME')}/.claude"
    try:
        with open(f"{folder}/sessions/{os.environ.get('CLAUDE_PID')}.json", "rb") as file:  # noqa: PTH123
            return bool(json.load(file)["status"] != "waiting")
    except (OSError, ValueError, KeyError):
        return False
