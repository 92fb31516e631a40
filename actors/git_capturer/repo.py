"""Keeps one project's graph level with one repo."""

import asyncio
import contextlib
import logging
import shutil
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from talkak.actors.common.checkouts import common_dir
from talkak.actors.common.git import GitFailed
from talkak.actors.git_capturer.history import GitHistory
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.sync_task import SyncTask
from talkak.actors.runtime.watcher import Watcher
from talkak.proto.bus.socket import Callback
from talkak.proto.errors import NotFound
from talkak.proto.messages.commits import Capture, CaptureGet, CaptureHeld, CapturePut

GONE_AT_ONCE = 2000
# Files that git rewrites without moving any ref.
_NOISE = {"index", "COMMIT_EDITMSG", "FETCH_HEAD", "ORIG_HEAD", "AUTO_MERGE", "MERGE_MSG"}
log = logging.getLogger(__name__)


class Repo:
    def __init__(
        self,
        actor: Actor,
        watcher: Watcher,
        project: str,
        checkout: Path,
        common: Path,
        siblings: Callable[["Repo"], Iterable["Repo"]],
    ) -> None:
        self.project, self.checkout = project, checkout
        self.history = GitHistory(checkout, common)
        self.sync_task = SyncTask(actor, f"capturing {checkout}", self._attempt)
        self.fault = ""  # why git cannot read it; it is tried again when its files change
        self._actor, self._watcher, self._common, self._siblings = actor, watcher, common, siblings
        self._watches: dict[str, Callback] = {}
        self._closed = False

    def close(self) -> None:
        self._closed = True
        self.stop_watching()

    def stop_watching(self) -> None:
        """Until it is next woken."""
        while self._watches:
            self._watches.popitem()[1]()

    async def _attempt(self) -> None:
        # Until the next search for repos, the checkout may have been replaced by a link out of the grant.
        if self._closed or common_dir(self.checkout) not in (self._common, None):
            return
        self._watch()
        try:
            if not shutil.which("git"):
                raise GitFailed("git is not installed")
            await self._capture()
            self.fault = ""
        except GitFailed as error:
            if (self.checkout / ".git").exists():  # else it was deleted, and the next search for repos drops it
                if str(error) != self.fault:
                    log.warning("%s cannot be read: %s", self.checkout, error)
                self.fault = str(error)
        except NotFound:
            log.info("The project of %s was removed", self.checkout)

    def _watch(self) -> None:
        # Not all of .git: every object written would wake it.
        for name in ("", "refs", "reftable", "worktrees"):
            if not (self._common / name).is_dir():
                self._watches.pop(name, lambda: None)()
            elif name not in self._watches:
                self._watches[name] = self._watcher.watch(self._common / name, self._changed, recursive=bool(name))

    def _changed(self, paths: set[Path]) -> None:
        if any(path.suffix != ".lock" and (path.name not in _NOISE or "refs" in path.parts) for path in paths):
            self.sync_task.wake()

    async def _capture(self) -> None:
        before, tips = await asyncio.gather(
            self._actor.call(CaptureGet(project=self.project, repo=str(self.checkout))), self.history.tips()
        )
        shallow = f"{zlib.crc32(''.join(self.history.boundary()).encode()):x}"
        sound = before.tips is not None and before.shallow == shallow and not before.unfinished
        if sound and before.tips == tips:
            return
        old = set(before.tips or ())
        left = old - set(tips)
        if sound and await self.history.existing(left) == left:
            await self._send(before, set(tips) - old, but=old, skip=set())
            gone = set(await self.history.reached(left, but=tips)) if left else set()
        else:
            gone = await self._held()
            # A deeper clone knows more of the commits at its old boundary, so none is skipped then.
            await self._send(
                before, tips, but=(), skip=gone if before.shallow in ("", shallow) else set(), tick_off=gone
            )
        for sibling in self._siblings(self) if gone else ():
            with contextlib.suppress(GitFailed):
                gone -= await sibling.history.holding(gone)
        ordered = sorted(gone)
        for start in range(0, len(ordered), GONE_AT_ONCE):
            await self._put(before, gone=ordered[start : start + GONE_AT_ONCE])
        await self._put(before, tips=tips, shallow=shallow)

    async def _send(
        self, before: Capture, tips: Iterable[str], but: Iterable[str], skip: set[str], tick_off: set[str] | None = None
    ) -> None:
        """The next batch is read while graph_writer stores the last."""
        storing: asyncio.Future[None] | None = None
        try:
            async with contextlib.aclosing(self.history.commits(list(tips), but)) as batches:
                async for batch in batches:
                    commits = [commit for commit in batch if commit.hash not in skip]
                    if tick_off:
                        tick_off.difference_update(commit.hash for commit in batch)
                    if storing:
                        await storing
                    storing = asyncio.ensure_future(self._put(before, commits=commits)) if commits else None
                    await asyncio.sleep(0)
        finally:
            if storing:
                await storing

    async def _held(self) -> set[str]:
        held: set[str] = set()
        request = CaptureHeld(project=self.project, repo=str(self.checkout))
        while page := (await self._actor.call(request)).hashes:
            held.update(page)
            request = request.model_copy(update={"after": page[-1]})
        return held

    async def _put(self, before: Capture, **content: Any) -> None:
        await self._actor.call(CapturePut(project=self.project, repo=str(self.checkout), epoch=before.epoch, **content))
