"""Stores chunks of transcripts. What forks repeat is stored once, and belongs to the session that came first."""

import os
from collections.abc import Iterable
from dataclasses import replace
from itertools import dropwhile
from typing import NamedTuple

from talkak.actors.common.masking import MASK
from talkak.actors.transcript_scanner.ingest.chunks import Chunk
from talkak.actors.transcript_scanner.maintenance.deleting import fork_key
from talkak.actors.transcript_scanner.store.database import IN, RecordStore, array
from talkak.actors.transcript_scanner.store.entries import Stored, clean_name, scope_of, title_of
from talkak.actors.transcript_scanner.store.schema import NAMELESS_OPENED_AT
from talkak.actors.transcript_scanner.store.sums import Touched
from talkak.proto.messages.record import RecordGrew

_SESSION = """
INSERT INTO sessions (name, project, agent, cwd, scope, opened_at, written_at, pane) VALUES (?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (name) DO UPDATE SET pane = coalesce(excluded.pane, pane), opened_at = min(opened_at, excluded.opened_at)
RETURNING id
"""
_RESPONSE = """
INSERT INTO responses VALUES (?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (key) DO UPDATE SET session = excluded.session,
    input = max(input, excluded.input), output = max(output, excluded.output),
    cache_read = max(cache_read, excluded.cache_read), cache_write = max(cache_write, excluded.cache_write)
"""


class _Known(NamedTuple):
    id: int
    session: int
    outcome: str | None


