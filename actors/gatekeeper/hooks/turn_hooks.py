"""The hooks at the start of a session and the end of a turn. Neither may keep an agent waiting."""

import asyncio
import time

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
    event, deadline, gave_up = call.event, call.at + STOP_SECONDS, False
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
        is_awaited=lambda: not gave_up and time.time() < deadline,
    )
    checking = asyncio.ensure_future(gate(stop))
    # A slow check is not cancelled, and still stores its receipts. Nobody reads its failure then.
    checking.add_done_callback(lambda done: done.cancelled() or done.exception())
    await asyncio.wait([checking], timeout=deadline - time.time())
    if gave_up := not checking.done():
        return unchecked("the check took more than 2 s")
    try:
        answer = checking.result()
    except Exception as error:
        return unchecked(str(explain(error, actor.name)).rstrip("."))
    if answer.send_back and not event.sent_back:
        return HookReply("send_back", answer.send_back, answer.note)
    return HookReply("finish", note=answer.note)
