"""summaries.sqlite: cards, the notebook, readings of limits, and a few marks."""

import hashlib
import sqlite3
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from talkak.actors.runtime.cursors import Cursor
from talkak.actors.runtime.database import open_database, scrub_in_thread, transaction
from talkak.actors.runtime.erasures import Erased
from talkak.proto.errors import NotFound
from talkak.proto.messages.cards import Card, CardContent, CardList, Term, TermList

TWIN_SECONDS = 60
_SAID = {"source", *CardContent.model_fields}

SCHEMA = """
CREATE TABLE cards (
    id TEXT PRIMARY KEY, at REAL NOT NULL, project TEXT NOT NULL, pane TEXT, session TEXT NOT NULL,
    activity INTEGER,  -- the number of the reply, if a hook told that it ended a turn
    card TEXT NOT NULL
);
CREATE INDEX cards_by_time ON cards (at);
CREATE INDEX cards_by_pane ON cards (pane, at);
CREATE INDEX cards_by_session ON cards (session, at);
CREATE TABLE terms (
    id TEXT PRIMARY KEY, at REAL NOT NULL, project TEXT, session TEXT, folded TEXT NOT NULL, term TEXT NOT NULL
);
CREATE INDEX terms_by_time ON terms (at);
CREATE TABLE allowances (
    agent TEXT, window_seconds REAL, at REAL, used_percent REAL NOT NULL, resets_at REAL NOT NULL,
    PRIMARY KEY (agent, window_seconds, at)
) WITHOUT ROWID;
CREATE TABLE contexts (pane TEXT PRIMARY KEY, mark TEXT NOT NULL, context TEXT);
CREATE TABLE marks (name TEXT PRIMARY KEY, value NOT NULL)
"""


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def term_id(*words: str | None) -> str:
    return "t" + hashlib.sha256(fold(repr(words)).encode()).hexdigest()[:10]


class SummaryStore:
    def __init__(self, path: Path) -> None:
        self.database: sqlite3.Connection = open_database(path, [SCHEMA])

    def mark(self, name: str) -> float:
        row = self.database.execute("SELECT value FROM marks WHERE name = ?", (name,)).fetchone()
        return float(row[0]) if row else 0

    def set_mark(self, name: str, value: float) -> None:
        self.database.execute("REPLACE INTO marks VALUES (?, ?)", (name, value))

    def record_cursor(self) -> Cursor:
        """Its mark is named for the record's id. Of several such marks, the last one written counts."""
        query = "SELECT name, value FROM marks WHERE name LIKE 'record %' ORDER BY rowid DESC LIMIT 1"
        row = self.database.execute(query).fetchone()
        return Cursor(int(row[1]), source=row[0].removeprefix("record ")) if row else Cursor()

    def set_record_cursor(self, cursor: Cursor) -> None:
        self.set_mark(f"record {cursor.source}", cursor.number)

    def add_card(self, card: Card, activity: int | None = None) -> None:
        row = (card.id, card.at, card.project, card.pane, card.session, activity, card.model_dump_json())
        self.database.execute("REPLACE INTO cards VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def remove_card(self, card: str) -> None:
        self.database.execute("DELETE FROM cards WHERE id = ?", (card,))

    def twin(self, card: Card, activity: int | None) -> str | None:
        """The id of the same block, if the record and the hooks have both told it."""
        query = "SELECT card, activity FROM cards WHERE session = ? AND at BETWEEN ? AND ? ORDER BY abs(at - ?)"
        around = (card.at - TWIN_SECONDS, card.at + TWIN_SECONDS, card.at)
        for text, number in self.database.execute(query, (card.session, *around)).fetchall():
            known = Card.model_validate_json(text)
            if not (number and activity) and known.model_dump(include=_SAID) == card.model_dump(include=_SAID):
                return known.id
        return None

    def cards(self, request: CardList) -> list[Card]:
        filters = request.model_dump(exclude={"limit"}, exclude_none=True)
        where = " AND ".join(f"{column} = ?" for column in filters) or "1"
        query = f"SELECT card FROM cards WHERE {where} ORDER BY at DESC LIMIT ?"
        rows = self.database.execute(query, (*filters.values(), request.limit))
        return [Card.model_validate_json(text) for (text,) in rows]

    def latest(self, panes: Iterable[str]) -> list[Card]:
        return [card for pane in panes for card in self.cards(CardList(pane=pane, limit=1))]

    def last_turn(self, session: str) -> tuple[Card | None, int]:
        """The card of the session's last reply, and that reply's number."""
        query = "SELECT card, activity FROM cards WHERE session = ? AND activity ORDER BY at DESC LIMIT 1"
        row = self.database.execute(query, (session,)).fetchone()
        return (Card.model_validate_json(row[0]), row[1]) if row else (None, 0)

    def turn_near(self, session: str, at: float) -> Card | None:
        """The card of the reply that ended closest to that time."""
        query = "SELECT card FROM cards WHERE session = ? AND activity ORDER BY abs(at - ?) LIMIT 1"
        row = self.database.execute(query, (session, at)).fetchone()
        return Card.model_validate_json(row[0]) if row else None

    def add_term(self, term: Term) -> None:
        folded = fold("\n".join((term.text, term.original, term.note))).replace("\0", "")  # zeros would pass for damage
        row = (term.id, term.at, term.project, term.session, folded, term.model_dump_json())
        self.database.execute("REPLACE INTO terms VALUES (?, ?, ?, ?, ?, ?)", row)

    def terms(self, request: TermList) -> list[Term]:
        words = list(set(fold(request.query).split()))
        where = " AND ".join(["instr(folded, ?)"] * len(words)) or "1"
        query = f"SELECT term FROM terms WHERE {where} ORDER BY at DESC LIMIT ?"
        return [Term.model_validate_json(text) for (text,) in self.database.execute(query, (*words, request.limit))]

    def fold_terms_again(self) -> None:
        with transaction(self.database):
            for (term,) in self.database.execute("SELECT term FROM terms").fetchall():
                self.add_term(Term.model_validate_json(term))

    def remove_term(self, term: str) -> None:
        if not self.database.execute("DELETE FROM terms WHERE id = ?", (term,)).rowcount:
            raise NotFound(f"There is no entry {term!r} in the notebook. See `talkak terms`.")
        self.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    async def erase(self, erased: Erased) -> None:
        with transaction(self.database):
            erase_rows(self.database, erased)
        await scrub_in_thread(self.database)


def erase_rows(database: sqlite3.Connection, erased: Erased) -> None:
    for table in ("cards", "terms"):
        erased.delete_from(database, table)
