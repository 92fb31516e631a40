"""Keeps tasks sound between requests: it settles merges that broke off, clears leftovers and empties old trash."""

import asyncio
import contextlib
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

from talkak.actors.common.checkouts import common_dir
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.sync_task import SyncTask
from talkak.actors.tasks.git.squashes import remote_start
from talkak.actors.tasks.life.listing import TaskListing
from talkak.actors.tasks.life.measuring import size_between
from talkak.actors.tasks.life.store import Landing
from talkak.actors.tasks.merging.journal import Progress
from talkak.actors.tasks.merging.settling import await_git, is_unsettled, settle
from talkak.actors.tasks.worktrees import scratch
from talkak.actors.tasks.worktrees.locating import task_checkout
from talkak.actors.tasks.worktrees.rediscovery import lost_folders
from talkak.actors.tasks.worktrees.removing.trash import expire
from talkak.proto.errors import Refused
from talkak.proto.messages.actor import Finding
from talkak.proto.messages.workspace import Worktree

EXPIRY_SECONDS = 6 * 3600  # between two looks for expired trash
log = logging.getLogger(__name__)


class Recovery:
    def __init__(self, actor: Actor, listing: TaskListing) -> None:
        self._actor, self._listing, self._records = actor, listing, listing.records
        self._locks: defaultdict[Path | None, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._held: dict[str, str] = {}  # by a task's path, what is being done to it
        self._left_over = scratch.left_over(actor.home)  # listed before any request can make a scratch folder
        SyncTask(actor, "recovering from a crash", self._recover).wake()
        actor.run(self._expire_trash)

    @contextlib.contextmanager
    def reserve(self, task: Worktree, doing: str) -> Iterator[None]:
        if task.path in self._held:
            raise Refused(f"{task.name} is {self._held[task.path]}. Wait for the end of that.")
        self._held[task.path] = doing
        try:
            yield
        finally:
            del self._held[task.path]

    @contextlib.asynccontextmanager
    async def hold_task(self, task: Worktree, doing: str) -> AsyncIterator[None]:
        """Hold one task, with no merge of it half done. The merges of others go on."""
        with self.reserve(task, doing):
            if is_unsettled(task):
                await self._settle_repo(task)
            yield

    @contextlib.asynccontextmanager
    async def hold_repo(self, task: Worktree) -> AsyncIterator[None]:
        """Hold the task's repo for a merge, with no other half done in it. Other repos go on."""
        async with self._locks[repo_of(task)]:
            broken_off = [(project, other) for project, other in self._unsettled() if repo_of(other) == repo_of(task)]
            for _, other in broken_off:
                await await_git(await task_checkout(other))
            for project, other in broken_off:
                merged = await self.settle(project, other)
                log.info("The merge of %s that broke off is %s", other.name, "finished" if merged else "undone")
            yield

    async def settle(self, project: str, task: Worktree) -> bool:
        """End the task's merge in progress. Returns whether the base has it."""

        async def record(progress: Progress) -> None:
            work, commit = progress.work or progress.head, progress.commit or progress.new or ""
            start = await checkout.ask("merge-base", work, progress.old, *await remote_start(checkout))
            _, size = await size_between(checkout, start or work, work)
            note = f"{'Squashed' if progress.squash else 'Merged'} into {task.base} as {commit[:7]}. {progress.note}"
            tree = await checkout.ask("rev-parse", f"{work}^{{tree}}") or ""
            landing = Landing(tree=tree, commit=commit, size=size, note=note.strip())
            self._listing.store.update(project, task.path, landing=landing, failure=None)

        checkout = await task_checkout(task)
        return await settle(self._actor, checkout, record)

    async def check(self) -> list[Finding]:
        findings = list(lost_folders(self._actor.home, await self._records.workspace()))
        for _, task in self._unsettled():
            if not self._locks[repo_of(task)].locked():
                detail = f"A merge of {task.name} broke off, and could not be cleared up."
                remedy = f"Run `talkak task merge {task.name}`, which tries again and names the cause."
                findings.append(Finding(subject="tasks", level="warning", detail=detail, remedy=remedy))
        return findings

    def _unsettled(self) -> list[tuple[str, Worktree]]:
        projects = self._records.mirror.current.projects
        return [(project.id, task) for project in projects for task in project.worktrees if is_unsettled(task)]

    async def _recover(self) -> None:
        await self._records.workspace()
        one_of_each_repo = {repo_of(task): task for _, task in self._unsettled()}
        for failure in await asyncio.gather(*map(self._settle_repo, one_of_each_repo.values()), return_exceptions=True):
            if failure:
                log.warning("%s", failure)
        for folder in self._left_over:
            scratch.discard(folder)

    async def _settle_repo(self, task: Worktree) -> None:
        async with self.hold_repo(task):
            return

    async def _expire_trash(self) -> None:
        self._actor.after(EXPIRY_SECONDS, self._expire_trash)
        await asyncio.to_thread(expire, self._actor.home.trash)


def repo_of(task: Worktree) -> Path | None:
    return common_dir(Path(task.path)) or common_dir(Path(task.repo))
