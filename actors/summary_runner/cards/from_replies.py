"""Makes cards from two sources. Hooks give the reply that ends a turn, at once. The record gives every other block.

A cursor is written together with its cards, so a crash loses and doubles none.
"""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Any

from talkak.actors.common.blocks import find_blocks
from talkak.actors.runtime.activity_pages import activity_page
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.cursors import Cursor, Page, follow_cursor
from talkak.actors.runtime.database import transaction
from talkak.actors.runtime.erasures import Erased
from talkak.actors.runtime.sync_task import SyncTask
from talkak.actors.summary_runner.cards.fallback import derive
from talkak.actors.summary_runner.cards.parse import Malformed, card_content, terms_of
from talkak.actors.summary_runner.store import SummaryStore
from talkak.proto.messages.activity import Activity, ActivityKind, ActivityList, ActivitySeen
from talkak.proto.messages.cards import Card, CardAdded, CardContent
from talkak.proto.messages.record import Entry, EntryList, RecordGrew

PAGE, MAX_BLOCKS = 100, 5
PAUSE_SECONDS = 0.1  # between two reads of the record while agents are busy
Said = tuple[CardContent, dict[str, Any]]  # with the block's raw fields, which a derived card lacks


class CardMaker:
    def __init__(self, actor: Actor, store: SummaryStore, erased: Erased) -> None:
        self._actor, self._store, self._erased = actor, store, erased
        self._hooks = SyncTask(actor, "making cards", self._read_hooks)
        self._entries = SyncTask(actor, "finding cards in the record", self._read_record)
        actor.follow(ActivitySeen, lambda seen: self._hooks.wake() if seen.kind == "reply" else None, self._hooks.wake)
        actor.follow(RecordGrew, self._entries.wake, self._entries.wake)

    async def catch_up(self) -> None:
        await asyncio.gather(self._hooks.finish(), self._entries.finish())

    async def _read_hooks(self) -> None:
        replies = partial(activity_page, self._actor, ["reply"])
        await follow_cursor(replies, lambda: Cursor(int(self._store.mark("activity"))), self._end_turns)

    async def _end_turns(self, page: Page[Activity]) -> None:
        for reply in page.items:
            if reply.headless or reply.subagent:
                self._store.set_mark("activity", reply.number)
            else:
                await self._end_turn(reply)

    async def _end_turn(self, reply: Activity) -> None:
        said, problem = _blocks(reply.text)
        previous, after = self._store.last_turn(reply.session)
        outdated = None
        if not said:
            said = [(derive(reply, await self._work(reply, after, ["prompt", "command", "edit"])), {})]
        elif previous and previous.source == "derived" and not await self._work(reply, after, ["prompt"]):
            outdated = previous.id  # the agent was sent back for its block: one turn, one card
        with transaction(self._store.database):
            if outdated:
                self._store.remove_card(outdated)
            cards = self._add(reply, said, problem)
            self._store.set_mark("activity", reply.number)
        self._announce(cards)

    async def _read_record(self) -> None:
        await follow_cursor(self._entries_after, self._store.record_cursor, self._add_entries)
        await asyncio.sleep(PAUSE_SECONDS)

    async def _entries_after(self, cursor: Cursor) -> Page[Entry]:
        found = await self._actor.call(EntryList(after=cursor.number, kinds=["reply"], containing=["<dk-summary>"]))
        return Page(found.entries, Cursor(found.cursor, source=found.record), found.more)

    def _add_entries(self, page: Page[Entry]) -> None:
        with transaction(self._store.database):
            replies = [entry for entry in page.items if entry.pane and not entry.subagent]
            cards = [card for reply in replies for card in self._add(reply, *_blocks(reply.text))]
            self._store.set_record_cursor(page.end)
        self._announce(cards)

    def _add(self, reply: Activity | Entry, said: Sequence[Said], problem: str) -> list[Card]:
        if self._erased.covers(reply.session, reply.project, reply.at):
            return []
        number = reply.number if isinstance(reply, Activity) else None
        name = f"c{number}" if isinstance(reply, Activity) else f"e{reply.id}"
        origin = reply.model_dump(include={"project", "pane", "agent", "session"})
        added = []
        for index, (content, fields) in enumerate(said):
            identity = {"id": f"{name}.{index}", "at": reply.at + index / 1e5}
            source = {"source": "agent"} if fields else {"source": "derived", "problem": problem}
            card = Card.model_validate(content.model_dump() | origin | identity | source)
            if twin := self._store.twin(card, number):
                if not number:
                    continue
                card = card.model_copy(update={"id": twin})  # the record was quicker; now it is known to end a turn
            self._store.add_card(card, number)
            for term in terms_of(card, fields):
                self._store.add_term(term)
            added.append(card)
        return added

    def _announce(self, cards: Sequence[Card]) -> None:
        for card in cards:
            self._actor.publish(CardAdded(**dict(card)))

    async def _work(self, reply: Activity, after: int, kinds: list[ActivityKind]) -> list[Activity]:
        work: list[Activity] = []
        while True:
            request = ActivityList(session=reply.session, after=after, kinds=kinds, limit=PAGE)
            page = (await self._actor.call(request)).activities
            work += [step.model_copy(update={"output": ""}) for step in page if step.number < reply.number]
            if not page or (after := page[-1].number) > reply.number:
                return work


def _blocks(reply: str) -> tuple[list[Said], str]:
    """The sound blocks, and what to say if there is none."""
    said, problem = [], "The reply had no <dk-summary> block."
    for block in find_blocks(reply, "dk-summary")[-MAX_BLOCKS:]:
        try:
            if block.problem:
                raise Malformed(block.problem)
            said.append((card_content(block.fields), block.fields))
        except Malformed as fault:
            problem = f"The reply's <dk-summary> block was not used: {fault}."
    return said, problem
