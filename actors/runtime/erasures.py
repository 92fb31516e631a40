"""Carries out the record's erasures in one actor's stores and in the kept copies of them.

The list of erasures is read from the record's file, so an actor knows it from its start, with the record up or down.
Each folder has its own cursor into that list, which moves once nothing of the erased text is left in the folder.
"""

import asyncio
import inspect
import json
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.cursors import Cursor, Page, follow_cursor
from talkak.actors.runtime.document import Document
from talkak.actors.runtime.sync_task import SyncTask
from talkak.actors.runtime.upkeep import Upkeep, repair_databases, upkeep_of
from talkak.proto.host.stores import ERASURE_CURSOR, damaged_copies, find_damage, replaced_stores
from talkak.proto.message import Done, Model
from talkak.proto.messages.actor import FinishErasing
from talkak.proto.messages.record import Erasure, Erasures, Forgotten

if TYPE_CHECKING:
    import sqlite3


class _StoredCursor(Model):
    number: int = 0
    at: float | None = None  # tells a new erasure from an old one if the list's numbers ever start again


def erasure_list(record_folder: Path) -> Document[Erasures]:
    return Document(record_folder / "forgotten.json", Erasures, 1)


class Erased:
    """Some erasures, from the list in `record_folder`."""

    def __init__(self, record_folder: Path, erasures: Iterable[Erasure] = ()) -> None:
        self.record_folder = record_folder
        self.erasures: list[Erasure] = []
        self.sessions: set[str] = set()
        self.panes: set[str] = set()  # the panes that the erased sessions ran in
        self.projects: dict[str, float] = {}  # each with the time up to which it is erased
        self.forks: dict[str, float] = {}  # each forked session, with the time up to which it is erased
        self._take(erasures)

    def reload(self) -> "Erased":
        """Take in the whole list. The sets and dicts stay the same objects, as other code holds them."""
        self._take((erasure_list(self.record_folder).peek() or Erasures(erasures=[])).erasures)
        return self

    def covers(self, session: str | None, project: str | None, at: float) -> bool:
        until = max(self.projects.get(project or "", -1), self.forks.get(session or "", -1))
        return session in self.sessions or at <= until

    def delete_from(self, database: "sqlite3.Connection", table: str) -> None:
        """Delete the erased rows of a table that has the columns `session`, `project` and `at`."""
        named = json.dumps(list(self.sessions))
        database.execute(f"DELETE FROM {table} WHERE session IN (SELECT value FROM json_each(?))", [named])
        database.executemany(f"DELETE FROM {table} WHERE project = ? AND at <= ?", self.projects.items())
        database.executemany(f"DELETE FROM {table} WHERE session = ? AND at <= ?", self.forks.items())

    def due_after(self, cursor: Cursor) -> Page[Erasure]:
        due = [erasure for erasure in self.erasures if erasure.number > cursor.number or erasure.at > cursor.at]
        return Page(due, Cursor(due[-1].number, max(erasure.at for erasure in due))) if due else Page([], cursor)

    def _take(self, erasures: Iterable[Erasure]) -> None:
        self.erasures = list(erasures)
        for erasure in self.erasures:
            self.sessions.update(erasure.sessions)
            self.panes.update(erasure.panes)
            if erasure.project:
                self.projects[erasure.project] = max(erasure.at, self.projects.get(erasure.project, 0))
            for fork, until in erasure.forks.items():
                self.forks[fork] = max(until, self.forks.get(fork, 0))


def follow_erasures(actor: Actor, erase: Callable[[Erased], object]) -> Erased:
    """`erase` gets the erasures that are due in the stores in use. It may be `async`, and may get some a second time.

    Returns all erasures, kept up to date: the actor must not store what they cover.
    """
    follower = _follower_of(actor)
    follower.erasers.append(erase)
    return follower.erased


def erase_closed_folder(folder: Path, upkeep: Upkeep, erased: Erased) -> None:
    """Carry out the erasures that are due in a copy of an actor's folder, which no actor may have open."""
    if erased.erasures and (page := erased.due_after(_cursor_in(folder))).items:
        due = Erased(erased.record_folder, page.items)
        if upkeep.databases:
            repair_databases(folder, upkeep.databases)
        upkeep.erase_stores(folder, due)
        _erase_in_copies(folder, upkeep, due, sound_too=True)
        _save_cursor_in(folder, page.end)


class _Follower:
    def __init__(self, actor: Actor) -> None:
        self._actor, self._upkeep = actor, upkeep_of(actor.name)
        self.erasers: list[Callable[[Erased], object]] = []
        self.erased = Erased(actor.home.store(Forgotten.sent_by)).reload()
        self._sync_task = SyncTask(actor, "erasing", self._catch_up)
        actor.follow(Forgotten, self._sync_task.wake, self._sync_task.wake)
        actor.serve(FinishErasing, self._finish)
        self._sync_task.wake()

    async def _finish(self, _: FinishErasing) -> Done:
        await self._sync_task.finish()
        return Done()

    async def _catch_up(self) -> None:
        if not self.erased.reload().erasures:
            return
        await follow_cursor(self.erased.due_after, lambda: _cursor_in(self._actor.store), self._erase)
        for replaced in replaced_stores(self._actor.home, self._actor.name):
            await asyncio.to_thread(erase_closed_folder, replaced, self._upkeep, self.erased)

    async def _erase(self, page: Page[Erasure]) -> None:
        due = Erased(self.erased.record_folder, page.items)
        for erase in self.erasers:
            if inspect.isawaitable(pending := erase(due)):
                await pending
        await asyncio.to_thread(_erase_in_copies, self._actor.store, self._upkeep, due, sound_too=False)
        _save_cursor_in(self._actor.store, page.end)


_follower_of = cache(_Follower)  # the parts of one actor share it


def _erase_in_copies(folder: Path, upkeep: Upkeep, due: Erased, *, sound_too: bool) -> None:
    upkeep.erase_damaged_copies(folder, due)
    for kind in upkeep.databases:
        # Imported here, as half of the actors have no database.
        from talkak.actors.runtime.database import open_database, scrub, transaction
        from talkak.actors.runtime.repair.replacing import reduce_to_readable_rows

        for path in [*damaged_copies(folder, kind.pattern), *(folder.glob(kind.pattern) if sound_too else ())]:
            if find_damage(path, thorough=True):
                reduce_to_readable_rows(path, kind)
            with closing(open_database(path, kind.migrations)) as database:
                with transaction(database):
                    kind.erase(database, due)
                scrub(database)


def _cursor_in(folder: Path) -> Cursor:
    path = folder / ERASURE_CURSOR
    done = Document(path, _StoredCursor, 1).load()
    return Cursor(done.number, done.at or path.stat().st_mtime) if done else Cursor()


def _save_cursor_in(folder: Path, cursor: Cursor) -> None:
    Document(folder / ERASURE_CURSOR, _StoredCursor, 1).save(_StoredCursor(number=cursor.number, at=cursor.at))
