"""Gives every reply a card. The cursor and the card are written together, so a crash loses and doubles none."""

from typing import Any

from talkak.actors.common.blocks import find_blocks
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.chore import Chore
from talkak.actors.runtime.database import transaction
from talkak.actors.summary_runner.content import Malformed, card_content, terms_of
from talkak.actors.summary_runner.derive import derive
from talkak.actors.summary_runner.store import Store
from talkak.proto.messages.activity import Activity, ActivityKind, ActivityList, ActivitySeen
from talkak.proto.messages.cards import Card, CardAdded, CardContent

PAGE = 100


class Turns:
    def __init__(self, actor: Actor, store: Store) -> None:
        self._actor, self._store = actor, store
        self.reading = Chore(actor, "making cards", self._read)
        actor.follow(
            ActivitySeen, lambda seen: self.reading.wake() if seen.kind == "reply" else None, self.reading.wake
        )

    async def _read(self) -> None:
        while True:
            request = ActivityList(after=int(self._store.mark("activity")), kinds=["reply"], limit=PAGE)
            if not (replies := (await self._actor.call(request)).activities):
                return
            for reply in replies:
                if reply.headless or reply.subagent:
                    self._store.set_mark("activity", reply.number)
                else:
                    await self._add(reply)

    async def _add(self, reply: Activity) -> None:
        sound, problem = _blocks(reply.text)
        previous, after = self._store.last_turn(reply.session)
        name = f"c{reply.number}"
        if not sound:
            sound = [(derive(reply, await self._work(reply, after, ["prompt", "command", "edit"])), {})]
        elif previous and previous.source == "derived" and not await self._work(reply, after, ["prompt"]):
            name = previous.id  # the agent was sent back for its block: one turn, one card
        origin = reply.model_dump(include={"at", "project", "pane", "agent", "session"})
        cards: list[Card] = []
        with transaction(self._store.database):
            for index, (content, fields) in enumerate(sound):
                identity = {"id": f"c{reply.number}.{index}" if index else name, "at": reply.at + index / 1e5}
                source = {"source": "agent"} if fields else {"source": "derived", "problem": problem}
                cards.append(Card.model_validate(content.model_dump() | origin | identity | source))
                self._store.add_card(cards[-1], reply.number)
                for term in terms_of(cards[-1], fields):
                    self._store.add_term(term)
            self._store.set_mark("activity", reply.number)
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


def _blocks(reply: str) -> tuple[list[tuple[CardContent, dict[str, Any]]], str]:
    """The sound blocks with their raw fields, and what to say if there is none."""
    sound, problem = [], "The reply had no <dk-summary> block."
    for block in find_blocks(reply, "dk-summary")[-5:]:
        try:
            if block.problem:
                raise Malformed(block.problem)
            sound.append((card_content(block.fields), block.fields))
        except Malformed as fault:
            problem = f"The reply's <dk-summary> block was not used: {fault}."
    return sound, problem
