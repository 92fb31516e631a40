"""Deletes the rows of forgotten sessions and projects. `retention` then deletes the versions that only they named."""

import json
import shutil
import sqlite3
import time
from pathlib import Path

from talkak.actors.agents.turn_files import NOTES
from talkak.actors.checkpoints.content.trees import STORE_SUFFIX
from talkak.actors.runtime.erasures import Erased

_OF_NO_TURN = "NOT IN (SELECT id FROM turns)"


def erase_rows(database: sqlite3.Connection, erased: Erased) -> None:
    """Other sessions' turns stay. In a tree that an erased one worked in, no other past version does."""
    before = dict(database.execute("SELECT id, root FROM turns"))
    erased.delete_from(database, "turns")
    for (kept,) in database.execute("SELECT id FROM turns").fetchall():
        del before[kept]
    gone = json.dumps(list(before))
    query = """SELECT root, max(at) FROM changes WHERE (root, path) IN
        (SELECT root, path FROM changes WHERE turn IN (SELECT value FROM json_each(?))) GROUP BY root"""
    for root, last in (dict.fromkeys(before.values(), 0) | dict(database.execute(query, [gone]))).items():
        values = {"root": root, "last": last, "now": time.time()}
        query = "UPDATE trees SET erased_at = :now, known_since = max(known_since, :last) WHERE root = :root"
        database.execute(query, values)
        database.execute("DELETE FROM changes WHERE root = :root AND at <= :last AND turn IS NULL", values)
    for project, until in erased.projects.items():
        database.execute("DELETE FROM changes WHERE project = ? AND (turn IS NULL OR at <= ?)", (project, until))
        database.execute("DELETE FROM trees WHERE project = ?", [project])
    delete_orphans(database)


def delete_orphans(database: sqlite3.Connection) -> None:
    """Delete what belonged to turns and trees that are gone."""
    database.execute(f"DELETE FROM undos WHERE done AND id IN (SELECT undo FROM changes WHERE turn {_OF_NO_TURN})")
    database.execute(f"DELETE FROM changes WHERE turn IS NOT NULL AND turn {_OF_NO_TURN}")
    database.execute(f"DELETE FROM tools WHERE turn {_OF_NO_TURN} AND (turn IS NOT NULL OR ended < ?)", [time.time()])
    database.execute(f"DELETE FROM suspects WHERE turn {_OF_NO_TURN} OR change NOT IN (SELECT id FROM changes)")
    database.execute("DELETE FROM undos WHERE done AND pane NOT IN (SELECT pane FROM turns)")
    database.execute("DELETE FROM undo_steps WHERE undo NOT IN (SELECT id FROM undos)")
    database.execute("DELETE FROM private WHERE root NOT IN (SELECT root FROM trees)")


def erase_notes(folder: Path, erased: Erased) -> None:
    for note in folder.glob(f"{NOTES}/*"):
        if erased.projects or note.name in erased.panes:
            note.unlink(missing_ok=True)


def erase_store(folder: Path, project: str) -> None:
    if (store := folder / f"{project}{STORE_SUFFIX}").exists():
        shutil.rmtree(store)
