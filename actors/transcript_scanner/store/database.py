"""The record's writing connection. Once it is open, only the worker thread uses it: see `RecordStore.run`."""

import asyncio
import ctypes
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import fields
from operator import attrgetter
from pathlib import Path
from typing import TypeVar

import orjson

from talkak.actors.runtime.database import open_database, transaction
from talkak.actors.transcript_scanner.store.entries import Stored
from talkak.actors.transcript_scanner.store.schema import ERASED_SCHEMA, IDS_PER_SECOND, SCHEMA
from talkak.actors.transcript_scanner.store.words import HAS_PATH, indexed, tag

T = TypeVar("T")

_COLUMNS = [column.name for column in fields(Stored)]
_values = attrgetter(*_COLUMNS)
_CACHE_KIB = 40_000
IN = "IN (SELECT value FROM json_each(?))"


def array(values: Iterable[object]) -> str:
    """The parameter for `IN`."""
    return orjson.dumps(list(values)).decode()


class Tables:
    """Reads and writes the entries of any record, keeping its index in step."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def setting(self, name: str) -> str:
        found = self.database.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
        return str(found[0]) if found else ""

    def set(self, name: str, value: object) -> None:
        self.database.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [name, str(value)])

    def load(self, keys: Iterable[int]) -> list[Stored]:
        rows = self.database.execute(f"SELECT {', '.join(_COLUMNS)} FROM entries WHERE key {IN}", [array(keys)])
        return [Stored(*row) for row in rows]

    def insert(self, entries: list[Stored]) -> None:
        ids = _Ids(self.database)
        for entry in entries:
            entry.id = entry.id or ids.take(entry.at)
        self.database.executemany(
            f"INSERT INTO entries ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})",
            map(_values, entries),
        )
        self.index(entries)

    def index(self, entries: list[Stored]) -> None:
        self.database.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", self._indexed(entries))

    def free_id_after(self, id: int) -> int:
        return _Ids(self.database).take((id + 1) / IDS_PER_SECOND)

    def delete(self, entries: list[Stored]) -> None:
        """The entries must be as `load` gave them."""
        self._unindex(entries)
        self.database.execute(f"DELETE FROM entries WHERE id {IN}", [array(entry.id for entry in entries)])

    def change_text(self, changes: list[tuple[Stored, Stored]]) -> None:
        """Each entry as `load` gave it, and as it is to be. It keeps its cursor, so readers do not get it again."""
        self._unindex([old for old, _ in changes])
        self.database.executemany(
            "UPDATE entries SET text = ?, output = ?, path = ? WHERE id = ?",
            [(new.text, new.output, new.path, new.id) for _, new in changes],
        )
        self.index([new for _, new in changes])

    def _unindex(self, entries: list[Stored]) -> None:
        self.database.executemany(
            "INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)", self._indexed(entries)
        )

    def _indexed(self, entries: list[Stored]) -> Iterator[tuple[int, str]]:
        sessions = array({entry.session for entry in entries})
        scopes = dict(self.database.execute(f"SELECT id, scope FROM sessions WHERE id {IN}", [sessions]))
        # FTS5 starts a new segment whenever a rowid falls.
        for entry in sorted(entries, key=attrgetter("id")):
            words = indexed(searchable(entry.kind, entry.tool, entry.path, entry.text, entry.output))
            properties = entry.kind, scopes[entry.session], *([HAS_PATH] if entry.path else [])
            yield entry.id, " ".join([words, *map(tag, properties)])


class RecordStore(Tables):
    def __init__(self, folder: Path) -> None:
        self.path = folder / "record.sqlite"
        # What a power cut takes is read again from the transcripts, as their bookmarks go with it.
        super().__init__(open_database(self.path, [SCHEMA], synced=False))
        self.database.executescript(
            f"PRAGMA cache_size = -{_CACHE_KIB}; PRAGMA wal_autocheckpoint = 16000; PRAGMA temp_store = MEMORY;"
            "PRAGMA journal_size_limit = 4000000"
        )
        self.erased = open_database(folder / "erased.sqlite", [ERASED_SCHEMA])
        self._worker = ThreadPoolExecutor(1)

    async def run(self, work: Callable[[], T]) -> T:
        """Writes take turns in one thread, while the loop goes on answering from a reading connection."""
        return await asyncio.wrap_future(self._worker.submit(work))

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with transaction(self.database):
            yield self.database

    def rest(self) -> None:
        """Give back the memory and the log that heavy writing took."""
        self.database.executescript("PRAGMA wal_checkpoint(TRUNCATE); PRAGMA shrink_memory")
        # glibc keeps freed memory unless it is told: about 25 MB after an import of 120 MB.
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)


class _Ids:
    """Gives out the first free id at or after a time."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._next: dict[int, int] = {}  # a taken id -> where to look next

    def take(self, at: float) -> int:
        passed = [int(at * IDS_PER_SECOND)]
        while passed[-1] in self._next or self._is_stored(passed[-1]):
            passed.append(self._next.get(passed[-1], passed[-1] + 1))
        self._next.update(dict.fromkeys(passed, passed[-1] + 1))
        return passed[-1]

    def _is_stored(self, id: int) -> bool:
        return bool(self._database.execute("SELECT 1 FROM entries WHERE id = ?", [id]).fetchall())


def searchable(kind: str, tool: str, path: str, text: str, output: str) -> str:
    return "\n".join(filter(None, (tool if kind == "tool" else "", text, path, output)))
