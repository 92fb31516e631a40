"""Runs queries of the record off the actor's loop."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from talkak.proto.host.stores import open_reader

T = TypeVar("T")


class RecordReader:
    """One reading connection with a thread of its own, in which queries take turns."""

    def __init__(self, path: Path) -> None:
        self._database, self._worker = open_reader(path), ThreadPoolExecutor(1)

    async def run(self, query: Callable[[sqlite3.Connection], T]) -> T:
        """All statements of `query` see one snapshot."""

        def in_snapshot() -> T:
            self._database.execute("BEGIN")
            with self._database:
                return query(self._database)

        return await asyncio.wrap_future(self._worker.submit(in_snapshot))
