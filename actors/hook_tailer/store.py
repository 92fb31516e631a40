"""hooks.sqlite: each pane's facts, the activity log, and the sessions that ran in panes."""

import json
import logging
import sqlite3
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager, closing
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from talkak.actors.common import remasking
from talkak.actors.common.masking.stored import mask_json
from talkak.actors.hook_tailer.spool.reader import Spooled
from talkak.actors.hook_tailer.state.model import PaneModel
from talkak.actors.runtime.database import open_database, scrub_in_thread, transaction
from talkak.actors.runtime.erasures import Erased
from talkak.proto.messages.activity import Activity, ActivityList, PaneSession, PaneSessionList

KEPT_DAYS, KEPT_ROWS = 14, 200_000
PAGE_BYTES = 8 * 2**20
_ERASED = "[erased]"
_FACTS = TypeAdapter(PaneModel)
log = logging.getLogger(__name__)

_SCHEMA = """
CREATE TABLE panes (pane TEXT PRIMARY KEY, facts BLOB NOT NULL) WITHOUT ROWID;
-- Spool files that are stored, and may not be deleted yet.
CREATE TABLE consumed (stamp INTEGER, name TEXT, PRIMARY KEY (stamp, name)) WITHOUT ROWID;
CREATE TABLE activity (
    number INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, kind TEXT NOT NULL, project TEXT NOT NULL,
    pane TEXT NOT NULL, session TEXT NOT NULL, tool_id TEXT, final INTEGER NOT NULL, body TEXT NOT NULL,
    UNIQUE (session, tool_id, kind, final)
);
CREATE INDEX activity_by_session ON activity (session);
CREATE INDEX activity_by_pane ON activity (pane);
CREATE TABLE sessions (
    number INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, session TEXT NOT NULL, transcript TEXT NOT NULL,
    project TEXT NOT NULL, pane TEXT NOT NULL, body TEXT NOT NULL, UNIQUE (session, transcript, pane)
);
CREATE TABLE forgotten (session TEXT PRIMARY KEY) WITHOUT ROWID;
-- Numbers start from the time, so that a reader's cursor stays good if this file is ever replaced.
INSERT INTO sqlite_sequence SELECT name, strftime('%s', 'now') * 100000
    FROM (SELECT 'activity' AS name UNION SELECT 'sessions')
"""
MIGRATIONS = [_SCHEMA, "DROP TABLE forgotten"]


