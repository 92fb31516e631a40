"""One tree that is being followed: a checkpoint comes soon after each file event, and whenever one is asked for."""

import asyncio
import contextlib
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from talkak.actors.checkpoints.content.change_times import folder_time, last_change, timed_changes
from talkak.actors.checkpoints.content.folder_watch import watch_folders
from talkak.actors.checkpoints.content.ignoring import GITIGNORE, top_of
from talkak.actors.checkpoints.content.objects import ObjectStore
from talkak.actors.checkpoints.content.scanner import Scan, TreeScanner, unusual_permissions
from talkak.actors.checkpoints.content.timeline import Timeline, TreeState
from talkak.actors.common.git import GitFailed
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.database import transaction
from talkak.actors.runtime.failures import explain
from talkak.proto.bus.socket import Callback
from talkak.proto.errors import NotFound, Refused, TalkakError
from talkak.proto.settings.checkpoints import CheckpointSettings

QUIET_SECONDS = 0.1  # from an event to its checkpoint, so that one save or checkout makes one
POLL_SECONDS = 2  # between checkpoints where the system has no watches left
REFUSED_SECONDS = 60  # before a tree that is too large is tried again
ATTEMPTS = 3  # git gives up on a file that is written while it reads it
# A file that never stops changing, such as a log, gets a checkpoint only this often, plus a second for each 100 kB.
# That holds once it has used up a first allowance.
SECONDS_A_CHANGE, BYTES_A_SECOND, ALLOWANCE_SECONDS = 5, 100_000, 500
MAX_REMEMBERED_PATHS = 10_000


@dataclass(frozen=True)
class TreeContext:
    """What all followed trees share."""

    actor: Actor
    timeline: Timeline
    settings: Callable[[str], CheckpointSettings]  # by project
    changed: Callable[["FollowedTree"], object]


