"""The `files` table: how far each source was read, so that a source which has not changed is never opened again."""

import os
from collections.abc import Iterable
from typing import NamedTuple

import orjson

from talkak.actors.agents.history import Bookmark, Source
from talkak.actors.agents.transcript import Header
from talkak.actors.transcript_scanner.ingest.chunks import Chunk
from talkak.actors.transcript_scanner.store.database import IN, RecordStore, array
from talkak.actors.transcript_scanner.store.entries import key_of

_REWIND = "UPDATE files SET stamp = NULL, bookmark = NULL"


class Seen(NamedTuple):
    stamp: int | None
    cwd: str
    session: int
    read: bool

    def is_current(self, source: Source) -> bool:
        return self.stamp == _stamp(source)


def seen(store: RecordStore, sources: Iterable[Source]) -> list[tuple[Source, Seen | None]]:
    keyed = {key_of(source.name): source for source in sources}
    columns = "path, stamp, cwd, session, bookmark IS NOT NULL"
    rows = store.database.execute(f"SELECT {columns} FROM files WHERE path {IN}", [array(keyed)])
    found = {row[0]: Seen(*row[1:]) for row in rows}
    return [(source, found.get(key)) for key, source in keyed.items()]


def bookmark(store: RecordStore, source: Source) -> tuple[Header, Bookmark] | None:
    row = store.database.execute("SELECT bookmark FROM files WHERE path = ?", [key_of(source.name)]).fetchone()
    if not row or not row[0]:
        return None
    header, place = orjson.loads(row[0])
    return Header(*header), place


def note_read(store: RecordStore, chunk: Chunk) -> None:
    place = orjson.dumps([chunk.header, chunk.progress.bookmark], default=list).decode(errors="replace")
    _note(store, chunk.source, _stamp(chunk.source) if chunk.progress.finished else None, chunk.header, place)


def note_passed_over(store: RecordStore, source: Source, header: Header | None) -> None:
    """A source that is noted with its header is read once its folder is granted. Without one, it waits for a change."""
    _note(store, source, _stamp(source), header, None)


def rewind_after_upgrade(store: RecordStore, build: str) -> None:
    """Rewinds each source in which another version of the parsers skipped records, or found no header."""
    if store.setting("read by") != build:
        with store.writing() as database:
            paths = {key_of(os.fsdecode(path)) for (path,) in database.execute("SELECT path FROM skipped")}
            database.execute(f"{_REWIND} WHERE path {IN} OR cwd = ''", [array(paths)])
            store.set("read by", build)


def rewind_sessions(store: RecordStore, session_keys: list[int]) -> None:
    if session_keys:
        store.database.execute(f"{_REWIND} WHERE session {IN}", [array(session_keys)])


def _note(store: RecordStore, source: Source, stamp: int | None, header: Header | None, place: str | None) -> None:
    whose = (header.cwd, key_of(header.session)) if header else ("", 0)
    store.database.execute(
        "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?)", [key_of(source.name), stamp, *whose, place]
    )


def _stamp(source: Source) -> int:
    return key_of(" ".join(map(str, source.version)))
