"""One project's graph. A write reaches the log, durably, before the index commits it or anyone is told."""

import contextlib
import logging
import re
import sqlite3
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from talkak.actors.common import remasking
from talkak.actors.graph_writer.store import index, records, validator
from talkak.actors.graph_writer.store.log import Extent, Log
from talkak.actors.graph_writer.store.records import NodeRecord, Record
from talkak.actors.runtime.database import open_database, transaction
from talkak.actors.runtime.files import refuse_newer
from talkak.actors.runtime.upkeep import DatabaseKind, repair_databases
from talkak.proto.errors import Refused, Unavailable

CACHE_KB, WAL_PAGES = 2000, 1000
BULK_CACHE_KB, BULK_WAL_PAGES = 12_000, 16_000
_VERSION = re.compile(rb'"schema_version": ?(\d{1,9})')
log = logging.getLogger(__name__)


def _mark_salvaged(database: sqlite3.Connection, _: object) -> None:
    """The cursors go, so that the sources are read again. Opening the graph fills the rest from the records."""
    database.execute("DELETE FROM state WHERE name != 'since'")
    database.execute("INSERT INTO state VALUES ('epoch', lower(hex(randomblob(8)))), ('salvaged', 1)")


INDEXES = DatabaseKind(
    "*.sqlite",
    [index.SCHEMA],
    index.delete_erased,
    index.DERIVED,
    _mark_salvaged,
    sources={"records": "the graph's log"},
    checked_at_start=False,
)


class Graph:
    """Opening a graph checks and heals all of it, which is slow, so open it in a thread."""

    def __init__(self, folder: Path, project: str, forgotten: Collection[str] = ()) -> None:
        self.project = project
        self.log, self.index_path = Log(folder / f"{project}.jsonl"), folder / f"{project}.sqlite"
        self.on_write: Callable[[list[str]], object] = lambda nodes: None
        self.on_tampering: Callable[[], object] = lambda: None
        self._forgotten = forgotten
        self._bulk = False
        self._lines: list[bytes] = []
        self._touched: list[str] = []
        self._database: sqlite3.Connection | None = None
        try:
            self._open_index()
            self.make_room(bulk=self.log.size() - self._extent().size > BULK_CACHE_KB * 100)
            self._reconcile()
            self.make_room(bulk=False)
            if not self.log.size() and remasking.is_due(self.database):
                remasking.finish(self.database)  # all that a new graph gets is masked by today's rules
        except BaseException:
            self.close()
            raise
        self.epoch: str = self.state("epoch")

    @property
    def database(self) -> sqlite3.Connection:
        if not self._database:
            raise Unavailable("The graph's index is being made anew. Try again.")
        return self._database

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def rows(self, query: str, *values: object) -> list[Any]:
        return self.database.execute(query, values).fetchall()

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        row = self.database.execute(query, values).fetchone()
        return row and row[0]

    def state(self, name: str) -> Any:
        return self.value("SELECT value FROM state WHERE name = ?", name)

    def set_state(self, name: str, value: object) -> None:
        self.rows("INSERT OR REPLACE INTO state VALUES (?, ?)", name, value)

    def holds(self, ref: str, key: str) -> bool:
        return bool(self.value("SELECT 1 FROM records WHERE ref = ? AND key = ?", ref, key))

    def statement(self, node_id: str) -> NodeRecord | None:
        """The record that stands for a node."""
        line = self.value("SELECT line FROM nodes JOIN records ON seq = record WHERE node_id = ?", node_id)
        return NodeRecord.model_validate_json(line) if line else None

    def status(self, node_id: str) -> str | None:
        status: str | None = self.value("SELECT status FROM nodes WHERE node_id = ?", node_id)
        return status

    def make_room(self, *, bulk: bool) -> None:
        """Hashes land all over the index, so a history goes in much faster with more of it in memory."""
        if bulk != self._bulk:
            self._bulk = bulk
            cache, pages = (BULK_CACHE_KB, BULK_WAL_PAGES) if bulk else (CACHE_KB, WAL_PAGES)
            self.database.executescript(f"PRAGMA cache_size = -{cache}; PRAGMA wal_autocheckpoint = {pages}")
            if not bulk:
                self.database.executescript("PRAGMA shrink_memory; PRAGMA wal_checkpoint(TRUNCATE)")

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """All that is added inside, with any cursor set there, is stored together or not at all. Do not await in it."""
        before = self._extent()
        if self.log.size() != before.size:
            self.on_tampering()
            raise Unavailable("The graph's log was changed from outside, and is being healed. Try again.")
        self._lines, self._touched = [], []
        try:
            with transaction(self.database):
                yield
                if data := b"".join(self._lines):
                    self._set_extent(before.plus(data))
                    self.log.append(data)
        except BaseException:
            self.log.take_back(before.size)
            raise
        if self._lines:
            self._lines = []
            self.on_write(self._touched)

    def add(self, record: Record) -> bool:
        """Store a record. False if it is stored already or its session was forgotten; `Refused` if it breaks a rule."""
        if record.session in self._forgotten:
            return False
        record = validator.admitted(record)
        line = records.encode(record)
        if not index.insert(self.database, record, line):
            return False
        self._lines.append(line)
        if record.op in ("node", "mark"):
            self._touched.append(record.ref)
        return True

    def rewrite_log(self) -> None:
        """Write the log anew from the index, in the transaction that the caller has open."""
        lines = self.database.execute("SELECT line FROM records ORDER BY seq")
        self._set_extent(self.log.replace(line for (line,) in lines))

    def _open_index(self) -> None:
        repair_databases(self.index_path.parent, [replace(INDEXES, pattern=self.index_path.name)])
        self._database = open_database(self.index_path, INDEXES.migrations, synced=False)  # the log is synced

    def _reconcile(self) -> None:
        """Whatever sound record either the log or the index holds ends up in both."""
        extent = self._extent()
        sound = self.log.starts_with(extent)
        salvaged = self.state("salvaged")
        if sound and self.log.size() == extent.size and not salvaged:
            return None
        with transaction(self.database):
            # The log has the records in their order, so those that a repair saved go in after it.
            saved = self.rows("SELECT line FROM records ORDER BY seq") if salvaged else []
            if salvaged:
                self.rows("DELETE FROM records")
                self.rows("DELETE FROM state WHERE name = 'salvaged'")
            for line in self.log.lines(extent.size if sound else 0):
                extent = extent.plus(line)
                sound &= self._absorb(line)
            changes = self.database.total_changes
            for (line,) in saved:
                self._absorb(line)
            sound &= self.database.total_changes == changes
            if sound:
                return self._set_extent(extent)
            log.error("%s was damaged, and is kept as %s", self.log.path, self.log.keep_copy())
            return self.rewrite_log()

    def _absorb(self, line: bytes) -> bool:
        if version := _VERSION.search(line, 0, 40):
            refuse_newer(self.log.path, int(version[1]), records.SCHEMA_VERSION)
        try:
            record = records.decode(line)
            validator.check(record)
        except (ValueError, Refused):
            return False
        index.insert(self.database, record, line.strip() + b"\n")
        return line.endswith(b"\n")

    def _extent(self) -> Extent:
        return Extent(self.state("log size") or 0, self.state("log crc") or 0)

    def _set_extent(self, extent: Extent) -> None:
        self.set_state("log size", extent.size)
        self.set_state("log crc", extent.crc)


def stored_projects(folder: Path) -> set[str]:
    """The ids of all projects that have graph files, removed projects too."""
    return {path.stem for pattern in ("*.jsonl", "*.sqlite") for path in folder.glob(pattern)}


def remove_index(path: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