class ImportBatch:
    """The chunks that are stored in one transaction."""

    def __init__(self, store: RecordStore) -> None:
        self._store, self._database = store, store.database
        self._touched = Touched()
        self._new: dict[int, Stored] = {}  # inserted together at the end, which makes one segment of the index
        self._seniority: dict[int, tuple[float, float, int]] = {}

    def add(self, chunk: Chunk, pane: str | None) -> None:
        self._drop_erased(chunk)
        session = self._session(chunk, pane)
        self._adopt_decisions(session, chunk.header.session)
        if self._entries(session, chunk):
            self._keep_order(chunk)
        self._responses(session, chunk)
        path = os.fsencode(chunk.source.name)
        if chunk.from_start:
            self._database.execute("DELETE FROM skipped WHERE path = ?", [path])
        self._database.executemany(
            "INSERT INTO skipped VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET lines = lines + excluded.lines",
            [(path, reason, session, count) for reason, count in chunk.skipped.items()],
        )

    def finish(self) -> RecordGrew:
        self._flush()
        return self._touched.sum_up(self._database)

    def _drop_erased(self, chunk: Chunk) -> None:
        mark = fork_key(chunk.header.session)
        asked = array([*chunk.entries, *chunk.responses, mark])
        erased = {key for (key,) in self._store.erased.execute(f"SELECT key FROM erased WHERE key {IN}", [asked])}
        for key in erased:
            chunk.entries.pop(key, None)
            chunk.responses.pop(key, None)
        if erased:
            chunk.title = ""  # it came with the erased history
            if mark not in erased:
                self._store.erased.execute("INSERT INTO erased VALUES (?)", [mark])

    def _keep_order(self, chunk: Chunk) -> None:
        """An entry that is read late gets the last id of its instant, so the entries that follow it move behind it."""
        self._flush()
        rows = self._database.execute(f"SELECT key, id, at FROM entries WHERE key {IN}", [array(chunk.entries)])
        places = {key: (id, at) for key, id, at in rows}
        previous_id, previous_at = 0, 0.0
        for key in chunk.entries:
            id, at = places[key]
            if id < previous_id and at >= previous_at:
                (entry,) = self._store.load([key])
                self._store.delete([entry])
                entry.id = self._store.free_id_after(previous_id)
                self._database.execute("UPDATE inherited SET entry = ? WHERE entry = ?", [entry.id, id])
                self._insert([entry])
                id = entry.id
            previous_id, previous_at = id, at

    def _session(self, chunk: Chunk, pane: str | None) -> int:
        header, source = chunk.header, chunk.source
        scope = scope_of(f"{source.agent} {header.cwd}")
        times = header.opened_at, source.written_at
        row = (header.session, chunk.project, source.agent, header.cwd, scope, *times, pane)
        session: int = self._database.execute(_SESSION, row).fetchall()[0][0]
        if not header.subagent:
            prompt = next((entry.text for entry in chunk.entries.values() if entry.kind == "prompt"), "")
            self._database.execute(
                "UPDATE sessions SET transcript = ?, headless = ?, parent = coalesce(?, parent),"
                " title = coalesce(nullif(?, ''), nullif(title, ''), ?) WHERE id = ?",
                [
                    clean_name(source.path),
                    header.headless,
                    header.parent,
                    *map(title_of, (chunk.title, prompt)),
                    session,
                ],
            )
        return session

    def _adopt_decisions(self, session: int, name: str) -> None:
        """A decision may have come before the transcript."""
        early = self._database.execute(
            "SELECT key FROM facts JOIN entries ON id = entry"
            " WHERE facts.session = ? AND kind = 'decision' AND entries.session != ?",
            [name, session],
        ).fetchall()
        if early:
            decisions = self._store.load(key for (key,) in early)
            self._store.delete(decisions)
            self._insert(replace(decision, session=session) for decision in decisions)

    def _entries(self, session: int, chunk: Chunk) -> bool:
        """Stores the chunk's entries. Returns True if a new entry comes before one that is stored already."""
        keys = [*chunk.entries, *chunk.endings]
        if not self._new.keys().isdisjoint(keys):
            self._flush()
        rows = self._database.execute(f"SELECT key, id, session, outcome FROM entries WHERE key {IN}", [array(keys)])
        known = {row[0]: _Known(*row[1:]) for row in rows}
        for key, entry in chunk.entries.items():
            if key not in known:
                entry.session, self._new[key] = session, entry
        owners = {key: self._owner(session, found.session) for key, found in known.items() if key in chunk.entries}
        for key, owner in owners.items():
            found = known[key]
            if found.session != session:
                heir = found.session if owner == session else session
                if self._rank(heir)[0] != NAMELESS_OPENED_AT:
                    self._database.execute("INSERT OR IGNORE INTO inherited VALUES (?, ?)", [heir, found.id])
                self._touched.add(heir, chunk.entries[key].at)
        running = {key for key, found in known.items() if found.outcome == "running"}
        ended = {key for key in running if key in chunk.endings or chunk.entries[key].outcome != "running"}
        moved = {key for key, owner in owners.items() if owner != known[key].session}
        self._rewrite(chunk, session, ended, moved)
        self._mask_anew(chunk, owners.keys())
        return any(key in known for key in dropwhile(known.__contains__, chunk.entries))

    def _rewrite(self, chunk: Chunk, session: int, ended: set[int], moved: set[int]) -> None:
        if not (stale := self._store.load(ended | moved)):
            return
        self._store.delete(stale)
        fresh = []
        for old in stale:
            self._touched.add(old.session, old.at)
            new = old
            if old.key in ended and old.key in chunk.endings:
                new.end(chunk.endings[old.key])
            elif old.key in ended:
                new = replace(chunk.entries[old.key], id=old.id, session=old.session, at=old.at)
            if old.key in moved:
                new.session = session
                self._database.execute("DELETE FROM inherited WHERE session = ? AND entry = ?", [session, old.id])
            fresh.append(new)
        self._insert(fresh)

    def _mask_anew(self, chunk: Chunk, known: Iterable[int]) -> None:
        """A command that is read again gets the masks of today's rules, which may cover less of it."""
        commands = self._store.load(key for key in known if chunk.entries[key].kind == "command")
        masked = ((old, chunk.entries[old.key].text) for old in commands if MASK in old.text)
        self._store.change_text([(old, replace(old, text=text)) for old, text in masked if text != old.text])

    def _responses(self, session: int, chunk: Chunk) -> None:
        known = self._database.execute(
            f"SELECT key, session, at FROM responses WHERE key {IN}", [array(chunk.responses)]
        )
        places = {key: (session, spent.at) for key, spent in chunk.responses.items()}
        for key, other, at in known.fetchall():
            self._touched.add(other, at)
            places[key] = (self._owner(session, other), at)
        for owner, at in places.values():
            self._touched.add(owner, at)
        self._database.executemany(
            _RESPONSE, [(key, *places[key], spent.model, *spent.tokens) for key, spent in chunk.responses.items()]
        )

    def _owner(self, *sessions: int) -> int:
        return min(sessions, key=self._rank)

    def _rank(self, session: int) -> tuple[float, float, int]:
        if session not in self._seniority:
            rank = "SELECT opened_at, written_at, id FROM sessions WHERE id = ?"
            self._seniority[session] = self._database.execute(rank, [session]).fetchone()
        return self._seniority[session]

    def _flush(self) -> None:
        self._insert(self._new.values())
        self._new.clear()

    def _insert(self, entries: Iterable[Stored]) -> None:
        listed = list(entries)
        self._store.insert(listed)
        for entry in listed:
            self._touched.add(entry.session, entry.at)
