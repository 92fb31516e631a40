from talkak.actors.agents.hook_events import HookEvent

EVENTS = {"chat.opened": "session_start", "shell.before": "before_tool", "chat.idle": "turn_end"}
REPORTS_EVERY_TOOL_END = False


def decode(name, payload):
    told = {"session": "chat", "cwd": "folder", "command": "line", "reply": "said"}
    return HookEvent(EVENTS[name], name, payload, **{field: payload.get(key, "") for field, key in told.items()})


def encode(event, reply):
    return None if reply.kind == "ask" else {"effect": reply.kind, "why": reply.text or reply.note}


def dialog_closed():
    return False
