"""What a hook does by itself when the gatekeeper is down or silent. It applies the same rules."""

from talkak.actors.gatekeeper.hooks.call import (
    DIALOG_SECONDS,
    HookInvocation,
    hold,
    say,
    stop_risky,
    unchecked,
    vendor_module,
)
from talkak.actors.gatekeeper.hooks.missed import leave
from talkak.actors.gatekeeper.risk.rulebook import Rulebook


def answer(request: bytes, connected: bool, store: str, config: str) -> bytes:
    """After an upgrade, the hook program of the earlier version calls this until the gatekeeper has restarted."""
    try:
        call = HookInvocation.decode(request)
    except (ValueError, LookupError):
        return say()
    reply, asks = say(), call.asks_user
    if call.event == "Stop":
        reply = say(unchecked("the check took more than 2 s" if connected else "it is not running (talkak up)"))
    elif call.guards_command:
        policy = Rulebook.load(store).current(config).policy(call.project, call.cwd)
        if risks := call.risks(policy):
            reply = stop_risky(call, risks, policy)
    elif asks and call.dialog_while_waiting:
        reply = hold(call.at + DIALOG_SECONDS)
    if not connected and (asks or reply.startswith(b"hold")):
        leave(request, store, call.id)
    return reply


def answered_in_pane(agent: str) -> bool:
    return bool(vendor_module(agent, "hook_replies").dialog_closed())
