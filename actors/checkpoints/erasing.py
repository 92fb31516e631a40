"""Deletes the rows of what is forgotten or too old. `retention` then deletes the versions that only they named."""

import json
import shutil
import sqlite3
import time
from collections.abc import Collection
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
    database.execute("DELETE FROM tools WHERE turn IS NULL AND ended IS NOT NULL")  # these name the files of undos
    _delete_orphans(database)


def expire_rows(
    database: sqlite3.Connection, project: str, until: float, open_panes: Collection[str], followed: Collection[str]
) -> None:
    """Delete what is older than `until`. An open pane's last turn stays, empty, so that the count goes on."""
    values = {"project": project, "until": until, "panes": json.dumps([*open_panes]), "roots": json.dumps([*followed])}
    old, listed = "project = :project AND at <= :until", "IN (SELECT value FROM json_each(:{}))".format
    for statement in (
        f"UPDATE changes SET turn = NULL WHERE turn IN (SELECT id FROM turns WHERE {old})",
        f"DELETE FROM tools WHERE turn IN (SELECT id FROM turns WHERE {old}) OR (turn IS NULL AND ended <= :until)",
        f"UPDATE turns SET expired = 1 WHERE {old}",
        f"""DELETE FROM turns WHERE {old}
                AND id NOT IN (SELECT max(id) FROM turns WHERE pane {listed("panes")} GROUP BY pane)""",
        """UPDATE trees SET known_since = max(known_since, (SELECT coalesce(max(at), 0) FROM changes
               WHERE root = trees.root AND at <= :until)) WHERE project = :project""",
        f"DELETE FROM changes WHERE {old}",
        f"DELETE FROM undos WHERE done AND {old}",
        f"DELETE FROM trees WHERE project = :project AND scanned_at <= :until AND NOT root {listed('roots')}",
    ):
        database.execute(statement, values)
    _delete_orphans(database)


def _delete_orphans(database: sqlite3.Connection) -> None:
    """Delete what belonged to turns and trees that are gone."""
    orphans = f"changes WHERE turn IS NOT NULL AND turn {_OF_NO_TURN}"
    database.execute(f"DELETE FROM undos WHERE done AND id IN (SELECT undo FROM {orphans})")
    database.execute(f"DELETE FROM {orphans}")
    database.execute(f"DELETE FROM tools WHERE turn IS NOT NULL AND turn {_OF_NO_TURN}")
    database.execute(f"DELETE FROM suspects WHERE turn {_OF_NO_TURN} OR change NOT IN (SELECT id FROM changes)")
    database.execute("DELETE FROM undos WHERE done AND pane NOT IN (SELECT pane FROM turns)")
    database.execute("DELETE FROM undo_steps WHERE undo NOT IN (SELECT id FROM undos)")
    database.execute("DELETE FROM permissions WHERE root NOT IN (SELECT root FROM trees)")


def delete_notes(folder: Path, database: sqlite3.Connection, panes: Collection[str] = ()) -> None:
    """Those of `panes`, and those of panes that have no turn left."""
    for note in folder.glob(f"{NOTES}/*"):
        if note.name in panes or not database.execute("SELECT 1 FROM turns WHERE pane = ?", [note.name]).fetchone():
            note.unlink(missing_ok=True)


def erase_store(folder: Path, project: str) -> None:
    if (store := folder / f"{project}{STORE_SUFFIX}").exists():
        shutil.rmtree(store)
