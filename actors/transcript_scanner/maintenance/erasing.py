"""Erases sessions and projects for good. The list of erasures is saved first, so one that is interrupted is resumed."""

import asyncio
import time
from collections.abc import Collection, Iterable
from typing import Any

from talkak.actors.agents.transcript import Header
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.database import scrub, transaction
from talkak.actors.runtime.erasures import Erased, erasure_list, follow_erasures
from talkak.actors.transcript_scanner.ingest.chunks import Chunk
from talkak.actors.transcript_scanner.maintenance.deleting import erase_rows
from talkak.actors.transcript_scanner.maintenance.log_blanking import blank_messages
from talkak.actors.transcript_scanner.store.database import IN, RecordStore, array
from talkak.actors.transcript_scanner.store.entries import key_of
from talkak.actors.transcript_scanner.store.schema import KEYS_LOST
from talkak.proto.errors import TalkakError, Unavailable
from talkak.proto.host.restore_journal import undo_interrupted_restore
from talkak.proto.messages.activity import PaneSession
from talkak.proto.messages.actor import FinishErasing
from talkak.proto.messages.record import Erasure, Erasures, Forgotten, ForgottenList

_SAME_INSTANT = 0.0005  # the cards of one reply are a little later than the reply
_HELD_BY = {
    "transcript_scanner": "the record and its copies",
    "hook_tailer": "recent activity and the hook spool",
    "checkpoints": "turns and checkpoints",
    "gatekeeper": "decisions and receipts",
    "graph_writer": "the graph",
    "summary_runner": "cards and the notebook",
    "workspace": "the commands of panes",
    "pty_bridge": "the titles of panes",
}


