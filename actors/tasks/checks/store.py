"""checks.sqlite: results that are remembered by content."""

import sqlite3
from pathlib import Path

from talkak.actors.runtime.database import open_database, transaction
from talkak.actors.runtime.erasures import Erased
from talkak.actors.runtime.upkeep import DatabaseKind
from talkak.proto.messages.checks import CheckResult

SCHEMA = """
CREATE TABLE results (
    key TEXT PRIMARY KEY,  -- a hash of the project, the content and the commands
    project TEXT NOT NULL, at REAL NOT NULL, result TEXT NOT NULL
);
CREATE INDEX results_by_project ON results (project, at)
"""
KEPT_IN_A_PROJECT = 200


class CheckStore:
    def __init__(self, folder: Path) -> None:
        self.database = open_database(folder / DATABASE.pattern, DATABASE.migrations)

    def result(self, key: str) -> CheckResult | None:
        row = self.database.execute("SELECT result FROM results WHERE key = ?", [key]).fetchone()
        return CheckResult.model_validate_json(row[0]) if row else None

    def remember(self, key: str, project: str, result: CheckResult) -> None:
        row = (key, project, result.started_at, result.model_dump_json())
        with transaction(self.database):
            self.database.execute("REPLACE INTO results VALUES (?, ?, ?, ?)", row)
            self.database.execute(
                "DELETE FROM results WHERE key IN"
                " (SELECT key FROM results WHERE project = ? ORDER BY at DESC LIMIT -1 OFFSET ?)",
                (project, KEPT_IN_A_PROJECT),
            )


def erase_rows(database: sqlite3.Connection, erased: Erased) -> None:
    """No result says whose work its output quotes, so every erasure takes all earlier ones."""
    database.executemany("DELETE FROM results WHERE at <= ?", [(erasure.at,) for erasure in erased.erasures])


DATABASE = DatabaseKind("checks.sqlite", [SCHEMA], erase_rows)
