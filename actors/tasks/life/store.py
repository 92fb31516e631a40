"""tasks.sqlite: each task's prompt and history, by its folder, and each project's last choices."""

import sqlite3

from talkak.actors.common.remasking import remask_models
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.database import open_database, scrub_in_thread, transaction
from talkak.actors.runtime.erasures import Erased, follow_erasures
from talkak.actors.runtime.upkeep import DatabaseKind
from talkak.proto.bus.socket import Callback
from talkak.proto.message import Model
from talkak.proto.messages.pull_requests import PullRequest
from talkak.proto.messages.tasks import Notice
from talkak.proto.messages.workspace import Worktree

SCHEMA = """
CREATE TABLE tasks (path TEXT PRIMARY KEY, details TEXT NOT NULL);
CREATE TABLE removed (path TEXT PRIMARY KEY, details TEXT NOT NULL);
CREATE TABLE choices (project TEXT PRIMARY KEY, squash INTEGER NOT NULL)
"""


class Size(Model):
    files: int = 0
    added: int = 0
    removed: int = 0


class Landing(Model):
    """The base got the task's work, when the task's files were `tree`."""

    tree: str
    commit: str  # of the base
    size: Size
    note: str


class Failure(Model):
    """The check failed in a merge, when the task's files were `tree` and its base was at `base_tip`."""

    tree: str
    base_tip: str | None = None
    reason: str
    output: str


class Details(Model):
    """All text is masked."""

    project: str
    created_at: float = 0
    title: str = ""
    prompt: str = ""
    agent: str | None = None
    awaits_first_turn: bool = False
    panes: list[str] = []  # with `sessions`, all that it has had: they tell which erasures cover it
    sessions: list[str] = []
    began_with: str = ""  # if its branch had work of its own at the start: its commit then
    notices: list[Notice] = []
    landing: Landing | None = None
    failure: Failure | None = None
    pull_request: PullRequest | None = None
    pushed: str = ""  # the commit that was last pushed for the pull request
    server_pane: str = ""
    url: str = ""


class Removed(Details):
    worktree: Worktree
    head: str | None  # if it had work that the base lacked: its last commit, and the ref with all of that work
    saved_as: str | None


class TaskStore:
    def __init__(self, actor: Actor) -> None:
        self._database = open_database(actor.store / DATABASE.pattern, DATABASE.migrations)
        self.changed: Callback = lambda: None
        self._read()
        self.erased = follow_erasures(actor, self._erase)
        remask_models(actor, "tasks", self._database, {"tasks": "details", "removed": "details"}, self._read)

    def of(self, project: str, path: str) -> Details:
        return self.details.get(path) or Details(project=project)

    def put(self, path: str, details: Details) -> None:
        if self.details.get(path) != (details := _without_erased(details, self.erased, only_own=True)):
            self._database.execute("REPLACE INTO tasks VALUES (?, ?)", (path, details.model_dump_json()))
            self.details[path] = details
            self.changed()

    def update(self, project: str, path: str, **changes: object) -> None:
        self.put(path, self.of(project, path).model_copy(update=changes))

    def drop(self, path: str, removed: Removed | None = None) -> None:
        with transaction(self._database):
            self._database.execute("DELETE FROM tasks WHERE path = ?", [path])
            if removed:
                self._database.execute("REPLACE INTO removed VALUES (?, ?)", (path, removed.model_dump_json()))
        self.details.pop(path, None)

    def removed_around(self, folder: str) -> Removed | None:
        query = "SELECT details FROM removed WHERE instr(? || '/', path || '/') = 1 ORDER BY length(path) DESC"
        row = self._database.execute(query, [folder]).fetchone()
        return Removed.model_validate_json(row[0]) if row else None

    def squashes(self, project: str) -> bool:
        return bool(self._database.execute("SELECT 1 FROM choices WHERE project = ? AND squash", [project]).fetchone())

    def choose_squash(self, project: str, squash: bool) -> None:
        self._database.execute("REPLACE INTO choices VALUES (?, ?)", (project, squash))

    def _read(self) -> None:
        rows = self._database.execute("SELECT path, details FROM tasks")
        self.details = {path: Details.model_validate_json(details) for path, details in rows}
        self.changed()

    async def _erase(self, erased: Erased) -> None:
        with transaction(self._database):
            _erase_rows(self._database, erased)
        self._read()
        await scrub_in_thread(self._database)


def _without_erased(details: Details, erased: Erased, *, only_own: bool = False) -> Details:
    """A check's output may quote anyone's work, so every erasure takes it, unless `only_own` is set."""
    of_agents = erased.sessions.intersection(details.sessions) or erased.panes.intersection(details.panes)
    if of_agents or erased.covers(None, details.project, details.created_at):
        details = details.model_copy(update={"title": "", "prompt": ""})
    if details.failure and not only_own:
        details = details.model_copy(update={"failure": details.failure.model_copy(update={"output": ""})})
    return details


def _erase_rows(database: sqlite3.Connection, erased: Erased) -> None:
    for table, kind in (("tasks", Details), ("removed", Removed)):
        for path, stored in database.execute(f"SELECT path, details FROM {table}").fetchall():
            left = _without_erased(kind.model_validate_json(stored), erased)
            database.execute(f"UPDATE {table} SET details = ? WHERE path = ?", (left.model_dump_json(), path))


DATABASE = DatabaseKind("tasks.sqlite", [SCHEMA], _erase_rows)
