"""Keeps tasks sound between requests: it settles merges that broke off, clears leftovers and empties old trash."""

import asyncio
import contextlib
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

from talkak.actors.common.checkouts import common_dir
from talkak.actors.runtime.actor import Actor
from talkak.actors.workspace.store import WorkspaceStore
from talkak.actors.workspace.tasks import scratch
from talkak.actors.workspace.tasks.locating import checkout_of
from talkak.actors.workspace.tasks.merging.merge import is_unsettled, settle
from talkak.actors.workspace.tasks.rediscovery import rediscover
from talkak.actors.workspace.tasks.removing.trash import expire
from talkak.proto.errors import TalkakError
from talkak.proto.messages.actor import Finding
from talkak.proto.messages.workspace import Worktree

EXPIRY_SECONDS = 6 * 3600  # between two looks for expired trash
log = logging.getLogger(__name__)


class TaskUpkeep:
    def __init__(self, actor: Actor, store: WorkspaceStore) -> None:
        self._actor, self._store = actor, store
        self._locks: defaultdict[Path | None, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.listed = asyncio.Event()  # set once the tasks on disk are on record
        actor.run(self._recover)
        actor.run(self._expire_trash)

    @contextlib.asynccontextmanager
    async def repo_of(self, task: Worktree) -> AsyncIterator[None]:
        """Hold the task's repo for one merge or removal, with no merge half done in it. Other repos go on."""
        async with self._locks[_repo(task)]:
            for other in self._unsettled():
                if _repo(other) == _repo(task):
                    merged = await settle(await checkout_of(other))
                    log.info("The merge of %s that broke off is %s", other.name, "finished" if merged else "undone")
            yield

    def check(self) -> Iterator[Finding]:
        for task in self._unsettled():
            if not self._locks[_repo(task)].locked():
                detail = f"A merge of {task.name} broke off, and could not be cleared up."
                remedy = f"Run `talkak task merge {task.name}`, which tries again and names the cause."
                yield Finding(subject="tasks", level="warning", detail=detail, remedy=remedy)

    def _unsettled(self) -> list[Worktree]:
        return [task for project in self._store.current.projects for task in project.worktrees if is_unsettled(task)]

    async def _recover(self) -> None:
        left_over = scratch.left_over(self._actor.home)
        try:
            await rediscover(self._actor.home, self._store)
        finally:
            self.listed.set()
        await asyncio.gather(*map(self._settle_after_crash, self._unsettled()))
        for folder in left_over:
            scratch.discard(folder)

    async def _settle_after_crash(self, task: Worktree) -> None:
        try:
            async with self.repo_of(task):
                return
        except TalkakError as error:
            log.warning("%s", error)

    async def _expire_trash(self) -> None:
        self._actor.after(EXPIRY_SECONDS, self._expire_trash)
        await asyncio.to_thread(expire, self._actor.home.trash)


def _repo(task: Worktree) -> Path | None:
    return common_dir(Path(task.path)) or common_dir(Path(task.repo))
