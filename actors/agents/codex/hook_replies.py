"""What Codex's waiting hooks match, and what they print. A hook imports this, so it uses no pydantic."""

from collections.abc import Sequence

from talkak.actors.agents.hook_output import Json, permit, refuse

COMMAND_EVENTS = ("PreToolUse",)
# Both are part of the definitions that the user has reviewed: never change them.
MATCHERS = {"PreToolUse": "^(Bash|request_user_input.*)$"}
STATUS_MESSAGES = {"PreToolUse": "Talkak may hold this for your approval: see the inbox (talkak inbox), or press Esc"}
REPORTS_EVERY_TOOL_END = False


def command_of(payload: Json) -> str:
    return str((payload.get("tool_input") or {}).get("command", "")) if payload.get("tool_name") == "Bash" else ""


def is_powershell(payload: Json) -> bool:
    return False


def asks_user(event: str, payload: Json) -> bool:
    if event == "Stop":
        return not payload.get("last_assistant_message")  # the turn may have ended in a plan
    return event == "PermissionRequest" or str(payload.get("tool_name")).startswith("request_user_input")


def dialog_while_waiting(payload: Json) -> bool:
    return False


def ask_user(event: str, reason: str) -> Json | None:
    """Codex takes `ask` for a failed hook, and runs the command."""
    return None


def allow(event: str, payload: Json) -> Json | None:
    return permit() if event == "PermissionRequest" else None


def answer(event: str, payload: Json, answers: Sequence[str]) -> Json:
    """A hook cannot supply a tool's result, but the reason for a refusal reaches the model."""
    return refuse(event, "The user has answered already, in order:\n" + "\n".join(answers))


def dialog_closed() -> bool:
    return False