class HookStore:
    def __init__(self, folder: Path, erased: Erased) -> None:
        self._erased = erased
        self.database = open_database(folder / "hooks.sqlite", MIGRATIONS)
        self._consumed = {Spooled(*row) for row in self.database.execute("SELECT stamp, name FROM consumed")}

    def transaction(self) -> AbstractContextManager[None]:
        return transaction(self.database)

    def panes(self) -> dict[str, PaneModel]:
        panes, masked_by_other_rules = {}, remasking.is_due(self.database)
        for pane, model in self.database.execute("SELECT pane, facts FROM panes").fetchall():
            try:
                panes[pane] = _FACTS.validate_json((masked_by_other_rules and mask_json(model)) or model)
            except ValidationError:
                log.warning("The stored state of pane %s is unreadable, and starts afresh", pane)
        return panes

    def save_pane(self, pane: str, model: PaneModel | None) -> None:
        if model:
            self.database.execute(
                "REPLACE INTO panes VALUES (?, ?)", (pane, _FACTS.dump_json(without_erased(model, self._erased)))
            )
        else:
            self.database.execute("DELETE FROM panes WHERE pane = ?", (pane,))

    def was_consumed(self, file: Spooled) -> bool:
        """By the copy of this actor that ran before."""
        return file in self._consumed

    def mark_consumed(self, files: Iterable[Spooled]) -> None:
        self.database.execute("DELETE FROM consumed")
        self.database.executemany("REPLACE INTO consumed VALUES (?, ?)", files)

    def add_activity(self, activity: Activity) -> Activity | None:
        """None if it is known: a tool's end can come from both a hook and the agent's files."""
        a = activity
        if self._erased.covers(a.session, a.project, a.at):
            return None
        row = (a.at, a.kind, a.project, a.pane, a.session, a.tool_id or None, a.exit_code is not None, _body(a))
        added = self.database.execute("INSERT OR IGNORE INTO activity VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        return activity.model_copy(update={"number": added.lastrowid}) if added.rowcount else None

    def tool_start(self, session: str, tool_id: str) -> Activity | None:
        query = "SELECT body FROM activity WHERE session = ? AND tool_id = ? AND kind = 'tool_started'"
        row = self.database.execute(query, (session, tool_id)).fetchone()
        return Activity.model_validate_json(row[0]) if row else None

    def activities(self, request: ActivityList) -> list[Activity]:
        """A page ends early where it would be too large for one message."""
        named = {key: value for key in ("session", "pane") if (value := getattr(request, key)) is not None}
        rows = self.database.execute(
            f"""SELECT number, body FROM activity WHERE number > ? AND at >= ?
                AND (? = '[]' OR kind IN (SELECT value FROM json_each(?))) {"".join(f"AND {k} = ? " for k in named)}
                ORDER BY number {"DESC" if request.newest_first else "ASC"} LIMIT ?""",
            (request.after, request.since, *[json.dumps(request.kinds)] * 2, *named.values(), request.limit),
        )
        page, size = [], 0
        for number, body in rows:
            page.append(Activity.model_validate_json(body).model_copy(update={"number": number}))
            if (size := size + len(body.encode())) > PAGE_BYTES:
                break
        rows.close()
        return page

    def add_session(self, session: PaneSession) -> PaneSession | None:
        s = session
        known = "SELECT 1 FROM sessions WHERE session = ? AND transcript = ? AND pane = ?"
        erased = self._erased.covers(s.session, s.project, s.at)
        if erased or self.database.execute(known, (s.session, s.transcript, s.pane)).fetchone():
            return None
        row = (s.at, s.session, s.transcript, s.project, s.pane, _body(s))
        added = self.database.execute("INSERT INTO sessions VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)
        return session.model_copy(update={"number": added.lastrowid})

    def sessions(self, request: PaneSessionList) -> list[PaneSession]:
        rows = self.database.execute(
            "SELECT number, body FROM sessions WHERE number > ? AND pane = coalesce(?, pane) ORDER BY number LIMIT ?",
            (request.after, request.pane, request.limit),
        )
        return [PaneSession.model_validate_json(body).model_copy(update={"number": n}) for n, body in rows.fetchall()]

    async def erase(self, erased: Erased) -> None:
        with self.transaction():
            erase_rows(self.database, erased)
        await scrub_in_thread(self.database)

    def prune(self) -> None:
        """The record is the lasting copy. Numbers rise with time, so the first recent row marks the cut."""
        self.database.execute(
            """DELETE FROM activity WHERE number < max(
                coalesce((SELECT number FROM activity WHERE at > ? ORDER BY number LIMIT 1), 1 << 62),
                (SELECT max(number) FROM activity) - ?)""",
            (time.time() - KEPT_DAYS * 86400, KEPT_ROWS),
        )


def carry_over_panes(present: Path, restored: Path) -> None:
    """Panes keep running through a restore, so their present state holds, and not the backup's."""
    try:
        with closing(sqlite3.connect(f"{(present / 'hooks.sqlite').absolute().as_uri()}?mode=ro", uri=True)) as now:
            tables = {table: now.execute(f"SELECT * FROM {table}").fetchall() for table in ("panes", "consumed")}
    except sqlite3.Error:  # it is missing or damaged, which may be the reason for the restore
        return
    with closing(open_database(restored / "hooks.sqlite", MIGRATIONS)) as database, transaction(database):
        for table, rows in tables.items():
            database.executemany(f"REPLACE INTO {table} VALUES (?, ?)", rows)


def erase_rows(database: sqlite3.Connection, erased: Erased) -> None:
    for table in ("activity", "sessions"):
        erased.delete_from(database, table)
    for pane, stored in database.execute("SELECT pane, facts FROM panes").fetchall():
        try:
            model = without_erased(_FACTS.validate_json(stored), erased)
            database.execute("UPDATE panes SET facts = ? WHERE pane = ?", (_FACTS.dump_json(model), pane))
        except ValidationError:
            database.execute("DELETE FROM panes WHERE pane = ?", (pane,))


def without_erased(model: PaneModel, erased: Erased) -> PaneModel:
    """An agent that goes on with a forgotten session keeps its state, but none of the words that describe it."""
    if model.last and model.last.session in erased.sessions:
        model = replace(model, last=None, lost=False, detail=model.detail if model.run else "")
    if (run := model.run) and run.session in erased.sessions:
        tools = {tool: ("", whose) for tool, (_, whose) in run.tools.items()}
        # The state machine tests these for being empty.
        asked, dialog, question, held = (text and _ERASED for text in (run.asked, run.dialog, run.question, model.held))
        outcome = run.outcome and (run.outcome[0], "")
        run = replace(run, tools=tools, asked=asked, dialog=dialog, question=question, outcome=outcome)
        model = replace(model, run=run, detail="", held=held)
    return model


def _body(row: Activity | PaneSession) -> str:
    return row.model_dump_json(exclude_defaults=True)
