"""Makes a salvaged record whole: sessions for entries that lost theirs, the index, the sums, and what to read again."""

import sqlite3
from typing import TYPE_CHECKING

from talkak.actors.transcript_scanner.maintenance.deleting import first_prompt
from talkak.actors.transcript_scanner.store.database import Tables
from talkak.actors.transcript_scanner.store.entries import key_of
from talkak.actors.transcript_scanner.store.schema import NAMELESS_OPENED_AT
from talkak.actors.transcript_scanner.store.sums import Touched
from talkak.proto.messages.workspace import RECOVERED

if TYPE_CHECKING:
    from talkak.actors.runtime.repair.salvage import Salvage

DERIVED = ("words_data", "words_idx", "words_config", "token_sums", "entry_sums")
_AT_ONCE = 2000


def rebuild(database: sqlite3.Connection, salvage: "Salvage") -> None:
    if salvage.lost:
        _drop_loose_ends(database)
        _restore_sessions(database, salvage)
        # Transcripts are read from their start, and the owners of facts send them all again. Keys prevent doubles.
        database.execute("UPDATE files SET stamp = NULL, bookmark = NULL")
        database.execute("DELETE FROM settings WHERE name LIKE 'cursor of %'")
    if not salvage.is_whole("sqlite_sequence"):
        # Cursors might be given out twice, so readers must start again.
        database.execute("UPDATE settings SET value = lower(hex(randomblob(8))) WHERE name = 'record'")
    tables, keys = Tables(database), database.execute("SELECT key FROM entries ORDER BY id")
    while batch := keys.fetchmany(_AT_ONCE):
        tables.index(tables.load(key for (key,) in batch))
    touched = Touched()
    for (session,) in database.execute("SELECT id FROM sessions WHERE agent != ''"):
        touched.add(session, 0)
        touched.add(session, 2**34)
    for session, at in database.execute("SELECT session, at FROM entries WHERE kind = 'decision'"):
        touched.add(session, at)  # it may have come before its session
    touched.sum_up(database)


def _drop_loose_ends(database: sqlite3.Connection) -> None:
    """Drop each commit, node or decision that lost any of its rows: its owner sends it again."""
    database.execute(
        """DELETE FROM entries WHERE kind IN ('commit', 'node', 'decision')
        AND (id NOT IN (SELECT entry FROM facts) OR session NOT IN (SELECT id FROM sessions))"""
    )
    for table in ("facts", "inherited"):
        database.execute(f"DELETE FROM {table} WHERE entry NOT IN (SELECT id FROM entries)")


def _restore_sessions(database: sqlite3.Connection, salvage: "Salvage") -> None:
    """The indexes of `sessions` hold the name, the project, the agent and the scope, and `files` holds the folder."""
    names = {id: name for name, id in salvage.rows_of("sqlite_autoindex_sessions_1")}
    places = {id: place for *place, id in salvage.rows_of("sessions_by_project")}
    folders = dict(database.execute("SELECT session, cwd FROM files"))
    lost = database.execute(
        """SELECT session, min(at), max(at) FROM (
            SELECT session, at FROM entries UNION ALL SELECT session, at FROM responses
            UNION ALL SELECT inherited.session, at + 1 FROM inherited JOIN entries ON id = entry
        ) WHERE session NOT IN (SELECT id FROM sessions) GROUP BY session"""
    )
    for id, first, last in lost.fetchall():
        name, opened_at = (names[id], first) if id in names else (f"recovered-{id}-{first:.0f}", NAMELESS_OPENED_AT)
        project, agent, scope = places.get(id, (RECOVERED, "unknown", 0))
        database.execute(
            """INSERT INTO sessions (id, name, project, agent, cwd, scope, opened_at, written_at, title)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            [
                id,
                name,
                project,
                agent,
                folders.get(key_of(name), ""),
                scope,
                opened_at,
                last,
                first_prompt(database, id),
            ],
        )
