"""What a hook does by itself when the gatekeeper is down or silent. It applies the same rules."""

# ruff: noqa: PTH104 (importing pathlib would cost a hook 3 ms)

import os

from talkak.actors.gatekeeper.call import DIALOG_SECONDS, Call, hold, say, stop_risky, unchecked, vendor_module
from talkak.actors.gatekeeper.rulebook import Rulebook

MISSED = "missed"  # the folder of requests that the gatekeeper has not seen


def answer(request: bytes, connected: bool, store: str, config: str) -> bytes:
    """After an upgrade, the hook program of the earlier version calls this until the gatekeeper has restarted."""
    try:
        call = Call.decode(request)
    except (ValueError, LookupError):
        return say()
    reply, asks = say(), call.answers.asks_user(call.event, call.payload)
    if call.event == "Stop":
        reply = say(unchecked("the check took more than 2 s" if connected else "it is not running (talkak up)"))
    elif call.event == "PreToolUse":
        policy = Rulebook.load(store).current(config).policy(call.project, call.cwd)
        if risks := call.risks(policy):
            reply = stop_risky(call, risks, policy)
    elif asks and call.answers.dialog_while_waiting(call.payload):
        reply = hold(call.at + DIALOG_SECONDS)
    if not connected and (asks or reply.startswith(b"hold")):
        _leave(request, f"{store}/{MISSED}/{call.id}")
    return reply


def answered_in_pane(agent: str) -> bool:
    return bool(vendor_module(agent, "answers").dialog_closed())


def _leave(request: bytes, path: str) -> None:
    try:
        with open(f"{path}.draft", "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(request)
        os.rename(f"{path}.draft", path)
    except OSError:
        pass  # a full disk must not turn a wait into a yes
