"""Requests that make a task, make a removed one again, and change what a project's worktrees get."""

import asyncio
import time
from dataclasses import replace
from pathlib import Path

from talkak.actors.agents import AGENTS
from talkak.actors.common.checkouts import own_dir
from talkak.actors.common.masking import mask
from talkak.actors.runtime.actor import Actor
from talkak.actors.tasks import task_panes
from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.git.user_git import user_git
from talkak.actors.tasks.life.listing import TaskListing
from talkak.actors.tasks.life.naming import title_of
from talkak.actors.tasks.life.ref_watch import SETUP_FAILED
from talkak.actors.tasks.life.store import Details
from talkak.actors.tasks.saving_settings import save_command
from talkak.actors.tasks.task_records import task_settings
from talkak.actors.tasks.worktrees import creating, gaps, planning
from talkak.actors.tasks.worktrees.ports import free_ports
from talkak.proto.errors import Invalid, NotFound, Unavailable
from talkak.proto.message import Done
from talkak.proto.messages.launch import AgentList, AgentPrograms
from talkak.proto.messages.task_actions import NO_AGENT, TaskRestore, TaskSetUp, TaskStart
from talkak.proto.messages.tasks import Task, TaskNew
from talkak.proto.messages.workspace import Pane, PaneNewWithSetup, Project


