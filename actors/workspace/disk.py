"""Reads the user's folders in threads, as a stale network mount can block whoever touches it without end."""

import asyncio
import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import TypeVar

from talkak.actors.common.folders import existing_folder
from talkak.actors.common.git_files import upwards
from talkak.proto.errors import Unavailable

PATIENCE_SECONDS = 2  # for one path
T = TypeVar("T")


class Disk:
    """Make one for each kind of read: a folder may answer while its repo, on another mount, does not."""

    def __init__(self) -> None:
        self._hanging: dict[str, Future[None]] = {}  # the reads that were given up, by the path that each hangs on

    async def read_each(self, read: Callable[[str], T], paths: Iterable[str]) -> dict[str, T]:
        """What `read` returns for each path. A path whose disk does not answer is left out."""
        found: dict[str, T] = {}
        left = list(dict.fromkeys(paths))
        while left := [path for path in left if path not in found and not self._hangs(path)]:
            found |= await self._read_until_one_hangs(read, left)
        return found

    async def read_all(self, read: Callable[[str], T], paths: list[str]) -> list[T]:
        """What `read` returns for each path, in order. Raises at the first path whose disk does not answer."""
        silent = [path for path in paths if self._hangs(path)]
        found = {} if silent else await self._read_until_one_hangs(read, paths)
        if silent := silent or [path for path in paths if path not in found]:
            raise Unavailable(f"The disk does not answer for {silent[0][:500]}. Check its mount, and try again.")
        return [found[path] for path in paths]

    async def existing_folder(self, path: str) -> str:
        return (await self.read_all(existing_folder, [path]))[0]

    async def first_folder(self, paths: Iterable[str]) -> str | None:
        for path in filter(None, paths):
            if (await self.read_each(os.path.isdir, [path])).get(path):
                return path
        return None

    def _hangs(self, path: str) -> bool:
        """True while an earlier read hangs on it or above it. Another would cost one more thread and one more wait."""
        self._hanging = {folder: reading for folder, reading in self._hanging.items() if not reading.done()}
        return bool(self._hanging) and not self._hanging.keys().isdisjoint(upwards(path))

    async def _read_until_one_hangs(self, read: Callable[[str], T], paths: list[str]) -> dict[str, T]:
        results: list[T] = []
        reading: Future[None] = Future()

        def work() -> None:
            try:
                for path in paths:
                    results.append(read(path))
                reading.set_result(None)
            except Exception as error:
                reading.set_exception(error)

        # Not a pool's thread: reads that hang would use the pool up.
        threading.Thread(target=work, daemon=True).start()
        finished, seen = asyncio.wrap_future(reading), -1
        while not reading.done() and len(results) > seen:
            seen = len(results)
            await asyncio.wait([finished], timeout=PATIENCE_SECONDS)
        if reading.done():
            await finished
        if (count := len(results)) < len(paths):
            self._hanging[paths[count]] = reading
        return dict(zip(paths[:count], results, strict=False))
