"""Keeps tasks sound between requests: it settles merges that broke off, clears leftovers and empties old trash."""

import asyncio
import contextlib
import logging
from collections import defaultdict
from collections.abc import AsyncIterator
from pathlib import Path

from talkak.actors.common.checkouts import common_dir
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.sync_task import SyncTask
from talkak.actors.tasks.merging.merge import is_unsettled, settle
from talkak.actors.tasks.task_records import TaskRecords
from talkak.actors.tasks.worktrees import scratch
from talkak.actors.tasks.worktrees.locating import task_checkout
from talkak.actors.tasks.worktrees.rediscovery import lost_folders
from talkak.actors.tasks.worktrees.removing.trash import expire
from talkak.proto.errors import TalkakError
from talkak.proto.messages.actor import Finding
from talkak.proto.messages.workspace import Worktree

EXPIRY_SECONDS = 6 * 3600  # between two looks for expired trash
log = logging.getLogger(__name__)


class Recovery:
    def __init__(self, actor: Actor, records: TaskRecords) -> None:
        self._actor, self._records = actor, records
        self._locks: defaultdict[Path | None, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._left_over = scratch.left_over(actor.home)  # listed before any request can make a scratch folder
        SyncTask(actor, "recovering from a crash", self._recover).wake()
        actor.run(self._expire_trash)

    @contextlib.asynccontextmanager
    async def hold_repo(self, task: Worktree) -> AsyncIterator[None]:
        """Hold the task's repo for one merge or removal, with no merge half done in it. Other repos go on."""
        async with self._locks[_repo(task)]:
            for other in self._unsettled():
                if _repo(other) == _repo(task):
                    merged = await settle(await task_checkout(other))
                    log.info("The merge of %s that broke off is %s", other.name, "finished" if merged else "undone")
            yield

    async def check(self) -> list[Finding]:
        findings = list(lost_folders(self._actor.home, await self._records.workspace()))
        for task in self._unsettled():
            if not self._locks[_repo(task)].locked():
                detail = f"A merge of {task.name} broke off, and could not be cleared up."
                remedy = f"Run `talkak task merge {task.name}`, which tries again and names the cause."
                findings.append(Finding(subject="tasks", level="warning", detail=detail, remedy=remedy))
        return findings

    def _unsettled(self) -> list[Worktree]:
        projects = self._records.mirror.current.projects
        return [task for project in projects for task in project.worktrees if is_unsettled(task)]

    async def _recover(self) -> None:
        await self._records.workspace()
        await asyncio.gather(*map(self._settle_after_crash, self._unsettled()))
        for folder in self._left_over:
            scratch.discard(folder)

    async def _settle_after_crash(self, task: Worktree) -> None:
        try:
            async with self.hold_repo(task):
                return
        except TalkakError as error:
            log.warning("%s", error)

    async def _expire_trash(self) -> None:
        self._actor.after(EXPIRY_SECONDS, self._expire_trash)
        await asyncio.to_thread(expire, self._actor.home.trash)


def _repo(task: Worktree) -> Path | None:
    return common_dir(Path(task.path)) or common_dir(Path(task.repo))
