"""Deletes what is erased from one record: the one in use, or a copy."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing

from talkak.actors.runtime.erasures import Erased
from talkak.actors.transcript_scanner.store.database import IN, Tables, array
from talkak.actors.transcript_scanner.store.entries import key_of, title_of
from talkak.actors.transcript_scanner.store.schema import NAMELESS_OPENED_AT
from talkak.actors.transcript_scanner.store.sums import Touched
from talkak.proto.host.stores import open_reader
from talkak.proto.messages.record import Erasure

_AT_ONCE = 2000
_FACTS = "SELECT key FROM facts JOIN entries ON id = entry WHERE kind != 'commit'"
_BY_SESSION = ("inherited", "responses", "token_sums", "entry_sums", "skipped")


def fork_key(session: str) -> int:
    """The erased key that marks a fork of an erased session, whose titles would tell of the erased session."""
    return key_of(f"fork of an erased session {session}")


def erase_rows(database: sqlite3.Connection, erased: Erased) -> list[int]:
    """Delete the erased sessions' rows. Returns the keys that must never be imported again."""
    tables = Tables(database)
    barred = [key for erasure in erased.erasures for key in _erase(tables, erasure)]
    barred += _repair_forks(tables, _held_by_others(database, erased))
    # Until its segments are merged, the index still holds the deleted words.
    database.execute("INSERT INTO words (words) VALUES ('optimize')")
    return barred


def _repair_forks(tables: Tables, keys: Sequence[int]) -> list[int]:
    """A fork loses the entries with these keys, those that it inherited, and its title. Returns each `fork_key`."""
    database, touched = tables.database, Touched()
    forks = _delete(tables, keys, touched)
    database.execute("DELETE FROM facts WHERE entry NOT IN (SELECT id FROM entries)")
    lost = "DELETE FROM inherited WHERE entry NOT IN (SELECT id FROM entries) RETURNING session"
    names = []
    for fork in forks | {session for (session,) in database.execute(lost)}:
        query = "UPDATE sessions SET title = ?, parent = NULL WHERE id = ? RETURNING name"
        names += [name for (name,) in database.execute(query, [first_prompt(database, fork), fork])]
        touched.add(fork, 0)
    touched.sum_up(database)
    return list(map(fork_key, names))


def first_prompt(database: sqlite3.Connection, session: int) -> str:
    """The session's first prompt, shortened to a title."""
    query = "SELECT text FROM entries WHERE session = ? AND kind = 'prompt' ORDER BY id LIMIT 1"
    return title_of((database.execute(query, [session]).fetchone() or [""])[0])


def _erase(tables: Tables, erasure: Erasure) -> list[int]:
    database = tables.database
    # An older copy of the record may hold sessions of the project that the erasure does not name.
    found = database.execute(
        f"SELECT id, name FROM sessions WHERE name {IN} OR project = ? AND opened_at <= ?",
        [array(erasure.sessions), erasure.project, erasure.at],
    ).fetchall()
    sessions, names = array(id for id, _ in found), array([*erasure.sessions, *(name for _, name in found)])

    def keys(query: str, among: str) -> list[int]:
        return [key for (key,) in database.execute(query, [among])]

    owned = keys(f"SELECT key FROM entries WHERE session {IN}", sessions)
    counted = keys(f"SELECT key FROM responses WHERE session {IN}", sessions)
    facts = keys(f"{_FACTS} AND facts.session {IN}", names)
    for fork in erasure.forks.items():
        facts += [key for (key,) in database.execute(f"{_FACTS} AND facts.session = ? AND at <= ?", fork)]
    _delete(tables, [*owned, *facts], Touched())
    for table in _BY_SESSION:
        database.execute(f"DELETE FROM {table} WHERE session {IN}", [sessions])
    database.execute(f"DELETE FROM sessions WHERE id {IN}", [sessions])
    database.execute(f"UPDATE facts SET session = NULL WHERE session {IN}", [names])
    database.execute("DELETE FROM projects WHERE id = ? AND removed", [erasure.project])
    return owned + counted


def _delete(tables: Tables, keys: Sequence[int], touched: Touched) -> set[int]:
    """Delete the entries with these keys. Returns the sessions that held them."""
    holders = set()
    for start in range(0, len(keys), _AT_ONCE):
        entries = tables.load(keys[start : start + _AT_ONCE])
        tables.delete(entries)
        for entry in entries:
            holders.add(entry.session)
            touched.add(entry.session, entry.at)
    return holders


def _held_by_others(database: sqlite3.Connection, erased: Erased) -> list[int]:
    """The erased entries that are stored under a fork, or under a session whose name a repair could not recover."""
    query = f"SELECT key FROM entries WHERE session IN (SELECT id FROM sessions WHERE opened_at = ? OR name {IN})"
    keys = [key for (key,) in database.execute(query, [NAMELESS_OPENED_AT, array(erased.forks)])]
    if not keys:
        return []
    with closing(open_reader(erased.record_folder / "erased.sqlite")) as barred:
        return [key for (key,) in barred.execute(f"SELECT key FROM erased WHERE key {IN}", [array(keys)])]
