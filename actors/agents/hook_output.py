"""What a waiting hook prints, in the format that Claude Code defined and Codex shares."""

from typing import Any

Json = dict[str, Any]


def specific(event: str, **fields: object) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def permit(**fields: object) -> Json:
    return specific("PermissionRequest", decision={"behavior": "allow", **fields})


def refuse(event: str, reason: str) -> Json:
    if event != "PermissionRequest":
        return specific(event, permissionDecision="deny", permissionDecisionReason=reason)
    return specific(event, decision={"behavior": "deny", "message": reason})
