"""inbox.sqlite: the items that wait, and every decision. Decisions are copied to the record."""

from talkak.actors.agents.asking import Channel
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.chore import Chore
from talkak.actors.runtime.database import open_database, transaction
from talkak.proto.messages.inbox import Decision, InboxDecided, Item
from talkak.proto.messages.record import Erasure, Forgotten, ForgottenList
from talkak.proto.messages.search import Fact, FactIndex

_SCHEMA = """
CREATE TABLE waiting (id TEXT PRIMARY KEY, channel TEXT NOT NULL, item TEXT NOT NULL);
CREATE TABLE decisions (
    id TEXT PRIMARY KEY, project TEXT NOT NULL, session TEXT NOT NULL, at REAL NOT NULL, decision TEXT NOT NULL
);
CREATE INDEX decisions_by_time ON decisions (at);
CREATE INDEX decisions_by_session ON decisions (session)
"""
_PLACES = {"inbox": "in the inbox", "pane": "in the pane", "talkak": "with no answer"}
MAX_RECORDED_CHARACTERS, BATCH = 8000, 200


class Ledger:
    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._database = open_database(actor.store / "inbox.sqlite", [_SCHEMA])
        self._erased = 0
        self.recording = Chore(actor, "recording decisions", self._record)
        erasing = Chore(actor, "erasing decisions", self._erase_forgotten)
        actor.follow(Forgotten, erasing.wake, erasing.wake)
        # The record's restart shows as a gap in its events, and a rebuilt record needs every decision again.
        actor.follow(Forgotten, self.recording.wake, self.recording.wake)

    def waiting(self) -> list[tuple[Item, Channel]]:
        rows = self._database.execute("SELECT item, channel FROM waiting").fetchall()
        return [(Item.model_validate_json(item), channel) for item, channel in rows]

    def keep(self, item: Item, channel: Channel) -> None:
        self._database.execute("REPLACE INTO waiting VALUES (?, ?, ?)", (item.id, channel, item.model_dump_json()))

    def decision(self, item_id: str) -> Decision | None:
        row = self._database.execute("SELECT decision FROM decisions WHERE id = ?", (item_id,)).fetchone()
        return Decision.model_validate_json(row[0]) if row else None

    def latest(self, limit: int) -> list[Decision]:
        rows = self._database.execute("SELECT decision FROM decisions ORDER BY at DESC LIMIT ?", (limit,)).fetchall()
        return [Decision.model_validate_json(decision) for (decision,) in rows]

    def decide(self, decision: Decision) -> Decision:
        # The record's cursor is this time, so it must rise even when the clock does not.
        (newest,) = self._database.execute("SELECT coalesce(max(at), 0) FROM decisions").fetchone()
        decision, item = decision.model_copy(update={"at": max(decision.at, newest + 1e-6)}), decision.item
        with transaction(self._database):
            self._database.execute("DELETE FROM waiting WHERE id = ?", (item.id,))
            row = (item.id, item.project, item.session, decision.at, decision.model_dump_json())
            self._database.execute("INSERT OR IGNORE INTO decisions VALUES (?, ?, ?, ?, ?)", row)
        self._actor.publish(InboxDecided(**dict(decision)))
        self.recording.wake()
        return decision

    async def _record(self) -> None:
        cursor = (await self._actor.call(FactIndex(source="inbox"))).cursor
        query = "SELECT decision FROM decisions WHERE at > ? ORDER BY at LIMIT ?"
        while rows := self._database.execute(query, (float(cursor or 0), BATCH)).fetchall():
            facts = [_fact(Decision.model_validate_json(decision)) for (decision,) in rows]
            cursor = repr(facts[-1].at)
            await self._actor.call(FactIndex(source="inbox", cursor=cursor, facts=facts))

    async def _erase_forgotten(self) -> None:
        erasures = (await self._actor.call(ForgottenList(after=self._erased))).erasures
        changes = self._database.total_changes
        for erasure in erasures:
            self._erase(erasure)
            self._erased = erasure.number
        if self._database.total_changes != changes:
            self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _erase(self, erasure: Erasure) -> None:
        with transaction(self._database):
            if erasure.project:
                self._database.execute(
                    "DELETE FROM decisions WHERE project = ? AND at <= ?", (erasure.project, erasure.at)
                )
            self._database.executemany("DELETE FROM decisions WHERE session = ?", [(one,) for one in erasure.sessions])


def _fact(decision: Decision) -> Fact:
    item = decision.item
    lines = [
        f"{decision.outcome.capitalize()} {_PLACES[decision.by]}: {item.summary}",
        decision.reason and f"Reason: {decision.reason}",
        *(f"Answer: {answer}" for answer in decision.answers),
        *(f"Risk: {risk}" for risk in item.risks),
        "" if item.detail == item.summary else item.detail,
    ]
    text = "\n".join(filter(None, lines))[:MAX_RECORDED_CHARACTERS]
    return Fact(ref=item.id, kind="decision", project=item.project, at=decision.at, text=text, session=item.session)
