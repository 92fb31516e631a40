"""Each tree's changes in order. The files at any moment are its present content with the later changes taken back."""

import os
import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from talkak.actors.checkpoints.content.entries import Difference


class Change(NamedTuple):
    """One file's change between two checkpoints."""

    root: str
    path: str
    old: str
    new: str
    at: float  # when it was made, or at the latest
    earliest: float  # before `at` where the disk does not tell the time, as for a deleted file
    written_at: float  # of its content, which is older if the file was moved or unpacked
    unwatched_since: float | None = None  # if it was found after a pause in following the tree: when that began
    by_rules: bool = False  # the file only began or ceased to be ignored
    id: int = 0
    turn: int | None = None  # the id of the turn that made it
    undo: int | None = None  # the id of the undo that took it back
    left_by_undo: bool = False  # that undo did not write its file

    @property
    def is_undone(self) -> bool:
        return bool(self.undo) and not self.left_by_undo

    @property
    def file(self) -> str:
        return f"{self.root}/{self.path}"


class TreeState(NamedTuple):
    project: str
    content: str
    known_since: float  # its files before this time are unknown
    scanned_at: float


_COLUMNS = ", ".join(Change._fields)


class Timeline:
    """Callers group writes with `transaction`. Paths are stored as bytes, as a name need not be UTF-8."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def state(self, root: str) -> TreeState | None:
        query = "SELECT project, content, known_since, scanned_at FROM trees WHERE root = ? AND content != ''"
        return TreeState(*row) if (row := self.database.execute(query, [root]).fetchone()) else None

    def save(self, root: str, state: TreeState, changes: Iterable[Change]) -> None:
        if not self.state(root):  # the history starts here, also for a turn that had begun on a lost one
            query = "UPDATE turns SET known_since = ? WHERE root = ? AND (known_since IS NULL OR ended_at IS NULL)"
            self.database.execute(query, (state.known_since, root))
        self.database.execute(
            "INSERT INTO trees VALUES (?1, ?2, ?3, ?4, ?5, 0)"
            " ON CONFLICT DO UPDATE"
            " SET project = ?2, content = ?3, known_since = max(known_since, ?4), scanned_at = ?5",
            (root, *state),
        )
        self.database.executemany(
            f"INSERT INTO changes (project, {', '.join(Change._fields[:9])}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ((state.project, root, os.fsencode(change.path), *change[2:9]) for change in changes),
        )

    def lose(self, root: str) -> None:
        """The tree's last content is gone, so its history starts again with the next checkpoint."""
        self.database.execute("UPDATE trees SET content = '' WHERE root = ?", [root])

    def select(self, where: str, values: Sequence[object] = ()) -> list[Change]:
        rows = self.database.execute(f"SELECT {_COLUMNS} FROM changes WHERE {where} ORDER BY id", values)
        return [Change(root, os.fsdecode(path), *rest) for root, path, *rest in rows]

    def note_permissions(self, root: str, permissions: dict[str, int | None]) -> None:
        """Git keeps no permissions but the one to run a file. Files and folders with unusual ones have them here."""
        rows = [(root, os.fsencode(path), bits) for path, bits in permissions.items()]
        self.database.executemany(
            "REPLACE INTO permissions VALUES (?, ?, ?)", (row for row in rows if row[2] is not None)
        )
        if self.database.execute("SELECT 1 FROM permissions WHERE root = ?", [root]).fetchone():
            usual = (row[:2] for row in rows if row[2] is None)
            self.database.executemany("DELETE FROM permissions WHERE root = ? AND path = ?", usual)

    def permissions(self, root: str, path: str) -> int | None:
        query = "SELECT permissions FROM permissions WHERE root = ? AND path = ?"
        return row[0] if (row := self.database.execute(query, (root, os.fsencode(path))).fetchone()) else None


def by_file(changes: Iterable[Change]) -> dict[str, list[Change]]:
    grouped: dict[str, list[Change]] = {}
    for change in changes:
        grouped.setdefault(change.file, []).append(change)
    return grouped


def net(changes: Sequence[Change]) -> Difference:
    """What one file's changes, oldest first, come to."""
    return Difference(changes[0].path, changes[0].old, changes[-1].new)


def shown(path: str) -> str:
    """A path for a message, which holds only valid text."""
    return os.fsencode(path).decode(errors="replace")
