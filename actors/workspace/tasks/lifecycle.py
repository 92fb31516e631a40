"""Requests that begin and end tasks."""

import asyncio
from pathlib import Path

from talkak.actors.runtime.actor import Actor
from talkak.actors.workspace import edits
from talkak.actors.workspace.grants import existing_folder, grants, owners
from talkak.actors.workspace.panes import Panes
from talkak.actors.workspace.store import WorkspaceStore
from talkak.actors.workspace.tasks import creating, processes
from talkak.actors.workspace.tasks.checkout import Checkout
from talkak.actors.workspace.tasks.locating import MOVED_REMEDY
from talkak.actors.workspace.tasks.merging.merge import conflict_prompt, merge
from talkak.actors.workspace.tasks.removing.removal import remove
from talkak.actors.workspace.tasks.removing.trash import Trash
from talkak.actors.workspace.tasks.upkeep import TaskUpkeep
from talkak.proto import config
from talkak.proto.bus.socket import Callback
from talkak.proto.errors import Invalid, NotFound, Refused
from talkak.proto.messages.launch import LaunchPlan
from talkak.proto.messages.status import PaneSend, StatusList
from talkak.proto.messages.tasks import Merge, Removal, Task, TaskList, TaskMerge, TaskNew, TaskRemove, Tasks
from talkak.proto.messages.terminal import Terminal, TerminalList
from talkak.proto.messages.workspace import Pane, PaneNew, Project
from talkak.proto.settings.tasks import TaskSettings

_AT_WORK = ("thinking", "tool", "blocked")
# $1 is the set-up command; the rest is what the pane runs after it.
_SET_UP_THEN_RUN = """\
printf '$ %s\\n' "$1"
sh -c "$1" || { printf '\\nSet-up failed with exit code %s. Press Enter to go on anyway. ' $?; read -r _; }
shift
exec "$@"
"""


async def _panes_at_work_in(task: Task, terminals: list[Terminal]) -> set[str]:
    pids = await asyncio.to_thread(processes.with_ancestors, task.path)
    return {t.pane for t in terminals if t.pid in pids or Path(t.cwd).is_relative_to(task.path)}