class FollowedTree:
    def __init__(self, context: TreeContext, store: ObjectStore, root: str, project: str) -> None:
        self.root, self.project, self.store = root, project, store
        self._context, self._actor = context, context.actor
        self.watch = watch_folders(context.actor, root, self._hear)
        self.fault: TalkakError | None = None  # why the last checkpoint failed
        self._scanner: TreeScanner | None = None
        self._scanning = asyncio.Lock()
        self._heard: dict[str, float] = {}  # paths with events that no checkpoint has covered, with their `folder_time`
        self._heard_folder = True  # a folder has changed, so a list of files would not do
        self._covering = False  # the scan that runs now covers events
        self._watched = self._closed = False
        self._ignored: set[str] = set()
        self._spent_until: dict[str, float] = {}
        self._timer: tuple[float, Callback] | None = None
        self._pause, self._failed_at = QUIET_SECONDS, 0.0

    async def settle(self) -> TreeState:
        """Have a checkpoint of all that has changed until now. It costs nothing if no event has come."""
        self.watch.drain()
        pending = self._heard or self._heard_folder or self._covering or not self.watch.complete
        if not pending and (state := self._context.timeline.state(self.root)):
            return state
        return await self._checkpoint(everything=not self.watch.complete)

    async def look_at_everything(self) -> TreeState:
        """As `settle`, but without relying on events, which a network drive does not send."""
        return await self._checkpoint(everything=True)

    async def ignored(self, paths: list[str]) -> set[str]:
        return await self._scanner.ignored(paths) if self._scanner and paths else set()

    def close(self) -> None:
        self._closed = True
        self.watch.close()
        if self._timer:
            self._timer[1]()

    def _hear(self, path: str, is_folder: bool) -> None:
        if path in self._ignored:
            return
        if path.rpartition("/")[2] == GITIGNORE:
            self._ignored.clear()
        self._heard.pop(path, None)
        self._heard[path] = folder_time(self.root, path)
        self._heard_folder |= is_folder
        self._schedule(max(self._pause, self._spent_until.get(path, 0) - time.time() - ALLOWANCE_SECONDS))

    def _schedule(self, seconds: float) -> None:
        async def due() -> None:
            self._timer = None
            with contextlib.suppress(TalkakError):  # `fault` has it
                await self.settle()

        if not self._closed and (not self._timer or time.monotonic() + seconds < self._timer[0]):
            if self._timer:
                self._timer[1]()
            self._timer = time.monotonic() + seconds, self._actor.after(seconds, due)

    async def _checkpoint(self, *, everything: bool) -> TreeState:
        async with self._scanning, self.store.in_use():
            if self._closed:
                raise NotFound(f"{self.root} is no longer followed. Try again.")
            if isinstance(self.fault, Refused) and time.monotonic() - self._failed_at < REFUSED_SECONDS:
                raise self.fault
            began = time.monotonic()
            try:
                state = await self._scan_until_watched(everything)
            except Exception as error:
                self._failed_at, self._heard_folder, self._watched = time.monotonic(), True, False
                self._set_fault(fault := explain(error, self._actor.name))
                raise fault from None
            finally:
                self._covering = False
            self._set_fault(None)
            self._pause = max(QUIET_SECONDS, min(time.monotonic() - began, 0.5))
            if self.watch.exhausted:
                self._schedule(max(POLL_SECONDS, 20 * (time.monotonic() - began)))
            return state

    def _set_fault(self, fault: TalkakError | None) -> None:
        """Receipts follow this too: with no checkpoint, the files are unknown."""
        was_faulty, self.fault = bool(self.fault), fault
        if was_faulty != bool(fault):
            self._context.changed(self)

    async def _scan_until_watched(self, everything: bool) -> TreeState:
        """A file may be made in a new folder before that is watched, so new watches call for another scan."""
        if not Path(self.root).is_dir():
            raise NotFound(f"The folder {self.root} is missing.")
        if not self._scanner:
            home = self._actor.home
            own = (home.data, home.logs, home.runtime, home.worktrees, home.trash)
            outside = [folder for folder in own if not Path(self.root).is_relative_to(folder)]
            self._scanner = TreeScanner(self.store, self.root, await top_of(self.root), outside)
        scanner, state = self._scanner, self._context.timeline.state(self.root)
        while True:
            self.watch.drain()
            heard, folders = self._heard, self._heard_folder
            if state and not (heard or folders or everything):
                return state
            self._heard, self._heard_folder = {}, False
            self._covering |= bool(heard or folders)
            known, rules_changed = len(scanner.folders), any(path.endswith(GITIGNORE) for path in heard)
            state = await self._scan(scanner, state, heard, everything or folders)
            if not (folders or rules_changed or len(scanner.folders) > known) or not await self._watch_folders(scanner):
                self._watched = True
                return state
            everything = True

    async def _scan(
        self, scanner: TreeScanner, before: TreeState | None, heard: dict[str, float], everything: bool
    ) -> TreeState:
        timeline, began = self._context.timeline, time.time()
        before = before if before and before.project == self.project else None
        scan, before = await self._scan_or_heal(scanner, before, None if everything else list(heard))
        if before:
            times = {"since": before.scanned_at, "until": time.time()}
            changes = await asyncio.to_thread(timed_changes, self.root, scan, heard, **times, watched=self._watched)
            state = before._replace(content=scan.content, scanned_at=began)
        else:
            known_since = await asyncio.to_thread(last_change, self.root, scan, scanner.folders)
            changes, state = [], TreeState(self.project, scan.content, min(known_since, time.time()), began)
        permissions = await asyncio.to_thread(unusual_permissions, self.root, scan)
        with transaction(timeline.database):
            if not before:
                timeline.lose(self.root)
            timeline.save(self.root, state, changes)
            timeline.note_permissions(self.root, permissions)
        if not before or changes:
            self._context.changed(self)
        await self._learn_from(scanner, scan, heard)
        return state

    async def _scan_or_heal(
        self, scanner: TreeScanner, before: TreeState | None, paths: list[str] | None
    ) -> tuple[Scan, TreeState | None]:
        """Returns `before` too, or None if a damaged store has lost that content."""
        settings = self._context.settings(self.project)
        if before:
            for _ in range(ATTEMPTS):
                with contextlib.suppress(GitFailed):
                    return await scanner.scan(before.content, paths, settings), before
            if before.content not in await self.store.sizes([before.content]):
                before = None
        scanner.forget_index()
        return await scanner.scan(before and before.content, None, settings), before

    async def _learn_from(self, scanner: TreeScanner, scan: Scan, heard: dict[str, float]) -> None:
        """Note the files whose events are not worth a checkpoint: ignored ones, and those that keep changing."""
        if len(self._ignored) + len(self._spent_until) > MAX_REMEMBERED_PATHS:
            self._ignored, self._spent_until = set(), {}
        now, changed = time.time(), {one.path for one in scan.differences}
        for path in heard.keys() & scan.found.keys():
            cost = SECONDS_A_CHANGE + min(scan.found[path].st_size / BYTES_A_SECOND, ALLOWANCE_SECONDS / 5)
            self._spent_until[path] = max(now, self._spent_until.get(path, 0)) + cost
        idle = [path for path in heard if path and not path.endswith(GITIGNORE) and path not in changed]
        if idle and not changed:
            with contextlib.suppress(GitFailed):  # it refuses a path that leads through a link
                self._ignored |= await scanner.ignored(idle)

    async def _watch_folders(self, scanner: TreeScanner) -> bool:
        """True if any folder was not watched before."""
        added = await asyncio.to_thread(self.watch.add, scanner.folders)
        level = await scanner.unlisted_folders()
        while level:
            added += await asyncio.to_thread(self.watch.add, level)
            inner = await asyncio.to_thread(_folders_in, self.root, level)
            level = list(set(inner) - await scanner.ignored(inner)) if inner else []
        return bool(added)


def _folders_in(root: str, folders: list[str]) -> list[str]:
    """Without other checkouts: a scan either takes in their files, or leaves them out."""
    found: list[str] = []
    for folder in folders:
        with contextlib.suppress(OSError), os.scandir(f"{root}/{folder}") as entries:
            found += [f"{folder}/{e.name}" for e in entries if e.is_dir(follow_symlinks=False) and e.name != ".git"]
    return [folder for folder in found if not Path(root, folder, ".git").is_file()]
