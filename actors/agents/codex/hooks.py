"""What Codex tells its waiting hooks, and what they print. A hook imports this, so it uses no pydantic."""

from pathlib import Path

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
    asks_user = asks_user and not (event.kind == "permission" and _reviews_itself(payload.get("transcript_path")))
    return event._replace(asks_user=asks_user, turn=payload.get("turn_id") or "")


def _reviews_itself(rollout: str | None) -> bool:
    """With --approve-for-me, a model answers each request, and no dialog opens."""
    from talkak.actors.agents.json_lines import rows_from_end

    rows = rows_from_end(Path(rollout or ""), holding=b'"approvals_reviewer"')
    latest: Json = next((row["payload"] for row in rows if row.get("type") == "turn_context"), {})
    return latest.get("approvals_reviewer") not in (None, "user")


def encode(event: HookEvent, reply: HookReply) -> Json | None:
    """There is no output for `ask`: Codex would take it for a failed hook, and run the command."""
    if reply.kind == "answer":
        # A hook cannot supply a tool's result, but the reason for a refusal reaches the model.
        reply = HookReply("deny", "The user has answered already, in order:\n" + "\n".join(reply.answers))
    return encode_common(event, reply)


def dialog_closed() -> bool:
    return False
