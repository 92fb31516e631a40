"""Requests that remove one task, or all that are merged."""

from talkak.actors.runtime.actor import Actor
from talkak.actors.tasks import task_panes
from talkak.actors.tasks.life.listing import TaskListing
from talkak.actors.tasks.life.store import Removed
from talkak.actors.tasks.recovery import Recovery
from talkak.actors.tasks.task_records import task_settings
from talkak.actors.tasks.worktrees.removing.removal import remove
from talkak.actors.tasks.worktrees.removing.trash import Trash
from talkak.proto.errors import Refused, TalkakError
from talkak.proto.messages.task_actions import Cleaning, TaskClean
from talkak.proto.messages.tasks import Removal, Task, TaskList, TaskRemove
from talkak.proto.messages.workspace import Worktree


class TaskClearing:
    def __init__(self, actor: Actor, listing: TaskListing, recovery: Recovery) -> None:
        self._actor, self._listing, self._records, self._recovery = actor, listing, listing.records, recovery
        actor.serve(TaskRemove, self._remove_one)
        actor.serve(TaskClean, self._clean)

    async def _remove_one(self, request: TaskRemove) -> Removal:
        task = await self._listing.find(request.task, request.project)
        return await self._remove(task, may_close_panes=request.close_panes, only_merged=False)

    async def _clean(self, request: TaskClean) -> Cleaning:
        removed, kept = [], {}
        for task in (await self._listing.get(TaskList(project=request.project, fresh=True))).tasks:
            if task.state == "merged":
                try:
                    removed.append(await self._remove(task, may_close_panes=True, only_merged=True))
                except TalkakError as error:
                    kept[task.name] = str(error)
        return Cleaning(removed=removed, kept=kept)

    async def _remove(self, task: Task, *, may_close_panes: bool, only_merged: bool) -> Removal:
        async def close_panes() -> bool:
            if panes := task_panes.panes_opened_in(await self._records.mirror.fresh(), task):
                await task_panes.close_and_wait(self._actor, panes)
            return bool(panes)

        home, store = self._actor.home, self._listing.store
        async with self._recovery.hold_task(task, "being removed"):
            task = await self._listing.find(task.name, task.project, fresh=True)
            if only_merged and task.state != "merged":
                raise Refused(f"{task.name} is no longer merged. {task.reason}")
            await task_panes.refuse_visiting_agent(self._actor, task)
            if task.panes and not may_close_panes:
                raise Refused(f"{task.name} still has panes. Close them first, or pass --close-panes.")
            trash = Trash(home.trash, task_settings(home, await self._records.mirror.project(task.project)))
            content = self._listing.contents.known.get(task.path)
            landed = content.tree if content and task.state == "merged" else None
            removal = await remove(home, task, trash, close_panes, landed)
            left = Removed(
                **store.of(task.project, task.path).model_dump(exclude={"failure", "notices", "pull_request"}),
                worktree=Worktree(**task.model_dump(include=set(Worktree.model_fields))),
                head=content.head if content else None,
                saved_as=None if landed else removal.saved_as,
            )
            await self._records.drop(task)
            await self._records.mirror.fresh()  # so that no late event about the task stores it again
            store.drop(task.path, left)
            return removal
