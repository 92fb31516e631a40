"""The hooks at the start of a session and the end of a turn. Neither may keep an agent waiting."""

import asyncio

from talkak.actors.agents.hook_events import HookReply
from talkak.actors.gatekeeper.hooks.call import HookInvocation, unchecked
from talkak.actors.gatekeeper.receipts.turn_end import StopGate, TurnEnd
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.failures import explain
from talkak.proto.errors import TalkakError
from talkak.proto.messages.graph import GraphBriefing

STOP_SECONDS, BRIEFING_SECONDS = 1.9, 1


async def session_context(actor: Actor, call: HookInvocation, project: str) -> HookReply | None:
    # A resumed or forked conversation has its briefing already.
    if call.event.resumed:
        return None
    try:
        text = (await actor.call(GraphBriefing(project=project), seconds=BRIEFING_SECONDS)).text
    except TalkakError:
        return None
    return HookReply("context", text) if text else None


async def check_reply(actor: Actor, gate: StopGate, call: HookInvocation, project: str) -> HookReply:
    event = call.event
    stop = TurnEnd(
        agent=call.agent,
        project=project,
        pane=call.pane,
        session=event.session,
        cwd=call.cwd,
        reply=event.reply,
        repeated=event.sent_back,
        turn=event.turn,
        background=event.background,
        at=call.at,
    )
    try:
        # Shielded: a slow check still stores its receipts.
        answer = await asyncio.wait_for(asyncio.shield(gate(stop)), STOP_SECONDS)
    except TimeoutError:
        return unchecked("the check took more than 2 s")
    except Exception as error:
        return unchecked(str(explain(error, actor.name)).rstrip("."))
    if answer.send_back and not event.sent_back:
        return HookReply("send_back", answer.send_back, answer.note)
    return HookReply("finish", note=answer.note)
