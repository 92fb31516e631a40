"""The index's tables, and what each record of the log does to them.

It keeps every line too, so that either of the log and the index can be made again from the other.
"""

import sqlite3
from typing import Any

from pydantic_core import to_json

from talkak.actors.graph_writer.store.records import LinkRecord, MarkRecord, NodeRecord, Record, decode
from talkak.actors.runtime.erasures import Erased

SCHEMA = """
CREATE TABLE state (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;
INSERT INTO state VALUES ('epoch', lower(hex(randomblob(8))));

CREATE TABLE records (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, ref TEXT NOT NULL, key TEXT NOT NULL, session TEXT, line BLOB NOT NULL,
    UNIQUE (ref, key)
);
CREATE INDEX records_by_session ON records (session) WHERE session IS NOT NULL;

CREATE TABLE nodes (
    id INTEGER PRIMARY KEY,
    node_id TEXT NOT NULL UNIQUE,
    record INTEGER NOT NULL,  -- the one that stands
    type TEXT NOT NULL,
    provenance TEXT NOT NULL,
    source TEXT NOT NULL,
    at REAL NOT NULL,
    subject TEXT,
    repo TEXT,  -- this and the next are a change's
    hash TEXT,
    path TEXT,  -- the rest of a file's evidence, if it can turn stale
    file TEXT,
    digest TEXT,
    own INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'current',
    reason TEXT NOT NULL DEFAULT ''
);
CREATE INDEX nodes_by_time ON nodes (type, provenance, status, at, id, own);
CREATE INDEX nodes_by_subject ON nodes (subject, at) WHERE subject IS NOT NULL;

CREATE TABLE edges (
    source TEXT, type TEXT, target TEXT, at REAL NOT NULL, session TEXT, PRIMARY KEY (source, type, target)
) WITHOUT ROWID;
CREATE INDEX edges_by_target ON edges (target, type, at);
-- A commit's edges to its parents and files, which are most of all edges. Forwards they are read from its record.
CREATE TABLE commit_edges (target TEXT, at INTEGER, node INTEGER, PRIMARY KEY (target, at, node)) WITHOUT ROWID;

CREATE TABLE things (ref TEXT PRIMARY KEY, record INTEGER NOT NULL, kind TEXT, session TEXT, at REAL) WITHOUT ROWID;
CREATE INDEX things_by_session ON things (session, kind, at);

-- The record feed's notes, which it makes again when it reads the record anew.
CREATE TABLE passes (
    suite TEXT, at REAL, part TEXT, session TEXT NOT NULL, PRIMARY KEY (suite, at, part)
) WITHOUT ROWID;
CREATE TABLE edits (session TEXT, at REAL, file TEXT, prompt TEXT, PRIMARY KEY (session, at, file)) WITHOUT ROWID;
CREATE TABLE spellings (file TEXT, path TEXT, session TEXT, PRIMARY KEY (file, path)) WITHOUT ROWID;  -- in worktrees
CREATE TABLE committings (
    at REAL, session TEXT, hash TEXT, ended REAL NOT NULL, command TEXT NOT NULL, PRIMARY KEY (at, session, hash)
) WITHOUT ROWID;
CREATE INDEX committings_by_hash ON committings (hash)
"""

# A retired node comes back only by the user's word, and an older statement never displaces a newer one.
_PUT_NODE = """
INSERT INTO nodes (node_id, record, type, provenance, source, at, subject, repo, hash, path, file, digest, own)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (node_id) DO UPDATE SET
    record = excluded.record, provenance = excluded.provenance, source = excluded.source, at = excluded.at,
    subject = excluded.subject, path = excluded.path, file = excluded.file, digest = excluded.digest,
    status = iif(type = 'change' AND status != 'retired', status, 'current'),
    reason = iif(type = 'change' AND status != 'retired', reason, '')
WHERE excluded.source = 'user'
    OR (status != 'retired' AND excluded.at >= at AND (source != 'user' OR (type = 'metric' AND excluded.at > at)))
"""
_PUT_COMMIT_EDGES = """
INSERT OR IGNORE INTO commit_edges SELECT value, at, nodes.id FROM nodes CROSS JOIN json_each(?) WHERE node_id = ?
"""
_PUT_EDGE = "INSERT INTO edges VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET at = max(at, excluded.at)"