class TaskStarting:
    def __init__(self, actor: Actor, listing: TaskListing) -> None:
        self._actor, self._listing, self._records, self._store = actor, listing, listing.records, listing.store
        self._creating = asyncio.Lock()
        actor.serve(TaskStart, self._start)
        actor.serve(TaskNew, self._new)
        actor.serve(TaskRestore, self._restore)
        actor.serve(TaskSetUp, self._set_up)

    async def _start(self, request: TaskStart) -> Task:
        command = await self._agent_command(await self._records.mirror.project(request.project), request)
        pane = await self._make(request, command)
        return await self._listing.find(pane.id, pane.project, fresh=True)

    async def _new(self, request: TaskNew) -> Pane:
        return await self._make(TaskStart(**request.model_dump(exclude={"command"})), request.command)

    async def _agent_command(self, project: Project, request: TaskStart) -> list[str]:
        agents = {agent.id: agent for agent in (await self._actor.call(AgentList())).agents}
        name = request.agent or task_settings(self._actor.home, project).agent
        if name == NO_AGENT:
            if request.flags:
                raise Invalid("Flags go to an agent, and this task has none. Leave them out.")
            return []
        if name and name not in agents:
            raise Invalid(f"There is no agent {name[:80]!r}. Use one of {', '.join([*agents, NO_AGENT])}.")
        if not (name := name or next(iter((await self._actor.call(AgentPrograms())).programs), "")):
            raise Unavailable(f"No agent is on your PATH. See `talkak doctor`, or use --agent {NO_AGENT} for a shell.")
        program, *prompt = agents[name].command(request.prompt.strip())
        return [program, *request.flags, *prompt]

    async def _make(self, request: TaskStart, command: list[str]) -> Pane:
        prompt = await asyncio.to_thread(mask, request.prompt.strip())
        async with self._creating:
            workspace = await self._records.workspace()
            if known := next((pane for pane in workspace.panes if pane.id == request.id), None):
                return known
            project, home, title = workspace.project(request.project), self._actor.home, title_of(prompt)
            folder, source = await planning.find_source(workspace, project, request.folder)
            settings = task_settings(home, project)
            plan = await planning.plan(source, project, request, title, home.worktrees)
            agent = next((program for program in command[:1] if program in AGENTS), None)
            details = Details(
                project=project.id,
                created_at=time.time(),
                title=title,
                prompt=prompt,
                agent=agent,
                awaits_first_turn=bool(agent and prompt),
                panes=[request.id],
            )
            try:
                path = await self._create(source, plan, details)
                notices = [*plan.notices, *await gaps.gaps_of(source.root, path, settings)]
                self._store.update(project.id, str(path), notices=notices, began_with=await _own_work(source, plan))
                inner = path / folder.relative_to(source.root)
                return await self._actor.call(
                    PaneNewWithSetup(
                        **request.model_dump(include={"id", "beside", "side"}),
                        project=project.id,
                        cwd=str(inner if inner.is_dir() else path),
                        name=request.pane_name,
                        command=command,
                        setup=settings.setup,
                        failure_file=str(own_dir(path) / SETUP_FAILED),
                    )
                )
            except Exception:
                await self._undo_unless_in_use(plan)
                raise

    async def _create(self, source: Checkout, plan: planning.Plan, details: Details) -> Path:
        """It is on record first: after a crash it is listed, and can be removed like any other."""
        worktree = plan.worktree.model_copy(update={"port": free_ports(await self._records.mirror.fresh())})
        self._store.put(worktree.path, details)
        with self._listing.contents.left_alone(worktree.path):
            await self._records.put(details.project, worktree)
            await creating.create(source, replace(plan, worktree=worktree))
        return Path(worktree.path)

    async def _undo_unless_in_use(self, plan: planning.Plan) -> None:
        """The workspace actor may have opened the pane, and then died before it answered."""
        if not task_panes.panes_opened_in(await self._records.mirror.fresh(), plan.worktree):
            await creating.undo(plan)
            await self._records.drop(plan.worktree)
            self._store.drop(plan.worktree.path)

    async def _restore(self, request: TaskRestore) -> Done:
        async with self._creating:
            if not (removed := self._store.removed_around(request.folder)):
                raise NotFound(f"The conversation's folder, {request.folder}, is gone. Restore it and try again.")
            workspace, worktree = await self._records.workspace(), removed.worktree
            if not Path(worktree.path).exists():
                _, source = await planning.find_source(workspace, workspace.project(removed.project), worktree.repo)
                saved = removed.saved_as and await source.commit(removed.saved_as)
                tip = await source.commit(f"refs/heads/{worktree.own_branch}")
                start = (saved and removed.head) or await source.base_tip(worktree.base) or "HEAD"
                plan = planning.Plan(
                    worktree.model_copy(update={"branch": worktree.own_branch}), None if tip else start
                )
                kept = removed.model_dump(include={"project", "created_at", "title", "prompt", "agent", "panes"})
                try:
                    path = await self._create(source, plan, Details(**kept, sessions=removed.sessions))
                    if saved and tip in (None, removed.head):  # what was uncommitted is so again
                        await user_git(path, "read-tree", "--reset", "-u", saved)
                        await user_git(path, "reset", "--quiet")
                except Exception:
                    await self._undo_unless_in_use(plan)
                    raise
            if Path(request.folder).resolve().is_relative_to(worktree.path):
                Path(request.folder).mkdir(parents=True, exist_ok=True)
        return Done()

    async def _set_up(self, request: TaskSetUp) -> Done:
        workspace, home = await self._records.workspace(), self._actor.home
        project = workspace.project(request.project)
        for key, command in (("setup", request.setup), ("run", request.run)):
            if command is not None:
                save_command(home, workspace, project, "tasks", key, command)
        tasks = [task for task in project.worktrees if await Checkout.at(task.path)]
        if request.include:
            sources = {Path(task.repo) for task in tasks}
            for source in sources or {(await planning.find_source(workspace, project, None))[1].root}:
                gaps.add_patterns(source, request.include)
        for task in tasks:
            source, path = Path(task.repo), Path(task.path)
            if request.include:
                await creating.lend_files(source, path)
            kept = [n for n in self._store.of(project.id, task.path).notices if n.kind in ("base", "branch")]
            found = await gaps.gaps_of(source, path, task_settings(home, project))
            self._store.update(project.id, task.path, notices=[*kept, *found])
        return Done()


async def _own_work(source: Checkout, plan: planning.Plan) -> str:
    """The commit of an existing branch that has work which the base lacks."""
    tip = None if plan.start else await source.commit(f"refs/heads/{plan.worktree.branch}")
    return tip if tip and not await source.holds(plan.worktree.base, tip) else ""
