"""Erases sessions and projects for good. The list of erasures is saved first, so one that is interrupted is resumed."""

import asyncio
import time
from collections.abc import Collection, Iterable

from talkak.actors.agents.transcript import Header
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.database import scrub, transaction
from talkak.actors.runtime.erasures import Erased, erasure_list, follow_erasures
from talkak.actors.transcript_scanner.chunks import Chunk
from talkak.actors.transcript_scanner.deleting import delete_entries, erase_rows
from talkak.actors.transcript_scanner.entries import key_of
from talkak.actors.transcript_scanner.logs import blank_messages
from talkak.actors.transcript_scanner.schema import KEYS_LOST
from talkak.actors.transcript_scanner.store import IN, Store, array
from talkak.proto.errors import TalkakError, Unavailable
from talkak.proto.messages.activity import PaneSession
from talkak.proto.messages.actor import FinishErasing
from talkak.proto.messages.record import Erasure, Erasures, Forgotten, ForgottenList
from talkak.proto.restore_journal import undo_interrupted_restore

_HELD_BY = {
    "transcript_scanner": "the record and its copies",
    "hook_tailer": "recent activity and the hook spool",
    "gatekeeper": "decisions and receipts",
    "graph_writer": "the graph",
    "summary_runner": "cards and the notebook",
    "workspace": "the commands of panes",
    "pty_bridge": "the titles of panes",
}


class Eraser:
    def __init__(self, actor: Actor, store: Store) -> None:
        self._actor, self._store = actor, store
        self._list = erasure_list(actor.store)
        self._list.load()  # heals it
        self._erased = follow_erasures(actor, self._erase_all_own)
        self._erased_at: dict[int, float] = {}  # by the key of a session's name
        for erasure in self._erased.erasures:
            self._remember(erasure)
        self._finished = int(store.setting("erased") or 0)
        self._unscrubbed = bool(store.setting("unscrubbed"))  # entries were deleted outside of an erasure
        self._keys_were_lost = bool(store.erased.execute("SELECT 1 FROM erased WHERE key = ?", [KEYS_LOST]).fetchall())

    def listed(self, request: ForgottenList) -> Erasures:
        return Erasures(erasures=self._erased.erasures[request.after :])

    def bars(self, header: Header, project: str) -> bool:
        return self._erased.covers(header.session, project, header.opened_at)

    def forgot(self, session: str | None) -> bool:
        return session in self._erased.sessions

    def forgot_key(self, session_key: int) -> bool:
        return session_key in self._erased_at

    def erased_at(self, project: str) -> float:
        return self._erased.projects.get(project, -1)

    def keys_to_read_again(self) -> list[int]:
        """Of the forgotten sessions, if a repair of erased.sqlite lost the keys of their entries."""
        return list(self._erased_at) if self._keys_were_lost else []

    async def forget(self, session: str | None, project: str | None, ran: Collection[PaneSession]) -> Erasure:
        """`ran` are all sessions that ran in panes, some of which the record may not have."""
        erasure = await self._store.run(lambda: self._declare(session, project, ran))
        self._actor.publish(Forgotten(**dict(erasure)))
        if unfinished := list(filter(None, await asyncio.gather(*map(self._unfinished, _HELD_BY)))):
            raise Unavailable(f"Not erased yet: {'; '.join(unfinished)}. That follows once the cause is gone.")
        return erasure

    async def finish(self) -> None:
        if self._finished < len(self._erased.erasures) or self._unscrubbed:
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
        if later & stored:  # a fork was read first
            self._bar(delete_entries(store, list(later & stored)))
            self._unscrubbed = True
            store.set("unscrubbed", "yes")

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
        query = "SELECT name, pane FROM sessions WHERE name = ? OR project = ? AND agent != ''"
        recorded = self._store.database.execute(query, [session, project]).fetchall()
        unrecorded = {one.session for one in ran if one.project == project}
        unrecorded -= {
            name
            for (name,) in self._store.database.execute(
                f"SELECT name FROM sessions WHERE name {IN}", [array(unrecorded)]
            )
        }
        sessions = {session} if session else {name for name, _ in recorded} | unrecorded
        panes = {pane for _, pane in recorded if pane} | {one.pane for one in ran if one.session in sessions}
        earlier = (self._list.load() or Erasures(erasures=[])).erasures
        erasure = Erasure(
            number=len(earlier) + 1, at=time.time(), project=project, sessions=sorted(sessions), panes=sorted(panes)
        )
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
        if not (outstanding := erasures[self._finished :]) and not self._unscrubbed:
            return
        with store.writing() as database:
            self._bar(erase_rows(database, Erased(self._erased.record_folder, outstanding)))
        scrub(store.database)
        with store.writing():
            store.set("erased", len(erasures))
            store.set("unscrubbed", "")
        store.rest()
        self._finished, self._unscrubbed = len(erasures), False

    def _bar(self, keys: Iterable[int]) -> None:
        with transaction(self._store.erased):
            self._store.erased.executemany("INSERT OR IGNORE INTO erased VALUES (?)", ((key,) for key in keys))
