"""inbox.sqlite: the items that wait, and every decision. Decisions are copied to the record."""

import sqlite3

from talkak.actors.agents.asking import Channel
from talkak.actors.common.masking.stored import mask_json
from talkak.actors.common.remasking import remask_models
from talkak.actors.gatekeeper.hooks.missed import MISSED
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.cursors import Cursor, Page, follow_cursor
from talkak.actors.runtime.database import open_database, scrub_in_thread, transaction
from talkak.actors.runtime.erasures import Erased, follow_erasures
from talkak.actors.runtime.hook_files import remove_hook_files
from talkak.actors.runtime.sync_task import SyncTask
from talkak.proto.messages.inbox import Decision, InboxDecided, Item
from talkak.proto.messages.record import Forgotten
from talkak.proto.messages.search import Fact, FactIndex

SCHEMA = """
CREATE TABLE waiting (id TEXT PRIMARY KEY, channel TEXT NOT NULL, item TEXT NOT NULL);
CREATE TABLE decisions (
    id TEXT PRIMARY KEY, project TEXT NOT NULL, session TEXT NOT NULL, at REAL NOT NULL, decision TEXT NOT NULL
);
CREATE INDEX decisions_by_time ON decisions (at);
CREATE INDEX decisions_by_session ON decisions (session)
"""
_PLACES = {"inbox": "in the inbox", "pane": "in the pane", "talkak": "with no answer"}
MAX_RECORDED_CHARACTERS, BATCH = 8000, 200


class InboxStore:
    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._database = open_database(actor.store / "inbox.sqlite", [SCHEMA])
        remask_models(actor, "decisions", self._database, {"waiting": "item", "decisions": "decision"})
        self._erased = follow_erasures(actor, self._erase)
        self._unstored: dict[str, Decision] = {}  # of forgotten sessions, whose hooks may ask for them again
        self.recording = SyncTask(
            actor, "recording decisions", lambda: follow_cursor(self._decisions_after, self._recorded, self._record)
        )
        # The record's restart shows as a gap in its events, and a rebuilt record needs every decision again.
        actor.follow(Forgotten, self.recording.wake, self.recording.wake)

    def waiting(self) -> list[tuple[Item, Channel]]:
        rows = self._database.execute("SELECT item, channel FROM waiting").fetchall()
        return [(Item.model_validate_json(mask_json(item) or item), channel) for item, channel in rows]

    def keep(self, item: Item, channel: Channel) -> None:
        if item.session not in self._erased.sessions:
            self._database.execute("REPLACE INTO waiting VALUES (?, ?, ?)", (item.id, channel, item.model_dump_json()))

    def decision(self, item_id: str) -> Decision | None:
        row = self._database.execute("SELECT decision FROM decisions WHERE id = ?", (item_id,)).fetchone()
        return Decision.model_validate_json(row[0]) if row else self._unstored.get(item_id)

    def latest(self, limit: int) -> list[Decision]:
        rows = self._database.execute("SELECT decision FROM decisions ORDER BY at DESC LIMIT ?", (limit,)).fetchall()
        return [Decision.model_validate_json(decision) for (decision,) in rows]

    def decide(self, decision: Decision) -> Decision:
        # The record's cursor is this time, so it must rise even when the clock does not.
        (newest,) = self._database.execute("SELECT coalesce(max(at), 0) FROM decisions").fetchone()
        decision, item = decision.model_copy(update={"at": max(decision.at, newest + 1e-6)}), decision.item
        with transaction(self._database):
            self._database.execute("DELETE FROM waiting WHERE id = ?", (item.id,))
            if item.session in self._erased.sessions:
                self._unstored[item.id] = decision
            else:
                row = (item.id, item.project, item.session, decision.at, decision.model_dump_json())
                self._database.execute("INSERT OR IGNORE INTO decisions VALUES (?, ?, ?, ?, ?)", row)
        self._actor.publish(InboxDecided(**dict(decision)))
        self.recording.wake()
        return decision

    async def _recorded(self) -> Cursor:
        """The record stores the cursor with the decisions, so a rebuilt record starts again from the first."""
        return Cursor(at=float((await self._actor.call(FactIndex(source="inbox"))).cursor or 0))

    def _decisions_after(self, cursor: Cursor) -> Page[Decision]:
        rows = self._database.execute(
            "SELECT decision FROM decisions WHERE at > ? ORDER BY at LIMIT ?", (cursor.at, BATCH)
        )
        found = [Decision.model_validate_json(decision) for (decision,) in rows]
        return Page(found, Cursor(at=found[-1].at), more=len(found) == BATCH) if found else Page([], cursor)

    async def _record(self, page: Page[Decision]) -> None:
        documents = [_search_document(decision) for decision in page.items]
        await self._actor.call(FactIndex(source="inbox", cursor=repr(page.end.at), facts=documents))

    async def _erase(self, erased: Erased) -> None:
        remove_hook_files(self._actor.store / MISSED, erased.sessions)
        with transaction(self._database):
            erase_rows(self._database, erased)
        await scrub_in_thread(self._database)


def erase_rows(database: sqlite3.Connection, erased: Erased) -> None:
    erased.delete_from(database, "decisions")
    waiting = [Item.model_validate_json(item) for (item,) in database.execute("SELECT item FROM waiting")]
    gone = [(item.id,) for item in waiting if erased.covers(item.session, item.project, item.at)]
    database.executemany("DELETE FROM waiting WHERE id = ?", gone)


def _search_document(decision: Decision) -> Fact:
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
