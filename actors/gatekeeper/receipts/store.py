"""receipts.sqlite: the receipts, and the evidence that later claims will be checked against."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import TypeAdapter

from talkak.actors.gatekeeper.receipts.basis import Basis
from talkak.actors.runtime.database import open_database
from talkak.actors.runtime.erasures import Erased
from talkak.proto.messages.receipts import Receipt, ReceiptList

SCHEMA = """
CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE receipts (
    id TEXT PRIMARY KEY, revision INTEGER NOT NULL UNIQUE, project TEXT NOT NULL, pane TEXT NOT NULL,
    session TEXT NOT NULL, at REAL NOT NULL, current INTEGER NOT NULL,
    standing_in TEXT,  -- the tree, as long as the receipt is verified
    receipt TEXT NOT NULL
);
CREATE INDEX receipts_by_time ON receipts (at);
CREATE INDEX receipts_by_pane ON receipts (pane, at);
CREATE INDEX receipts_by_session ON receipts (session, at);
CREATE INDEX receipts_by_project ON receipts (project, at);
CREATE INDEX receipts_current ON receipts (pane) WHERE current;
CREATE INDEX receipts_standing ON receipts (standing_in) WHERE standing_in IS NOT NULL;
CREATE TABLE sessions (
    session TEXT PRIMARY KEY, project TEXT NOT NULL, at REAL NOT NULL,
    changed_files INTEGER NOT NULL DEFAULT 0,  -- in this turn
    stashed INTEGER  -- the activity that ran a `git stash` which has not been popped
) WITHOUT ROWID;
CREATE TABLE runs (
    session TEXT NOT NULL, number INTEGER NOT NULL, position INTEGER NOT NULL, project TEXT NOT NULL, at REAL NOT NULL,
    kind TEXT NOT NULL, run TEXT NOT NULL, PRIMARY KEY (session, number, position)
);
CREATE TABLE changes (
    path TEXT NOT NULL, session TEXT NOT NULL, reformats INTEGER NOT NULL, project TEXT NOT NULL, at REAL NOT NULL,
    number INTEGER NOT NULL, position INTEGER NOT NULL, PRIMARY KEY (path, session, reformats)
) WITHOUT ROWID
"""
# Receipts become true of content. Those stored before were judged by file times, so none stays verified.
CONTENT = """
CREATE TABLE bases (
    id TEXT PRIMARY KEY, tree TEXT NOT NULL, session TEXT NOT NULL, project TEXT NOT NULL, at REAL NOT NULL,
    basis TEXT NOT NULL
);
CREATE INDEX bases_by_tree ON bases (tree, at);
CREATE TABLE edits (
    path TEXT NOT NULL, session TEXT NOT NULL, project TEXT NOT NULL, at REAL NOT NULL, number INTEGER NOT NULL,
    PRIMARY KEY (path, session)
) WITHOUT ROWID;
CREATE TABLE writes (
    session TEXT NOT NULL, tree TEXT NOT NULL, project TEXT NOT NULL, at REAL NOT NULL,
    first_at REAL NOT NULL, turn_at REAL NOT NULL, first_in_turn_at REAL NOT NULL, PRIMARY KEY (session, tree)
) WITHOUT ROWID;
INSERT INTO edits SELECT path, session, project, at, number FROM changes WHERE NOT reformats;
DROP TABLE changes;
ALTER TABLE sessions ADD COLUMN began_at REAL NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN turn_at REAL NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN cwd TEXT NOT NULL DEFAULT '';
UPDATE sessions SET began_at = coalesce((SELECT min(at) - 1 FROM runs WHERE session = sessions.session), at);
UPDATE receipts SET receipt = json_set(receipt, '$.verdict', 'stale', '$.reason',
    'An earlier version of Talkak verified it, and kept no record of the files. ' || json_extract(receipt, '$.reason')
) WHERE standing_in IS NOT NULL AND json_valid(receipt);
DROP INDEX receipts_standing;
UPDATE receipts SET standing_in = NULL;
ALTER TABLE receipts RENAME COLUMN standing_in TO verified
"""
MIGRATIONS = [SCHEMA, CONTENT]
EVIDENCE_TABLES = ("sessions", "runs", "edits", "writes")
FOLLOWED_IN_A_TREE = 10  # besides those that are verified, or on a badge
_BASIS = TypeAdapter(Basis)


class ReceiptStore:
    """Callers group writes with `transaction(store.database)`."""

    def __init__(self, path: Path) -> None:
        self.database: sqlite3.Connection = open_database(path, MIGRATIONS)

    def counter(self, name: str) -> int:
        row = self.database.execute("SELECT value FROM counters WHERE name = ?", (name,)).fetchone()
        return int(row[0]) if row else 0

    def set_counter(self, name: str, value: int) -> None:
        self.database.execute("REPLACE INTO counters VALUES (?, ?)", (name, value))

    def save(self, receipts: Iterable[Receipt], now: float) -> list[Receipt]:
        """Returns them with their new revisions."""
        # From the clock, so that readers' cursors hold if a repair loses the counter.
        first = max(self.counter("revision") + 1, int(now * 1000))
        saved = [receipt.model_copy(update={"revision": n}) for n, receipt in enumerate(receipts, first)]
        for r in saved:
            verified = r.verdict == "verified" or None
            self.database.execute(
                "INSERT INTO receipts VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (id) DO UPDATE"
                " SET revision = ?2, current = ?7, verified = ?8, receipt = ?9",
                (r.id, r.revision, r.project, r.pane, r.session, r.at, r.current, verified, r.model_dump_json()),
            )
        if saved:
            self.set_counter("revision", saved[-1].revision)
        return saved

    def find(self, request: ReceiptList, panes: Sequence[str] | None = None) -> list[Receipt]:
        filters = {
            "pane = ?": request.pane,
            "pane IN (SELECT value FROM json_each(?))": None if panes is None else json.dumps(panes),
            "session = ?": request.session,
            "project = ?": request.project,
            "at >= ?": request.since or None,
            "at <= ?": request.until,
            "revision > ?": request.after,
        }
        given = {test: value for test, value in filters.items() if value is not None}
        where = " AND ".join([*given, "current" if request.current else "true"])
        order = "at DESC, rowid" if request.after is None else "revision"
        return self._select(f"{where} ORDER BY {order} LIMIT ?", (*given.values(), request.limit))

    def by_id(self, ids: Sequence[str]) -> list[Receipt]:
        """Those that exist, in the order of `ids`."""
        found = {r.id: r for r in self._select("id IN (SELECT value FROM json_each(?))", [json.dumps(ids)])}
        return [found[name] for name in ids if name in found]

    def follow(self, receipt: Receipt, basis: Basis) -> None:
        """Keep what a saved receipt rests on. Old receipts of its tree that no longer hold stay as they are."""
        row = (receipt.id, receipt.tree, receipt.session, receipt.project, receipt.at, _BASIS.dump_json(basis).decode())
        self.database.execute("REPLACE INTO bases VALUES (?, ?, ?, ?, ?, ?)", row)
        self.database.execute(
            "DELETE FROM bases WHERE id IN (SELECT id FROM bases WHERE tree = ? ORDER BY at DESC LIMIT -1 OFFSET ?)"
            " AND NOT EXISTS (SELECT 1 FROM receipts WHERE id = bases.id AND (current OR verified))",
            (receipt.tree, FOLLOWED_IN_A_TREE),
        )

    def followed(self, tree: str) -> list[tuple[Receipt, Basis]]:
        rows = self.database.execute("SELECT receipt, basis FROM bases JOIN receipts USING (id) WHERE tree = ?", [tree])
        return [(Receipt.model_validate_json(receipt), _BASIS.validate_json(basis)) for receipt, basis in rows]

    def followed_trees(self, ids: Sequence[str] | None = None, panes: Sequence[str] | None = None) -> list[str]:
        """Of all followed receipts, or of those with these ids or panes."""
        query, values = "SELECT DISTINCT tree FROM bases", []
        if ids is not None or panes is not None:
            column = "pane" if ids is None else "id"
            query += f" JOIN receipts USING (id) WHERE {column} IN (SELECT value FROM json_each(?))"
            values = [json.dumps(panes if ids is None else ids)]
        return [tree for (tree,) in self.database.execute(query, values)]

    def _select(self, where: str, values: Sequence[object]) -> list[Receipt]:
        rows = self.database.execute(f"SELECT receipt FROM receipts WHERE {where}", values).fetchall()
        return [Receipt.model_validate_json(text) for (text,) in rows]


def erase_rows(database: sqlite3.Connection, erased: Erased) -> None:
    for table in ("receipts", "bases", *EVIDENCE_TABLES):
        erased.delete_from(database, table)
