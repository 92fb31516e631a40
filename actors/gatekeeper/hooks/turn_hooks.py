"""The hooks at the start of a session and the end of a turn. Neither may keep an agent waiting."""

import asyncio

from talkak.actors.agents.hook_output import Json, specific
from talkak.actors.gatekeeper.hooks.call import HookInvocation, unchecked
from talkak.actors.gatekeeper.receipts.turn_end import StopGate, TurnEnd
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.failures import explain
from talkak.proto.errors import TalkakError
from talkak.proto.messages.graph import GraphBriefing

STOP_SECONDS, BRIEFING_SECONDS = 1.9, 1


async def brief(actor: Actor, call: HookInvocation, project: str) -> Json | None:
    # A resumed or forked conversation has its briefing already.
    if call.payload.get("source") in ("resume", "fork"):
        return None
    try:
        text = (await actor.call(GraphBriefing(project=project), seconds=BRIEFING_SECONDS)).text
    except TalkakError:
        return None
    return specific(call.event, additionalContext=text) if text else None


async def check_reply(actor: Actor, gate: StopGate, call: HookInvocation, project: str) -> Json:
    payload = call.payload
    stop = TurnEnd(
        agent=call.agent,
        project=project,
        pane=call.pane,
        session=call.session,
        cwd=call.cwd,
        reply=payload.get("last_assistant_message") or "",
        repeated=bool(payload.get("stop_hook_active")),
        turn=payload.get("prompt_id") or payload.get("turn_id") or "",
        background=bool(payload.get("background_tasks")),
        at=call.at,
    )
    try:
        # Shielded: a slow check still stores its receipts.
        answer = await asyncio.wait_for(asyncio.shield(gate(stop)), STOP_SECONDS)
    except TimeoutError:
        return unchecked("the check took more than 2 s")
    except Exception as error:
        return unchecked(str(explain(error, actor.name)).rstrip("."))
    bounce = {"decision": "block", "reason": answer.send_back} if answer.send_back and not stop.repeated else {}
    return bounce | ({"systemMessage": answer.note} if answer.note else {})
