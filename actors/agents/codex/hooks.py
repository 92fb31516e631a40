"""What Codex tells its waiting hooks, and what they print. A hook imports this, so it uses no pydantic."""

from talkak.actors.agents.codex import VENDOR
from talkak.actors.agents.hook_events import EventKind, HookEvent, HookReply, Json
from talkak.actors.agents.waiting_hook_payloads import decode_common, encode_common

EVENTS: dict[str, EventKind] = {
    "PreToolUse": "before_tool",
    "PermissionRequest": "permission",
    "Stop": "turn_end",
    "SessionStart": "session_start",
}
REPORTS_EVERY_TOOL_END = False


def decode(name: str, payload: Json) -> HookEvent:
    event = decode_common(EVENTS[name], name, payload, VENDOR.shell_tools)
    may_end_in_plan = event.kind == "turn_end" and not event.reply
    asks_user = event.asks_user or may_end_in_plan or event.tool.startswith("request_user_input")
    return event._replace(asks_user=asks_user, turn=payload.get("turn_id") or "")


def encode(event: HookEvent, reply: HookReply) -> Json | None:
    """There is no output for `ask`: Codex would take it for a failed hook, and run the command."""
    if reply.kind == "answer":
        # A hook cannot supply a tool's result, but the reason for a refusal reaches the model.
        reply = HookReply("deny", "The user has answered already, in order:\n" + "\n".join(reply.answers))
    return encode_common(event, reply)


def dialog_closed() -> bool:
    return False
