"""Takes the user's answer to the agent that asked."""

import asyncio
from collections.abc import Sequence

from talkak.actors.agents.file_changes import stamps
from talkak.actors.gatekeeper.inbox.dialog_keys import DialogKeys
from talkak.actors.gatekeeper.inbox.items import resolve_answers
from talkak.actors.gatekeeper.inbox.open_items import OpenItem, OpenItems, refusal
from talkak.actors.gatekeeper.inbox.pane_answers import RECHECK_SECONDS, PaneAnswerWatch
from talkak.actors.runtime.actor import Actor
from talkak.proto.errors import Invalid, Refused, TalkakError
from talkak.proto.messages.inbox import Decision, InboxAnswer, InboxApprove, InboxDeny, Outcome


class Answering:
    def __init__(self, actor: Actor, inbox: OpenItems, pane_answers: PaneAnswerWatch) -> None:
        self._actor, self._inbox, self._pane_answers = actor, inbox, pane_answers

    async def approve(self, request: InboxApprove) -> Decision:
        item = self._inbox.waiting(request.id).item
        if item.kind == "question":
            raise Invalid(f"{request.id} is a question. Use `talkak answer {request.id} TEXT`.")
        if item.omitted:
            raise Refused(f"{item.id} is too long to show whole, so it cannot be allowed. Deny it, or use its pane.")
        if request.always and not item.always:
            raise Refused(f"Its agent does not offer to stop asking about {item.id}. Allow it once.")
        return await self._deliver(request.id, "allowed", always=request.always)

    async def answer(self, request: InboxAnswer) -> Decision:
        item = self._inbox.waiting(request.id).item
        if item.kind != "question":
            raise Invalid(f"{item.id} is no question. Use `talkak approve {item.id}` or `talkak deny {item.id}`.")
        return await self._deliver(item.id, "answered", answers=resolve_answers(item, request.answers))

    async def deny(self, request: InboxDeny) -> Decision:
        return await self._deliver(request.id, "denied", reason=request.reason)

    async def _deliver(
        self, item_id: str, outcome: Outcome, reason: str = "", answers: Sequence[str] = (), *, always: bool = False
    ) -> Decision:
        pane = self._inbox.waiting(item_id).item.pane
        try:
            async with self._inbox.locks[pane]:
                entry = await self._still_waiting(item_id)
                if outcome == "allowed":
                    self._refuse_if_outdated(entry)
                told = bool(entry.hook) or await self._type(entry, outcome, reason, answers, always=always)
                decision = self._inbox.settle(entry, outcome, "inbox", reason, answers, always=always)
        finally:
            self._pane_answers.wake(pane)
        if reason.strip() and not told:
            try:
                await DialogKeys(self._actor, entry).prompt(refusal(reason))
            except TalkakError as error:
                raise Refused(f"{item_id} is denied, but the agent did not get the reason. {error}") from None
        return decision

    def _refuse_if_outdated(self, entry: OpenItem) -> None:
        item = entry.item
        if not item.files:
            return
        now = entry.remake() if entry.remake else None
        if (now.files if now else stamps(item.files)) == item.files:
            return
        changed = f"Not approved: a file of {item.id} has changed since the request was shown."
        if not now:
            raise Refused(f"{changed} Deny it, or answer in pane {item.pane}.")
        entry.item = now
        self._inbox.put(entry)
        raise Refused(f"{changed} `talkak inbox {item.id}` now shows what it would do. Read that and answer again.")

    async def _still_waiting(self, item_id: str) -> OpenItem:
        while True:
            await self._pane_answers.look(self._inbox.waiting(item_id).item.pane)
            entry = self._inbox.waiting(item_id)
            if entry.hook or entry.channel != "hook":
                return entry
            # After a restart its hook either calls again in a moment, or `PaneAnswerWatch` drops the item.
            await asyncio.sleep(RECHECK_SECONDS)

    async def _type(
        self, entry: OpenItem, outcome: Outcome, reason: str, answers: Sequence[str], *, always: bool
    ) -> bool:
        """Returns whether the agent has been told the reason."""
        keys = DialogKeys(self._actor, entry)
        if entry.channel == "keys":
            pane = entry.item.pane
            # They came while the gatekeeper was down, so nothing kept them apart.
            if sum(other.channel == "keys" and not other.item.held for other in self._inbox.of_pane(pane)) > 1:
                raise Refused(f"Pane {pane} has several dialogs, and a key could reach the wrong one. Answer there.")
            if outcome == "denied":
                return await keys.refuse(refusal(reason))
            await (keys.fill(answers) if answers else keys.accept_always() if always else keys.accept())
        elif answers:
            pairs = zip(entry.item.questions, answers, strict=True)
            await keys.prompt(answers[0] if len(answers) == 1 else "\n".join(f"{q.text} {a}" for q, a in pairs))
        return False
