"""Each undo and redo is stored before its first file is written. One that a crash cut short is taken back at start."""

import json
import os
import sqlite3
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from talkak.actors.checkpoints.content.entries import Difference
from talkak.actors.runtime.database import transaction

Steps = Mapping[str, Sequence[Difference]]  # by the root of their tree


class Undo(NamedTuple):
    id: int
    pane: str
    project: str
    at: float
    redoes: int | None
    covers: str  # the ids of its changes, as JSON
    leaves: str  # those of them that it cannot take back


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def begin(self, pane: str, project: str, steps: Steps, covers: Mapping[int, bool], redoes: int | None) -> Undo:
        """`covers` tells for the id of each change whether it is left."""
        leaves = [change for change, left in covers.items() if left]
        row = (pane, project, time.time(), redoes, json.dumps(list(covers)), json.dumps(leaves))
        with transaction(self._database):
            added = self._database.execute(
                f"INSERT INTO undos ({', '.join(Undo._fields[1:])}) VALUES (?, ?, ?, ?, ?, ?)", row
            )
            undo = Undo(added.lastrowid or 0, *row)
            self._database.executemany(
                "INSERT INTO undo_steps VALUES (?, ?, ?, ?, ?)",
                ((undo.id, root, os.fsencode(path), *ends) for root in steps for path, *ends in steps[root]),
            )
        return undo

    def finish(self, undo: Undo) -> None:
        with transaction(self._database):
            self._database.execute(
                "UPDATE changes SET undo = ?, decided = 1, left_by_undo = id IN (SELECT value FROM json_each(?))"
                " WHERE id IN (SELECT value FROM json_each(?))",
                (None if undo.redoes else undo.id, undo.leaves, undo.covers),
            )
            self._database.execute("UPDATE undos SET done = 1 WHERE id = ?", [undo.id])
            if undo.redoes:
                self._delete([undo.id, undo.redoes])

    def discard(self, undo: Undo) -> None:
        with transaction(self._database):
            self._delete([undo.id])

    def last(self, pane: str) -> Undo | None:
        return next(iter(self._select("done AND pane = ? ORDER BY id DESC LIMIT 1", [pane])), None)

    def unfinished(self) -> list[Undo]:
        return self._select("NOT done", [])

    def steps(self, undo: Undo) -> Steps:
        steps: dict[str, list[Difference]] = {}
        query = "SELECT root, path, old, new FROM undo_steps WHERE undo = ?"
        for root, path, old, new in self._database.execute(query, [undo.id]):
            steps.setdefault(root, []).append(Difference(os.fsdecode(path), old, new))
        return steps

    def _select(self, where: str, values: Sequence[object]) -> list[Undo]:
        rows = self._database.execute(f"SELECT {', '.join(Undo._fields)} FROM undos WHERE {where}", values)
        return [Undo(*row) for row in rows]

    def _delete(self, ids: list[int]) -> None:
        self._database.executemany("DELETE FROM undos WHERE id = ?", [(one,) for one in ids])
        self._database.executemany("DELETE FROM undo_steps WHERE undo = ?", [(one,) for one in ids])
