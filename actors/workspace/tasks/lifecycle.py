"""Requests that begin and end tasks."""

import asyncio
from pathlib import Path

from talkak.actors.runtime.actor import Actor
from talkak.actors.workspace import edits
from talkak.actors.workspace.grants import existing_folder
from talkak.actors.workspace.panes import Panes
from talkak.actors.workspace.store import Store
from talkak.actors.workspace.tasks import creating, finishing
from talkak.actors.workspace.tasks.checkout import Checkout
from talkak.proto import config
from talkak.proto.errors import Invalid, NotFound, Refused
from talkak.proto.messages.launch import LaunchPlan
from talkak.proto.messages.status import PaneSend, StatusList
from talkak.proto.messages.tasks import Merge, Removal, Task, TaskList, TaskMerge, TaskNew, TaskRemove, Tasks
from talkak.proto.messages.workspace import Pane, PaneClose, PaneNew, Worktree
from talkak.proto.port import Callback
from talkak.proto.settings.tasks import TaskSettings

# $1 is the set-up command; the rest is what the pane runs after it.
_SET_UP_THEN_RUN = """\
printf '$ %s\\n' "$1"
sh -c "$1" || { printf '\\nSet-up failed with exit code %s. Press Enter to go on anyway. ' $?; read -r _; }
shift
exec "$@"
"""


class Lifecycle:
    def __init__(self, actor: Actor, store: Store, panes: Panes, merged: Callback) -> None:
        self._actor, self._store, self._panes, self._merged = actor, store, panes, merged
        self._turn = asyncio.Lock()

    def list(self, request: TaskList) -> Tasks:
        now = self._store.current
        return Tasks(
            tasks=[
                Task(
                    **worktree.model_dump(),
                    project=project.id,
                    panes=[pane.id for pane in now.panes if Path(pane.cwd).is_relative_to(worktree.path)],
                    missing=not Path(worktree.path).is_dir(),
                )
                for project in ([now.project(request.project)] if request.project else now.projects)
                for worktree in project.worktrees
            ]
        )

    async def new(self, request: TaskNew) -> Pane:
        async with self._turn:
            if known := next((pane for pane in self._store.current.panes if pane.id == request.id), None):
                return known
            project = self._store.current.project(request.project)
            folder = Path(existing_folder(request.folder or next(iter(project.folders), "/")))
            if (source := await Checkout.around(folder)) is None:
                raise Refused(f"{folder} is not in a git repo, and a task needs one. Run `git init` there and commit.")
            setup = config.load(self._actor.home, TaskSettings, (project.name, project.id)).setup
            worktree = await creating.plan(source, project, request.name, self._actor.home.worktrees)
            # On record first: after a crash it is listed, and can be removed like any other.
            self._record(project.id, worktree, present=True)
            try:
                await creating.create(worktree)
                inner = Path(worktree.path, folder.relative_to(source.root))
                return await self._open(request, project.id, str(inner) if inner.is_dir() else worktree.path, setup)
            except Exception:
                await creating.undo(worktree)
                self._record(project.id, worktree, present=False)
                raise

    async def merge(self, request: TaskMerge) -> Merge:
        async with self._turn:
            task = self._find(request.task, request.project)
            result = await finishing.merge(task)
        self._merged()
        if not (result.conflicts and request.hand_over):
            return result
        statuses = (await self._actor.call(StatusList())).statuses
        agents = [status.pane for status in statuses if status.pane in task.panes and status.agent]
        if not agents:
            raise Refused(f"{task.name} conflicts with {task.base}, and no agent runs in it. Start one there first.")
        pane = request.task if request.task in agents else agents[0]
        await self._actor.call(PaneSend(pane=pane, text=finishing.conflict_prompt(result)))
        return result.model_copy(update={"handed_to": pane})

    async def remove(self, request: TaskRemove) -> Removal:
        async with self._turn:
            task = self._find(request.task, request.project)
            if task.panes and not request.close_panes:
                raise Refused(f"{task.name} still has panes. Close them first, or pass --close-panes.")
            for pane in task.panes:
                await self._panes.close(PaneClose(pane=pane))
            removal = await finishing.remove(task)
            self._record(task.project, task, present=False)
            return removal

    async def _open(self, request: TaskNew, project: str, cwd: str, setup: str) -> Pane:
        command = request.command
        if setup:
            after = await self._actor.call(LaunchPlan(pane=request.id, project=project, command=command))
            assignments = [f"{name}={value}" for name, value in after.env.items()]
            command = ["sh", "-c", _SET_UP_THEN_RUN, "set-up", setup, "env", *assignments, *after.argv]
        placing = request.model_dump(include={"id", "command", "beside", "side"})
        return await self._panes.new(PaneNew(project=project, cwd=cwd, name=request.pane_name, **placing), command)

    def _find(self, reference: str, project: str | None) -> Task:
        found = [t for t in self.list(TaskList(project=project)).tasks if reference in (t.name, *t.panes)]
        if len(found) > 1:
            raise Invalid(f"More than one project has a task {reference!r}. Name one with --project.")
        if not found:
            raise NotFound(f"There is no task {reference!r}, nor a pane of one. See `talkak task list`.")
        return found[0]

    def _record(self, project_id: str, worktree: Worktree, *, present: bool) -> None:
        project = self._store.current.project(project_id)
        others = [other for other in project.worktrees if other.path != worktree.path]
        worktrees = [*others, worktree] if present else others
        self._store.commit(edits.with_project(self._store.current, project, worktrees=worktrees))
