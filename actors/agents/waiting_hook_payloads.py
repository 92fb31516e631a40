"""What waiting hooks read and print, in the agents whose hooks have the format of `hook_definitions`."""

from talkak.actors.agents.hook_events import EventKind, HookEvent, HookReply, Json


def decode_common(kind: EventKind, name: str, payload: Json, shell_tools: tuple[str, ...]) -> HookEvent:
    tool, arguments = str(payload.get("tool_name") or ""), payload.get("tool_input")
    return HookEvent(
        kind,
        name,
        payload,
        session=str(payload.get("session_id", "")),
        subagent=payload.get("agent_id"),
        cwd=str(payload.get("cwd", "/")),
        asks_user=kind == "permission",
        resumed=payload.get("source") in ("resume", "fork"),
        tool=tool,
        arguments=arguments,
        command=str((arguments or {}).get("command", "")) if tool in shell_tools else "",
        reply=payload.get("last_assistant_message") or "",
        sent_back=bool(payload.get("stop_hook_active")),
    )


def encode_common(event: HookEvent, reply: HookReply) -> Json | None:
    """Leaves out `ask` and `answer`, in which the agents differ."""
    note = {"systemMessage": reply.note} if reply.note else {}
    match reply.kind, event.kind:
        case "allow", "permission":
            return permit(event)
        case "deny", "permission":
            return specific(event, decision={"behavior": "deny", "message": reply.text})
        case "deny", _:
            return specific(event, permissionDecision="deny", permissionDecisionReason=reply.text)
        case "context", _:
            return specific(event, additionalContext=reply.text)
        case "send_back", _:
            return {"decision": "block", "reason": reply.text} | note
        case "finish", _:
            return note or None
    # An `allow` before a tool prints nothing, so that the agent's own permission rules still apply.
    return None


def specific(event: HookEvent, **fields: object) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event.name, **fields}}


def permit(event: HookEvent, **fields: object) -> Json:
    return specific(event, decision={"behavior": "allow", **fields})
