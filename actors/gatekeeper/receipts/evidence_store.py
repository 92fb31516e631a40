"""Boils activity down to evidence as it happens, so that a check at the end of a turn only has to look it up."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from pydantic import TypeAdapter

from talkak.actors.gatekeeper.receipts.assessments import KEPT_FILES, listed
from talkak.actors.gatekeeper.receipts.changes import FileChange, RecordedChanges
from talkak.actors.gatekeeper.receipts.evidence import CommandEffects, Moment, Run
from talkak.actors.gatekeeper.receipts.relevant_files import matters
from talkak.actors.gatekeeper.receipts.run_log import RunLog
from talkak.actors.gatekeeper.receipts.store import EVIDENCE_TABLES, ReceiptStore
from talkak.actors.gatekeeper.receipts.trees import within
from talkak.proto.messages.activity import Activity
from talkak.proto.messages.receipts import Receipt

KEPT_DAYS = 30
MAX_PATHS = 200  # of one change; a checkout may touch thousands
_RUN = TypeAdapter(Run)


class EvidenceStore:
    def __init__(self, store: ReceiptStore) -> None:
        self._store, self._database = store, store.database

    def enter(self, activity: Activity, effects: CommandEffects | None, files: Mapping[str, float]) -> list[Receipt]:
        """Store an activity's evidence; `files` maps each changed file to its time. Returns the receipts now stale."""
        self._database.execute(
            "INSERT INTO sessions (session, project, at) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET at = ?3",
            (activity.session, activity.project, activity.at),
        )
        if activity.kind == "prompt":
            self.end_turn(activity.session)
        if effects:
            self._note_runs(activity, effects)
            # While a command runs, others' edits land too. Those are known already.
            files = {path: at for path, at in files.items() if not self._known(path, at)}
        moment = (effects.writer if effects else None) or Moment(activity.number)
        return self._note_changes(activity, moment, files, bool(effects and effects.reformats)) if files else []

    def changed_files(self, session: str) -> bool | None:
        """True if the session's current turn has changed files. None if nothing was heard of the session."""
        row = self._database.execute("SELECT changed_files FROM sessions WHERE session = ?", (session,)).fetchone()
        return bool(row[0]) if row else None

    def end_turn(self, session: str) -> None:
        self._database.execute("UPDATE sessions SET changed_files = 0, stashed = NULL WHERE session = ?", (session,))

    def log(self, session: str) -> RunLog:
        rows = self._database.execute("SELECT run FROM runs WHERE session = ? ORDER BY number, position", (session,))
        stashed = self._database.execute("SELECT stashed FROM sessions WHERE session = ?", (session,)).fetchone()
        return RunLog([_RUN.validate_json(text) for (text,) in rows], stashed[0] if stashed else None)

    def changes(self, tree: str, session: str) -> RecordedChanges:
        """The session's own changes, and those of other sessions since its first run, newest first."""
        rows = self._database.execute(
            "SELECT path, session, reformats, number, position FROM changes WHERE path > ?1 || '/' AND path < ?1 || '0'"
            " AND (session = ?2 OR number > (SELECT min(number) FROM runs WHERE session = ?2))"
            " ORDER BY number DESC, path LIMIT 1000",
            (tree.rstrip("/"), session),
        ).fetchall()
        return RecordedChanges(
            (Moment(number, position), FileChange(relative, bool(reformats), author == session))
            for path, author, reformats, number, position in rows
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

    def _known(self, path: str, at: float) -> bool:
        return bool(self._database.execute("SELECT 1 FROM changes WHERE path = ? AND at >= ?", (path, at)).fetchone())

    def _note_changes(
        self, activity: Activity, moment: Moment, files: Mapping[str, float], reformats: bool
    ) -> list[Receipt]:
        paths = sorted(files, key=lambda path: not matters(path))[:MAX_PATHS]
        self._database.executemany(
            "REPLACE INTO changes VALUES (?, ?, ?, ?, ?, ?, ?)",
            [(path, activity.session, reformats, activity.project, files[path], *moment) for path in paths],
        )
        self._database.execute(
            "UPDATE sessions SET changed_files = 1, stashed = NULL WHERE session = ?", (activity.session,)
        )
        folders = {str(folder) for path in paths for folder in PurePosixPath(path).parents}
        stale = []
        for receipt in self._store.standing(list(folders)):
            if changed := [
                name for path in paths if files[path] >= receipt.at and (name := within(receipt.tree, path))
            ]:
                who = (
                    "this agent" if activity.session == receipt.session else f"{activity.agent} in pane {activity.pane}"
                )
                reason = f"{listed(changed)} changed afterwards, by {who}."
                stale.append(
                    receipt.model_copy(update={"verdict": "stale", "reason": reason, "changed": changed[:KEPT_FILES]})
                )
        return self._store.save(stale, activity.at)
