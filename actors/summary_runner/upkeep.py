"""Repairing and erasing summaries.sqlite."""

import sqlite3
from typing import TYPE_CHECKING

from talkak.actors.runtime.upkeep import DatabaseKind, Upkeep
from talkak.actors.summary_runner.store import SCHEMA, erase_rows

if TYPE_CHECKING:
    from talkak.actors.runtime.repair.salvage import Salvage


def _rewind(database: sqlite3.Connection, salvage: "Salvage") -> None:
    if salvage.lost.keys() & {"cards", "terms"}:
        database.execute("DELETE FROM marks WHERE name = 'activity' OR name LIKE 'record %'")


_SOURCES = dict.fromkeys(("cards", "terms"), "agents' replies, but not those that `summarize` or `phrase` made")
UPKEEP = Upkeep([DatabaseKind("summaries.sqlite", [SCHEMA], erase_rows, rebuild=_rewind, sources=_SOURCES)])
