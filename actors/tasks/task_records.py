"""Reads and changes the list of tasks, which the workspace actor stores, and keeps it in step with the disk."""

from collections.abc import Callable

from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.sync_task import SyncTask
from talkak.actors.runtime.workspace_mirror import WorkspaceMirror
from talkak.actors.tasks.worktrees.ports import free_ports
from talkak.actors.tasks.worktrees.rediscovery import unlisted_tasks
from talkak.proto import config
from talkak.proto.errors import Unavailable
from talkak.proto.host.paths import Home
from talkak.proto.messages.workspace import Project, Workspace, Worktree, WorktreeDrop, WorktreePut
from talkak.proto.settings.tasks import TaskSettings


class TaskRecords:
    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self.listeners: list[Callable[[Workspace], object]] = []
        self._searched_with: object = None  # the folders and tasks that the last search of the disk began with
        self._rediscovery = SyncTask(actor, "finding tasks on disk", self._rediscover)
        self.mirror = WorkspaceMirror(actor, self._workspace_changed)

    async def workspace(self) -> Workspace:
        """The workspace as it is now, once the tasks on disk are listed in it."""
        if _folders_and_tasks(await self.mirror.fresh()) != self._searched_with:
            await self._rediscovery.finish()
        return self.mirror.current

    async def put(self, project: str, worktree: Worktree) -> None:
        await self._write(WorktreePut(project=project, worktree=worktree))

    async def drop(self, worktree: Worktree) -> None:
        await self._write(WorktreeDrop(path=worktree.path))

    async def _write(self, request: WorktreePut | WorktreeDrop) -> None:
        try:
            await self._actor.call(request)
        except Unavailable:  # the workspace actor may have been restarting, and the request is safe to repeat
            await self._actor.call(request)

    def _workspace_changed(self, workspace: Workspace) -> None:
        for listener in self.listeners:
            listener(workspace)
        if _folders_and_tasks(workspace) != self._searched_with:
            self._rediscovery.wake()

    async def _rediscover(self) -> None:
        while (listed := _folders_and_tasks(await self.mirror.fresh())) != self._searched_with:
            async for project, worktree in unlisted_tasks(self._actor.home, self.mirror.current):
                port = worktree.port or free_ports(await self.mirror.fresh())
                await self.put(project, worktree.model_copy(update={"port": port}))
            self._searched_with = listed


def _folders_and_tasks(workspace: Workspace) -> object:
    return [(project.id, project.folders, project.worktrees) for project in workspace.projects]


def task_settings(home: Home, project: Project) -> TaskSettings:
    return config.load(home, TaskSettings, (project.name, project.id))
