"""The notes of a merge in progress, in the task's git folder. With them, a merge that was cut short is taken back."""

import asyncio
import contextlib
import json
import shutil
import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

import psutil

from talkak.actors.runtime.files import write_atomically
from talkak.actors.runtime.process_exits import lives
from talkak.actors.tasks.git.user_git import LIMIT_SECONDS, end_group, user_git

POLL_SECONDS = 0.1
OTHER_GIT_SECONDS = 30
CLOCK_SLACK_SECONDS = 2  # a process's start is known less exactly than a file's time


@dataclass
class Progress:
    """What is needed to finish or undo a merge. It is stored under these names."""

    branch: str  # the base
    old: str  # the base's tip before the merge
    head: str  # the task's commit before the merge
    new: str | None = None  # set just before the base is moved to it
    holder: str | None = None  # the checkout that has the base, whose files move with it
    absent: list[str] = field(default_factory=list)  # files that the merge changes and that `holder` lacked
    moving_since: float = 0  # when `holder`'s files began to change
    squash: bool = False
    work: str | None = None  # the task's commit with all of its work; its branch moves there once the base has moved
    commit: str | None = None  # the one that brings the task into the base: `new`, or an ancestor of it
    note: str = ""  # what the check said of `new`


class Journal:
    def __init__(self, git_dir: Path) -> None:
        self.folder = git_dir / "talkak-merge"
        self._progress, self._pid = self.folder / "progress.json", self.folder / "git.pid"

    def read(self) -> Progress | None:
        return Progress(**json.loads(self._progress.read_bytes())) if self._progress.exists() else None

    def write(self, progress: Progress) -> None:
        self.folder.mkdir(exist_ok=True)
        write_atomically(self._progress, json.dumps(asdict(progress)).encode())

    def close(self) -> None:
        self._progress.unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)

    async def git(
        self,
        folder: Path,
        *arguments: str,
        stdin: bytes = b"",
        ok: Collection[int] = (0,),
        env: Mapping[str, str] | None = None,
    ) -> str:
        """Run the user's git so that `clear_after_git` can follow it, even in a later copy of this actor."""
        return await user_git(folder, *arguments, stdin=stdin, ok=ok, env=env, pid_file=self._pid)

    async def clear_after_git(self, git_dirs: Iterable[Path], ref_files: Iterable[Path], places: list[Path]) -> None:
        """Wait for a git that still runs, and delete the locks of one that was killed."""
        if not self._pid.exists():
            return
        began, pid = self._pid.stat().st_mtime, int(self._pid.read_text() or 0)
        while pid and lives(pid, began):
            if time.time() > began + LIMIT_SECONDS:
                end_group(pid)
            await asyncio.sleep(POLL_SECONDS)
        locks = [
            lock for folder in git_dirs for pattern in ("*.lock", "reftable/*.lock") for lock in folder.glob(pattern)
        ]
        for lock in (*locks, *(Path(f"{file}.lock") for file in ref_files)):
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                made = lock.stat().st_mtime
                # Its time is read again, as another git may have taken the lock anew during the wait.
                if made >= began and await _other_gits_end(places, began, made) and lock.stat().st_mtime == made:
                    lock.unlink()
        self._pid.unlink()


async def _other_gits_end(places: list[Path], since: float, until: float) -> bool:
    """Wait for the gits that may own a lock; most only read, and end soon. False if one outlasts the wait."""
    deadline = time.monotonic() + OTHER_GIT_SECONDS
    while _another_git_runs(places, since, until):
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(POLL_SECONDS)
    return True


def _another_git_runs(places: list[Path], since: float, until: float) -> bool:
    """True if a git that began in this period, and so may own a lock from it, still works in one of the checkouts."""
    return any(
        found["name"] == "git"
        and found["cwd"]
        and Path(found["cwd"]) in places
        and since - CLOCK_SLACK_SECONDS <= found["create_time"] <= until + CLOCK_SLACK_SECONDS
        for found in (process.info for process in psutil.process_iter(["name", "cwd", "create_time"]))
    )
