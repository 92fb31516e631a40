"""What a hook does by itself when the gatekeeper is down or silent. It applies the same rules."""

from talkak.actors.gatekeeper.hooks.call import (
    DIALOG_SECONDS,
    NO_REPLY,
    HookInvocation,
    hooks_of,
    stop_risky,
    unchecked,
)
from talkak.actors.gatekeeper.hooks.missed import leave
from talkak.actors.gatekeeper.risk.rulebook import Rulebook


def answer(request: bytes, connected: bool, store: str, config: str) -> bytes:
    """After an upgrade, the hook program of the earlier version calls this until the gatekeeper has restarted."""
    try:
        call = HookInvocation.decode(request)
    except ValueError:
        return NO_REPLY
    reply, asks = NO_REPLY, call.asks_user
    if call.event.kind == "turn_end":
        reply = call.say(unchecked("the check took more than 2 s" if connected else "it is not running (talkak up)"))
    elif call.guards_command:
        policy = Rulebook.load(store).current(config).policy(call.project, call.cwd)._replace(checkpoints=False)
        if risks := call.risks(policy):
            reply = stop_risky(call, risks, policy)
    elif asks and call.event.dialog_while_waiting:
        reply = call.hold(DIALOG_SECONDS)
    if not connected and (asks or reply.startswith(b"hold")):
        leave(request, store, call.id)
    return reply


def answered_in_pane(agent: str) -> bool:
    return hooks_of(agent).dialog_closed()