class Lifecycle:
    def __init__(self, actor: Actor, store: WorkspaceStore, panes: Panes, upkeep: TaskUpkeep, merged: Callback) -> None:
        self._actor, self._store, self._panes, self._merged = actor, store, panes, merged
        self._upkeep, self._creating = upkeep, asyncio.Lock()

    async def list_tasks(self, request: TaskList) -> Tasks:
        await self._upkeep.listed.wait()
        return Tasks(tasks=self._tasks(request.project))

    async def new(self, request: TaskNew) -> Pane:
        async with self._creating:
            if known := next((pane for pane in self._store.current.panes if pane.id == request.id), None):
                return known
            project = self._store.current.project(request.project)
            folder, source = await self._source(project, request.folder)
            setup = config.load(self._actor.home, TaskSettings, (project.name, project.id)).setup
            worktree = await creating.plan(source, project, request.name, self._actor.home.worktrees)
            # On record first: after a crash it is listed, and can be removed like any other.
            self._store.commit(edits.add_worktree(self._store.current, project.id, worktree))
            try:
                await creating.create(source, worktree)
                inner = Path(worktree.path, folder.relative_to(source.root))
                return await self._open(request, project.id, str(inner) if inner.is_dir() else worktree.path, setup)
            except Exception:
                await creating.undo(worktree)
                self._store.commit(edits.remove_worktree(self._store.current, worktree))
                raise

    async def merge(self, request: TaskMerge) -> Merge:
        task = await self._find(request.task, request.project)
        async with self._upkeep.repo_of(task):
            terminals = (await self._actor.call(TerminalList())).terminals
            await self._refuse_agent_at_work(task, terminals)
            result = await merge(self._actor.home, task, request.message)
        self._merged()
        if result.commit:
            pids = {terminal.pid for terminal in terminals}
            running = await asyncio.to_thread(processes.still_running, task.path, pids)
            return result.model_copy(update={"still_running": running})
        if not (result.conflicts and request.hand_over):
            return result
        statuses = (await self._actor.call(StatusList())).statuses
        agents = [status.pane for status in statuses if status.pane in task.panes and status.agent]
        if not agents:
            raise Refused(f"{task.name} conflicts with {task.base}, and no agent runs in it. Start one there first.")
        pane = request.task if request.task in agents else agents[0]
        await self._actor.call(PaneSend(pane=pane, text=conflict_prompt(result)))
        return result.model_copy(update={"handed_to": pane})

    async def remove(self, request: TaskRemove) -> Removal:
        async def close_panes() -> bool:
            if panes := self._panes_in(task.path):
                await self._panes.close_and_wait(panes)
            return bool(panes)

        task, home = await self._find(request.task, request.project), self._actor.home
        async with self._upkeep.repo_of(task):
            task = await self._find(task.name, task.project)  # it may have changed during the wait
            await self._refuse_visiting_agent(task)
            if task.panes and not request.close_panes:
                raise Refused(f"{task.name} still has panes. Close them first, or pass --close-panes.")
            project = self._store.current.project(task.project)
            trash = Trash(home.trash, config.load(home, TaskSettings, (project.name, project.id)))
            removal = await remove(home, task, trash, close_panes)
            self._store.commit(edits.remove_worktree(self._store.current, task))
            return removal

    async def _source(self, project: Project, asked: str | None) -> tuple[Path, Checkout]:
        """The folder that a task starts from, and the checkout around it."""
        if not asked and project.folders and not Path(project.folders[0]).is_dir():
            raise NotFound(f"The folder {project.folders[0]} of {project.name} is missing. {MOVED_REMEDY}.")
        folder, granted = Path(existing_folder(asked or next(iter(project.folders), "/"))), grants(self._store.current)
        if owners(granted, [str(folder)]) == [None]:
            raise Refused(f"{folder} is in no project. Grant it with `talkak project add`.")
        if (source := await Checkout.granted(folder, granted)) is None:
            raise Refused(f"{folder} is not in a git repo, and a task needs one. Run `git init` there and commit.")
        if not source.whole:
            raise Refused(
                f"A task copies the whole repo, and this one begins above the grant, at {source.root}. Grant that "
                f"folder with `talkak project add --to {project.id}`, or run `git init` in {folder}."
            )
        return folder, source

    async def _refuse_visiting_agent(self, task: Task) -> None:
        """Its pane opened elsewhere, so it is not the task's to close."""
        terminals = (await self._actor.call(TerminalList())).terminals
        visitors = await _panes_at_work_in(task, terminals) - set(task.panes)
        for status in (await self._actor.call(StatusList())).statuses if visitors else ():
            if status.pane in visitors and status.agent:
                raise Refused(
                    f"Nothing was removed. The agent in {status.pane}, a pane that opened elsewhere, works in "
                    f"{task.name}. End that agent or close its pane first."
                )

    async def _refuse_agent_at_work(self, task: Task, terminals: list[Terminal]) -> None:
        """Also an agent whose pane opened elsewhere and has gone into the task since."""
        panes = {*self._panes_in(task.path), *await _panes_at_work_in(task, terminals)}
        for status in (await self._actor.call(StatusList())).statuses if panes else ():
            if status.pane in panes and status.agent and status.state in _AT_WORK:
                raise Refused(
                    f"Nothing was merged. The agent in {status.pane} is in the middle of a turn, so its files may be "
                    "half written. Let it finish, or interrupt it."
                )

    async def _open(self, request: TaskNew, project: str, cwd: str, setup: str) -> Pane:
        command = request.command
        if setup:
            after = await self._actor.call(LaunchPlan(pane=request.id, project=project, command=command))
            assignments = [f"{name}={value}" for name, value in after.env.items()]
            command = ["sh", "-c", _SET_UP_THEN_RUN, "set-up", setup, "env", *assignments, *after.argv]
        placing = request.model_dump(include={"id", "command", "beside", "side"})
        return await self._panes.new(PaneNew(project=project, cwd=cwd, name=request.pane_name, **placing), command)

    async def _find(self, reference: str, project: str | None) -> Task:
        found = [t for t in (await self.list_tasks(TaskList(project=project))).tasks if reference in (t.name, *t.panes)]
        if len(found) > 1:
            raise Invalid(f"More than one project has a task {reference!r}. Name one with --project.")
        if not found:
            raise NotFound(f"There is no task {reference!r}, nor a pane of one. See `talkak task list`.")
        return found[0]

    def _tasks(self, project: str | None) -> list[Task]:
        now = self._store.current
        return [
            Task(
                **tree.model_dump(), project=p.id, panes=self._panes_in(tree.path), missing=not Path(tree.path).is_dir()
            )
            for p in ([now.project(project)] if project else now.projects)
            for tree in p.worktrees
        ]

    def _panes_in(self, folder: str) -> list[str]:
        return [pane.id for pane in self._store.current.panes if Path(pane.cwd).is_relative_to(folder)]
