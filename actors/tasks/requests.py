"""Requests that make, list, merge and remove tasks."""

import asyncio
from pathlib import Path

from talkak.actors.runtime.actor import Actor
from talkak.actors.tasks import task_panes
from talkak.actors.tasks.merging.merge import conflict_prompt, merge
from talkak.actors.tasks.recovery import Recovery
from talkak.actors.tasks.task_records import TaskRecords
from talkak.actors.tasks.worktrees import creating, processes
from talkak.actors.tasks.worktrees.removing.removal import remove
from talkak.actors.tasks.worktrees.removing.trash import Trash
from talkak.proto import config
from talkak.proto.bus.socket import Callback
from talkak.proto.errors import Invalid, NotFound, Refused
from talkak.proto.messages.status import PaneSend
from talkak.proto.messages.tasks import Merge, Removal, Task, TaskList, TaskMerge, TaskNew, TaskRemove, Tasks
from talkak.proto.messages.terminal import TerminalList
from talkak.proto.messages.workspace import Pane, PaneNewWithSetup, Project, Workspace, Worktree
from talkak.proto.settings.tasks import TaskSettings


class TaskRequests:
    def __init__(self, actor: Actor, records: TaskRecords, recovery: Recovery, after_merge: Callback) -> None:
        self._actor, self._records, self._recovery, self._after_merge = actor, records, recovery, after_merge
        self._creating = asyncio.Lock()

    async def list_tasks(self, request: TaskList) -> Tasks:
        workspace = await self._records.workspace()
        projects = [workspace.project(request.project)] if request.project else workspace.projects
        return Tasks(tasks=[_task(workspace, project, tree) for project in projects for tree in project.worktrees])

    async def new(self, request: TaskNew) -> Pane:
        async with self._creating:
            workspace = await self._records.workspace()
            if known := next((pane for pane in workspace.panes if pane.id == request.id), None):
                return known
            project = workspace.project(request.project)
            folder, source = await creating.find_source(workspace, project, request.folder)
            setup = self._settings(project).setup
            worktree = await creating.plan(source, project, request.name, self._actor.home.worktrees)
            # On record first: after a crash it is listed, and can be removed like any other.
            await self._records.put(project.id, worktree)
            try:
                await creating.create(source, worktree)
                inner = Path(worktree.path, folder.relative_to(source.root))
                return await self._open_pane(request, project, str(inner) if inner.is_dir() else worktree.path, setup)
            except Exception:
                await self._undo_unless_in_use(worktree)
                raise

    async def merge(self, request: TaskMerge) -> Merge:
        task = await self._find(request.task, request.project)
        async with self._recovery.hold_repo(task):
            task = await self._find(task.name, task.project)  # it may have changed during the wait
            terminals = (await self._actor.call(TerminalList())).terminals
            await task_panes.refuse_agent_at_work(self._actor, task, terminals)
            result = await merge(self._actor.home, task, request.message)
        self._after_merge()
        if result.commit:
            pids = {terminal.pid for terminal in terminals}
            running = await asyncio.to_thread(processes.still_running, task.path, pids)
            return result.model_copy(update={"still_running": running})
        return await self._hand_over(task, result, request.task) if result.conflicts and request.hand_over else result

    async def remove(self, request: TaskRemove) -> Removal:
        async def close_panes() -> bool:
            if panes := task_panes.panes_opened_in(await self._records.mirror.fresh(), task):
                await task_panes.close_and_wait(self._actor, panes)
            return bool(panes)

        task, home = await self._find(request.task, request.project), self._actor.home
        async with self._recovery.hold_repo(task):
            task = await self._find(task.name, task.project)  # it may have changed during the wait
            await task_panes.refuse_visiting_agent(self._actor, task)
            if task.panes and not request.close_panes:
                raise Refused(f"{task.name} still has panes. Close them first, or pass --close-panes.")
            trash = Trash(home.trash, self._settings(await self._records.mirror.project(task.project)))
            removal = await remove(home, task, trash, close_panes)
            await self._records.drop(task)
            return removal

    async def _open_pane(self, request: TaskNew, project: Project, cwd: str, setup: str) -> Pane:
        as_asked = request.model_dump(include={"id", "command", "beside", "side"})
        opening = PaneNewWithSetup(project=project.id, cwd=cwd, name=request.pane_name, setup=setup, **as_asked)
        return await self._actor.call(opening)

    async def _undo_unless_in_use(self, worktree: Worktree) -> None:
        """The workspace actor may have opened the pane, and then died before it answered."""
        if not task_panes.panes_opened_in(await self._records.mirror.fresh(), worktree):
            await creating.undo(worktree)
            await self._records.drop(worktree)

    async def _hand_over(self, task: Task, conflicted: Merge, preferred_pane: str) -> Merge:
        panes = [status.pane for status in await task_panes.agents_in(self._actor, task.panes)]
        if not panes:
            raise Refused(f"{task.name} conflicts with {task.base}, and no agent runs in it. Start one there first.")
        pane = preferred_pane if preferred_pane in panes else panes[0]
        await self._actor.call(PaneSend(pane=pane, text=conflict_prompt(conflicted)))
        return conflicted.model_copy(update={"handed_to": pane})

    async def _find(self, reference: str, project: str | None) -> Task:
        found = [t for t in (await self.list_tasks(TaskList(project=project))).tasks if reference in (t.name, *t.panes)]
        if len(found) > 1:
            raise Invalid(f"More than one project has a task {reference!r}. Name one with --project.")
        if not found:
            raise NotFound(f"There is no task {reference!r}, nor a pane of one. See `talkak task list`.")
        return found[0]

    def _settings(self, project: Project) -> TaskSettings:
        return config.load(self._actor.home, TaskSettings, (project.name, project.id))


def _task(workspace: Workspace, project: Project, worktree: Worktree) -> Task:
    panes, missing = task_panes.panes_opened_in(workspace, worktree), not Path(worktree.path).is_dir()
    return Task(**worktree.model_dump(), project=project.id, panes=panes, missing=missing)
