"""What Claude Code tells its waiting hooks, and what they print. A hook imports this, so it uses no pydantic."""

import json
import os

from talkak.actors.agents.claude import VENDOR
from talkak.actors.agents.hook_events import EventKind, HookEvent, HookReply, Json
from talkak.actors.agents.waiting_hook_payloads import decode_common, encode_common, permit, specific

SHELL_TOOLS = VENDOR.shell_tools
SKILL_EVENT = "PreSkillShellCommand"  # a command in the text of a skill, which runs as the skill loads
EVENTS: dict[str, EventKind] = {
    "PreToolUse": "before_tool",
    SKILL_EVENT: "before_tool",
    "PermissionRequest": "permission",
    "Stop": "turn_end",
    "SessionStart": "session_start",
}
REPORTS_EVERY_TOOL_END = True


def decode(name: str, payload: Json) -> HookEvent:
    event = decode_common(EVENTS[name], name, payload, SHELL_TOOLS)
    return event._replace(
        powershell=event.tool == "PowerShell",
        # For a subagent in the background, the dialog comes only after the hook.
        dialog_while_waiting=event.kind == "permission" and not event.subagent,
        turn=payload.get("prompt_id") or "",
        background=bool(payload.get("background_tasks")),
    )


def encode(event: HookEvent, reply: HookReply) -> Json | None:
    # `ask` opens the dialog in every permission mode, and with it the PermissionRequest hook. A skill has no dialog.
    if reply.kind == "ask" and event.name != SKILL_EVENT:
        return specific(event, permissionDecision="ask", permissionDecisionReason=reply.text)
    if reply.kind == "answer":
        asked = event.payload["tool_input"]
        chosen = {question["question"]: text for question, text in zip(asked["questions"], reply.answers, strict=True)}
        return permit(event, updatedInput=asked | {"answers": chosen})
    if reply.kind == "allow_always":
        return permit(event, updatedPermissions=event.payload["permission_suggestions"])
    if (reply.kind, event.kind, event.tool) == ("allow", "permission", "ExitPlanMode"):
        # A bare allow is ignored. Of the dialog's choices, this is the one that grants nothing more.
        mode = {"type": "setMode", "mode": "default", "destination": "session"}
        return permit(event, updatedInput={}, updatedPermissions=[mode])
    return encode_common(event, reply)


def dialog_closed() -> bool:
    """A hook is not told when the user says yes in the pane, but the session file shows it."""
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or f"{os.environ.get('HOME')}/.claude"
    try:
        with open(f"{folder}/sessions/{os.environ.get('CLAUDE_PID')}.json", "rb") as file:  # noqa: PTH123
            return bool(json.load(file)["status"] != "waiting")
    except (OSError, ValueError, KeyError):
        return False
