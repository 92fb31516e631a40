"""Turns, and their tools that can write files. Callers group writes with `transaction`."""

import json
import math
import sqlite3
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from talkak.actors.checkpoints.content.timeline import Change
from talkak.actors.checkpoints.turns.authorship import Author, Tool
from talkak.actors.checkpoints.turns.reach import Reach
from talkak.proto.messages.activity import Activity

PROMPT_CHARACTERS = 2000


class StoredTurn(NamedTuple):
    id: int
    pane: str
    number: int
    project: str
    agent: str
    session: str
    root: str
    at: float
    ended_at: float | None
    prompt: str  # as JSON
    known_since: float | None
    expired: bool


class TurnStore:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def select(self, where: str, values: Sequence[object] = (), limit: int = -1) -> list[StoredTurn]:
        """The last `limit` that match, oldest first."""
        query = f"SELECT {', '.join(StoredTurn._fields)} FROM turns WHERE {where} ORDER BY id DESC LIMIT {limit}"
        return [StoredTurn(*row) for row in reversed(self.database.execute(query, values).fetchall())]

    def last(self, pane: str) -> StoredTurn | None:
        return next(iter(self.select("pane = ?", [pane], limit=1)), None)

    def authors(self, turns: Collection[int]) -> dict[int, tuple[str, str]]:
        """The pane and the session of each turn."""
        found = self.select("id IN (SELECT value FROM json_each(?))", [json.dumps(list(turns))])
        return {turn.id: (turn.pane, turn.session) for turn in found}

    def begin(self, activity: Activity, root: str, prompt: str) -> StoredTurn:
        a, last = activity, self.last(activity.pane)
        row = (a.pane, last.number + 1 if last else 1, a.project, a.agent, a.session, root, a.at)
        added = self.database.execute(
            "INSERT INTO turns (pane, number, project, agent, session, root, at, prompt, known_since)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, (SELECT known_since FROM trees WHERE root = ?6 AND content != ''))",
            (*row, json.dumps(prompt[:PROMPT_CHARACTERS])),
        )
        return self.select("id = ?", [added.lastrowid])[0]

    def set_end(self, turn: int, at: float | None) -> None:
        self.database.execute("UPDATE turns SET ended_at = ? WHERE id = ?", (at, turn))

    def add_tool(
        self, turn: int | None, pane: str, call: str, root: str, began: float, ended: float | None, reach: Reach
    ) -> None:
        self.database.execute(
            "INSERT INTO tools VALUES (NULL, ?, ?, ?, ?, ?5, ?6, ?7, ?5, ?8, ?9, ?10)",
            (
                turn,
                pane,
                call,
                root,
                began,
                ended,
                reach.extent,
                reach.moves,
                *map(json.dumps, (reach.paths, reach.names)),
            ),
        )
        self._decide_again(began, ended or math.inf)

    def take_running(self, pane: str, call: str) -> tuple[int, float] | None:
        """Remove a tool that has not ended. Returns its turn, and the time from which it could write."""
        query = "DELETE FROM tools WHERE ended IS NULL AND pane = ? AND call = ? RETURNING turn, reaching_from"
        return next(iter(self.database.execute(query, (pane, call)).fetchall()), None)

    def has_running(self, pane: str) -> bool:
        return bool(self.database.execute("SELECT 1 FROM tools WHERE ended IS NULL AND pane = ?", [pane]).fetchone())

    def moves_files(self, turn: int) -> bool:
        return bool(self.database.execute("SELECT 1 FROM tools WHERE turn = ? AND moves", [turn]).fetchone())

    def end_running(self, pane: str, at: float, *, ran: bool) -> None:
        """Unless they `ran`, they were refused or run on in the background, and only the files they name count."""
        extent = "reach" if ran else "'named'"
        self.database.execute(
            f"UPDATE tools SET ended = ?, reach = {extent} WHERE ended IS NULL AND pane = ?", (at, pane)
        )

    def note_wait(self, pane: str, began: float, ended: float) -> None:
        """The tool that began last before a dialog opened did not run until that closed."""
        self.database.execute(
            "UPDATE tools SET reaching_from = max(began, ?3) WHERE id = (SELECT id FROM tools WHERE pane = ?1"
            " AND began <= ?2 AND (ended IS NULL OR ended > ?3) ORDER BY began DESC LIMIT 1)",
            (pane, began, ended),
        )
        self._decide_again(began, ended)

    def tools(self, since: float) -> list[Tool]:
        rows = self.database.execute(
            "SELECT turn, pane, root, began, ended, reach, reaching_from, paths, names FROM tools"
            " WHERE ended IS NULL OR ended >= ? ORDER BY began",
            [since],
        )
        return [
            Tool(turn, pane, root, began, ended or math.inf, extent, start, _set(paths), _set(names))
            for turn, pane, root, began, ended, extent, start, paths, names in rows
        ]

    def set_authors(self, authors: Sequence[tuple[Change, Author, bool]]) -> None:
        """Each change comes with its author, and with whether that is final."""
        run = self.database.executemany
        run("DELETE FROM suspects WHERE change = ?", ((change.id,) for change, _, _ in authors))
        run("UPDATE changes SET turn = ?, decided = ? WHERE id = ?", ((a.turn, final, c.id) for c, a, final in authors))
        run("INSERT INTO suspects VALUES (?, ?)", ((turn, c.id) for c, a, _ in authors for turn in a.suspects))

    def _decide_again(self, since: float, until: float) -> None:
        self.database.execute(
            "UPDATE changes SET decided = 0 WHERE root IN (SELECT root FROM trees) AND at >= ? AND earliest <= ?"
            " AND decided AND undo IS NULL",
            (since, until),
        )


def _set(stored: str) -> frozenset[Any]:
    return frozenset(json.loads(stored))
