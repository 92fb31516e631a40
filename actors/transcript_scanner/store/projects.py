"""The record's own list of projects, which outlasts their removal, and which of them each session belongs to."""

import sqlite3
import unicodedata

from talkak.actors.transcript_scanner.store.database import RecordStore
from talkak.proto.errors import Invalid, NotFound
from talkak.proto.messages.activity import PaneSession

# For a query that joins `sessions` and has the parameter: one project, or all that are not removed.
IN_PROJECT = """(sessions.project = :project
    OR :project IS NULL AND sessions.project NOT IN (SELECT id FROM projects WHERE removed))"""


def resolve(database: sqlite3.Connection, reference: str, present: dict[str, str]) -> str:
    """The id of a present or removed project."""
    wanted = unicodedata.normalize("NFC", reference)
    stored = dict(database.execute("SELECT id, name FROM projects"))
    if wanted in present or wanted in stored:
        return wanted
    named = [id for id, name in present.items() if name == wanted] or [
        id for id, name in stored.items() if name == wanted and id not in present
    ]
    if len(named) > 1:
        raise Invalid(f"More than one project was named {reference!r}. Use its id: {' or '.join(named)}.")
    if not named:
        raise NotFound(f"There is no project {reference!r}. See `talkak project list`.")
    return named[0]


def placements(store: RecordStore) -> list[tuple[int, str, str]]:
    """The scope, the folder and the project of each group of sessions."""
    return store.database.execute("SELECT DISTINCT scope, cwd, project FROM sessions WHERE agent != ''").fetchall()


def update(store: RecordStore, present: dict[str, str], moves: list[tuple[str, int]]) -> None:
    """A session moves when another project is granted a closer folder."""
    stored = dict(store.database.execute("SELECT id, name FROM projects WHERE NOT removed"))
    if stored != present or moves:
        with store.writing() as database:
            database.execute("UPDATE projects SET removed = 1")
            database.executemany("INSERT OR REPLACE INTO projects VALUES (?, ?, 0)", present.items())
            database.executemany("UPDATE sessions SET project = ? WHERE scope = ?", moves)


def name_panes(store: RecordStore, sessions: list[PaneSession]) -> None:
    with store.writing() as database:
        panes = {ran.session: ran.pane for ran in sessions}
        database.executemany(
            "UPDATE sessions SET pane = :pane WHERE name = :name AND pane IS NOT :pane",
            [{"name": name, "pane": pane} for name, pane in panes.items()],
        )
