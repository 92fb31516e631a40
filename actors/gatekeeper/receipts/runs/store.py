"""Boils activity down to evidence as it happens, so that a check at the end of a turn only has to look it up."""

from collections.abc import Collection
from typing import NamedTuple

from pydantic import TypeAdapter

from talkak.actors.gatekeeper.receipts.files.changes import FileChange, RecordedChanges
from talkak.actors.gatekeeper.receipts.files.trees import within
from talkak.actors.gatekeeper.receipts.runs.reading import CommandEffects, Moment, Run
from talkak.actors.gatekeeper.receipts.runs.run_log import RunLog
from talkak.actors.gatekeeper.receipts.store import EVIDENCE_TABLES, ReceiptStore
from talkak.proto.messages.activity import Activity

KEPT_DAYS = 30
_RUN = TypeAdapter(Run)


class SessionState(NamedTuple):
    changed_files: bool  # by an edit tool, in this turn
    began_at: float
    turn_at: float
    cwd: str  # at the start of the turn


class Writes(NamedTuple):
    """When a session's tools may have changed a tree."""

    first_at: float
    turn_at: float  # the start of the last turn that had such a tool
    first_in_turn_at: float


class EvidenceStore:
    def __init__(self, store: ReceiptStore) -> None:
        self._database = store.database

    def enter(
        self, activity: Activity, effects: CommandEffects | None, edited: Collection[str], trees: Collection[str]
    ) -> None:
        """`edited` are the files of an edit tool, and `trees` those that the activity may have changed."""
        session, project, at = activity.session, activity.project, activity.at
        began_at = activity.started_at or at
        self._database.execute(
            "INSERT INTO sessions (session, project, at, began_at, turn_at) VALUES (?1, ?2, ?3, ?4, ?4)"
            " ON CONFLICT DO UPDATE SET at = ?3",
            (session, project, at, began_at),
        )
        if activity.kind == "prompt":
            self.end_turn(session)
            self._database.execute(
                "UPDATE sessions SET turn_at = ?, cwd = ? WHERE session = ?", (at, activity.cwd, session)
            )
        if effects:
            self._note_runs(activity, effects)
        if edited:
            rows = [(path, session, project, at, activity.number) for path in edited]
            self._database.executemany("REPLACE INTO edits VALUES (?, ?, ?, ?, ?)", rows)
            self._database.execute(
                "UPDATE sessions SET changed_files = 1, stashed = NULL WHERE session = ?", (session,)
            )
        self._database.executemany(
            "INSERT INTO writes SELECT ?1, ?2, ?3, ?4, ?5, turn_at, ?5 FROM sessions WHERE session = ?1"
            " ON CONFLICT DO UPDATE SET at = ?4, turn_at = excluded.turn_at,"
            " first_in_turn_at = iif(turn_at = excluded.turn_at, first_in_turn_at, ?5)",
            [(session, tree, project, at, began_at) for tree in trees],
        )

    def state(self, session: str) -> SessionState | None:
        """None if nothing was heard of the session."""
        query = "SELECT changed_files, began_at, turn_at, cwd FROM sessions WHERE session = ?"
        row = self._database.execute(query, (session,)).fetchone()
        return SessionState(bool(row[0]), *row[1:]) if row else None

    def end_turn(self, session: str) -> None:
        self._database.execute("UPDATE sessions SET changed_files = 0, stashed = NULL WHERE session = ?", (session,))

    def log(self, session: str) -> RunLog:
        rows = self._database.execute("SELECT run FROM runs WHERE session = ? ORDER BY number, position", (session,))
        stashed = self._database.execute("SELECT stashed FROM sessions WHERE session = ?", (session,)).fetchone()
        return RunLog([_RUN.validate_json(text) for (text,) in rows], stashed[0] if stashed else None)

    def writes(self, session: str) -> dict[str, Writes]:
        """By tree, the latest first."""
        query = "SELECT tree, first_at, turn_at, first_in_turn_at FROM writes WHERE session = ? ORDER BY at DESC"
        return {tree: Writes(*times) for tree, *times in self._database.execute(query, (session,))}

    def edits(self, tree: str, session: str) -> RecordedChanges:
        """The session's own edits, and those of other sessions since its first run."""
        rows = self._database.execute(
            "SELECT path, session, number FROM edits WHERE path > ?1 || '/' AND path < ?1 || '0'"
            " AND (session = ?2 OR number > (SELECT min(number) FROM runs WHERE session = ?2))"
            " ORDER BY number DESC, path LIMIT 1000",
            (tree.rstrip("/"), session),
        ).fetchall()
        return RecordedChanges(
            (Moment(number), FileChange(relative, own=author == session))
            for path, author, number in rows
            if (relative := within(tree, path))
        )

    def prune(self, now: float) -> None:
        for table in EVIDENCE_TABLES:
            self._database.execute(f"DELETE FROM {table} WHERE at < ?", (now - KEPT_DAYS * 86400,))

    def _note_runs(self, activity: Activity, effects: CommandEffects) -> None:
        session, log = activity.session, self.log(activity.session)
        before = {run.moment: run for run in log.runs}
        log.enter(activity, effects)
        self._database.execute("UPDATE sessions SET stashed = ? WHERE session = ?", (log.stashed, session))
        for run in log.runs:
            if before.pop(run.moment, None) is not run:
                row = (session, *run.moment, activity.project, run.at, run.kind, _RUN.dump_json(run).decode())
                self._database.execute("REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        self._database.executemany(
            "DELETE FROM runs WHERE session = ? AND number = ? AND position = ?", [(session, *gone) for gone in before]
        )