BY_SESSION = ("records", "things", "passes", "edits", "spellings", "committings")
DERIVED = ("nodes", "edges", "commit_edges", *BY_SESSION[1:])  # from the records, or from the sources
# The rows of erased sessions, and those that forks repeat of them.
_ERASED = """(session IN (SELECT value FROM json_each(:sessions))
    OR session IN (SELECT key FROM json_each(:forks)) AND {} <= (SELECT value FROM json_each(:forks) AS fork
        WHERE fork.key = session))"""
_TIMES = {
    "records": "iif(json_valid(CAST(line AS TEXT)), json_extract(CAST(line AS TEXT), '$.at'), 0)",
    "spellings": "NULL",
}


def insert(database: sqlite3.Connection, record: Record, line: bytes) -> bool:
    """Add a record to the index. False if the index holds it already."""
    added = database.execute(
        "INSERT OR IGNORE INTO records (ref, key, session, line) VALUES (?, ?, ?, ?)",
        (record.ref, record.key, record.session, line),
    )
    if not added.rowcount or added.lastrowid is None:
        return False
    apply(database, record, added.lastrowid)
    return True


def holds_erased(database: sqlite3.Connection, erased: Erased) -> bool:
    return any(_with_erased(database, "SELECT 1", table, erased) for table in BY_SESSION)


def delete_erased(database: sqlite3.Connection, erased: Erased) -> set[str]:
    """Returns the refs of the deleted records. A node that other records state too falls back on those."""
    refs = {ref for (ref,) in _with_erased(database, "SELECT ref", "records", erased)}
    for table in BY_SESSION:
        _with_erased(database, "DELETE", table, erased)
    for ref in refs:
        database.execute("DELETE FROM nodes WHERE node_id = ?", [ref])
        database.execute("DELETE FROM edges WHERE source = ?", [ref])
        for seq, line in database.execute("SELECT seq, line FROM records WHERE ref = ? ORDER BY seq", [ref]).fetchall():
            apply(database, decode(line), seq)
    return refs


def _with_erased(database: sqlite3.Connection, verb: str, table: str, erased: Erased) -> list[Any]:
    named = {"sessions": to_json(erased.sessions).decode(), "forks": to_json(erased.forks).decode()}
    return database.execute(f"{verb} FROM {table} WHERE {_ERASED.format(_TIMES.get(table, 'at'))}", named).fetchall()


def apply(database: sqlite3.Connection, record: Record, seq: int) -> None:
    ref, at = record.ref, record.at
    if isinstance(record, NodeRecord):
        e = record.evidence
        commit = (e.repo, e.commit) if record.node_type == "change" else (None, None)
        watched = (e.path, e.file, e.digest) if e.digest else (None, None, None)
        kind = (record.node_type, record.provenance, e.source)
        database.execute(_PUT_NODE, (ref, seq, *kind, at, record.subject, *commit, *watched, record.own))
        if record.node_type == "change":
            database.execute(_PUT_COMMIT_EDGES, (to_json([edge["target"] for edge in record.edges]).decode(), ref))
            return
    elif isinstance(record, MarkRecord):
        database.execute(
            "UPDATE nodes SET status = ?, reason = ? WHERE node_id = ? AND status != 'retired'",
            (record.status, record.reason, ref),
        )
    elif isinstance(record, LinkRecord):
        if record.thing:
            row = (ref, seq, record.thing.kind, record.session, at)
            database.execute("INSERT OR REPLACE INTO things VALUES (?, ?, ?, ?, ?)", row)
        types = {edge["type"] for edge in record.edges}
        if "claimed_in" in types:
            database.execute("DELETE FROM edges WHERE source = ? AND type = 'claimed_in'", (ref,))
        if "made_in" in types:
            database.execute("UPDATE nodes SET own = 1 WHERE node_id = ?", (ref,))
    if record.edges:
        database.executemany(
            _PUT_EDGE, [(ref, edge["type"], edge["target"], at, record.session) for edge in record.edges]
        )