class Eraser:
    def __init__(self, actor: Actor, store: RecordStore) -> None:
        self._actor, self._store = actor, store
        self._list = erasure_list(actor.store)
        self._list.load()  # heals it
        self._erased = follow_erasures(actor, self._erase_all_own)
        self._erased_at: dict[int, float] = {}  # by the key of a session's name
        for erasure in self._erased.erasures:
            self._remember(erasure)
        self._finished = int(store.setting("erased") or 0)
        self._announced = len(self._erased.erasures)
        self._keys_were_lost = bool(store.erased.execute("SELECT 1 FROM erased WHERE key = ?", [KEYS_LOST]).fetchall())

    def listed(self, request: ForgottenList) -> Erasures:
        return Erasures(erasures=self._erased.erasures[request.after :])

    def bars(self, header: Header, project: str) -> bool:
        return self.forgot(header.session) or self._erased.covers(None, project, header.opened_at)

    def forgot(self, session: str | None) -> bool:
        return session in self._erased.sessions

    def forgot_key(self, session_key: int) -> bool:
        return session_key in self._erased_at

    def covers(self, session: str | None, project: str, at: float) -> bool:
        return self._erased.covers(session, project, at)

    def keys_to_read_again(self) -> list[int]:
        """The keys of the forgotten sessions, if a repair of erased.sqlite lost the keys of their entries."""
        return list(self._erased_at) if self._keys_were_lost else []

    async def forget(self, session: str | None, project: str | None, ran: Collection[PaneSession]) -> Erasure:
        """`ran` are all sessions that ran in panes, some of which the record may not have."""
        erasure = await self._store.run(lambda: self._declare(session, project, ran))
        self._announce()
        if unfinished := list(filter(None, await asyncio.gather(*map(self._unfinished, _HELD_BY)))):
            raise Unavailable(f"Not erased yet: {'; '.join(unfinished)}. That follows once the cause is gone.")
        return erasure

    async def finish(self) -> None:
        self._announce()
        if self._finished < len(self._erased.erasures):
            await self._store.run(self._erase_outstanding)

    def bar_later_turns(self, chunk: Chunk) -> None:
        """Note the keys of what a forgotten session went on to say, so that no fork brings that in."""
        store, erased_at = self._store, self._erased_at[key_of(chunk.header.session)]
        parts = [(key, part.at) for parts in (chunk.entries, chunk.responses) for key, part in parts.items()]
        later = {key for key, at in parts if at > erased_at}
        query = f"SELECT key FROM entries WHERE key {IN}"
        stored = {key for (key,) in store.database.execute(query, [array(chunk.entries)])}
        # The start of a file may repeat a session that it was forked from, and which is not forgotten.
        own = {key for key, _ in parts} - stored if self._keys_were_lost or not chunk.from_start else set()
        self._bar(later | own)
        if forks := self._forks(f"entries.session AS fork FROM entries WHERE key {IN}", later & stored):
            self._append(project=None, sessions=[], forks=forks)  # they were read before this file

    def _announce(self) -> None:
        for erasure in self._erased.erasures[self._announced :]:
            self._announced = erasure.number
            self._actor.publish(Forgotten(**dict(erasure)))

    async def _unfinished(self, actor: str) -> str:
        home = self._actor.home
        try:
            if home.store(actor).exists() or home.socket(actor).exists():
                await self._actor.call(FinishErasing(), to=actor)
        except TalkakError as error:
            return f"{_HELD_BY[actor]} ({str(error).removesuffix('.')})"
        return ""

    async def _erase_all_own(self, _: Erased) -> None:
        await self.finish()
        await asyncio.to_thread(undo_interrupted_restore, self._actor.home)  # it may have left a backup unpacked
        await asyncio.to_thread(blank_messages, self._actor.home.logs)

    def _declare(self, session: str | None, project: str | None, ran: Collection[PaneSession]) -> Erasure:
        database = self._store.database
        query = "SELECT name, pane FROM sessions WHERE name = ? OR project = ? AND agent != ''"
        recorded = dict(database.execute(query, [session, project]))
        unrecorded = {one.session for one in ran if one.project == project}
        unrecorded -= {name for (name,) in database.execute("SELECT name FROM sessions")}
        sessions = {session} if session else recorded.keys() | unrecorded
        panes = {*filter(None, recorded.values()), *(one.pane for one in ran if one.session in sessions)}
        forks = self._forks(
            f"""inherited.session AS fork FROM inherited JOIN entries ON id = entry
            WHERE entries.session IN (SELECT id FROM sessions WHERE name {IN})""",
            sessions,
        )
        repeated = database.execute(
            f"""SELECT DISTINCT name FROM inherited JOIN entries ON entries.id = entry
            JOIN sessions ON sessions.id = entries.session
            WHERE inherited.session IN (SELECT id FROM sessions WHERE name {IN})""",
            [array(sessions)],
        )
        originals = sorted({name for (name,) in repeated} - sessions)
        return self._append(
            project=project, sessions=sorted(sessions), panes=sorted(panes), forks=forks, originals=originals
        )

    def _forks(self, repeated: str, values: Iterable[object]) -> dict[str, float]:
        """Other actors may hold what a fork repeats as the fork's own, if the fork was read first.

        `repeated` is the end of a query for those entries. Each fork comes with the time of its last.
        """
        query = f"""SELECT name, max(ended) + {_SAME_INSTANT} FROM (SELECT coalesce(ended_at, at) AS ended, {repeated})
            JOIN sessions ON id = fork GROUP BY name"""
        return dict(self._store.database.execute(query, [array(values)]))

    def _append(self, **fields: Any) -> Erasure:
        earlier = (self._list.load() or Erasures(erasures=[])).erasures
        erasure = Erasure(number=len(earlier) + 1, at=time.time(), **fields)
        self._list.save(Erasures(erasures=[*earlier, erasure]))
        self._erased.reload()
        self._remember(erasure)
        self._finished = min(self._finished, len(earlier))
        return erasure

    def _remember(self, erasure: Erasure) -> None:
        for session in erasure.sessions:
            self._erased_at.setdefault(key_of(session), erasure.at)

    def _erase_outstanding(self) -> None:
        store, erasures = self._store, self._erased.erasures
        if not (outstanding := erasures[self._finished :]):
            return
        with store.writing() as database:
            self._bar(erase_rows(database, Erased(self._erased.record_folder, outstanding)))
        scrub(store.database)
        with store.writing():
            store.set("erased", len(erasures))
        store.rest()
        self._finished = len(erasures)

    def _bar(self, keys: Iterable[int]) -> None:
        with transaction(self._store.erased):
            self._store.erased.executemany("INSERT OR IGNORE INTO erased VALUES (?)", ((key,) for key in keys))
