"""The list of tasks with their states, which all parts of this actor read, and `task.changed`."""

from collections import defaultdict
from pathlib import Path

from talkak.actors.common.git_files import upwards
from talkak.actors.runtime.actor import Actor
from talkak.actors.tasks.life.agents import TaskAgents
from talkak.actors.tasks.life.contents import TaskContents
from talkak.actors.tasks.life.ref_watch import SETUP_FAILED
from talkak.actors.tasks.life.states import Situation, standing_failure, state_of
from talkak.actors.tasks.life.store import Size, TaskStore
from talkak.actors.tasks.task_records import TaskRecords
from talkak.proto.bus.socket import Callback
from talkak.proto.errors import Invalid, NotFound, near_miss
from talkak.proto.messages.tasks import Task, TaskList, Tasks, TasksChanged
from talkak.proto.messages.usage import Tokens
from talkak.proto.messages.workspace import Project, Workspace, Worktree

LISTED_PROMPT_CHARACTERS = 2000
TRUSTED_SECONDS = 30  # a list has older comparisons made again, as no event tells of every edit by hand
ANNOUNCING_SECONDS = 0.05


class TaskListing:
    def __init__(self, actor: Actor, records: TaskRecords) -> None:
        self._actor, self.records = actor, records
        self.listeners: list[Callback] = []
        self.merge_steps: dict[str, str] = {}  # by the path of each task in the merge queue
        self._announced: list[Task] = []
        self._announcing = False
        self.store = TaskStore(actor)
        self.store.changed = self.changed
        self.contents = TaskContents(actor, self.store, self.changed)
        self._agents = TaskAgents(actor, records.mirror, self.store, self.contents, self.changed)
        records.listeners += [self.contents.follow, lambda _: self.changed()]

    @property
    def current(self) -> list[Task]:
        """Those that have been compared with their bases."""
        workspace = self.records.mirror.current
        known = self.contents.known.keys() | self.contents.problems.keys()
        return [task for task in self._describe(workspace, workspace.projects) if task.path in known]

    async def get(self, request: TaskList) -> Tasks:
        workspace = await self.records.workspace()
        projects = [workspace.project(request.project)] if request.project else workspace.projects
        paths = [task.path for project in projects for task in project.worktrees]
        if request.fresh:
            await self._agents.ask_statuses()
        await self.contents.look(paths if request.fresh else self.contents.older_than(float("inf"), paths))
        self.contents.look_soon(self.contents.older_than(TRUSTED_SECONDS, paths))
        return Tasks(tasks=self._describe(workspace, projects))

    async def find(self, reference: str, project: str | None, *, fresh: bool = False) -> Task:
        """By its name, or by one of its panes."""
        workspace = await self.records.workspace()
        projects = [workspace.project(project)] if project else workspace.projects
        found = [(owner, task) for owner in projects for task in owner.worktrees if task.name == reference]
        if not found and reference:
            around = [workspace.task_around(pane.cwd) for pane in workspace.panes if pane.id.startswith(reference)]
            found = [(owner, task) for owner in projects for task in owner.worktrees if around == [task]]
        if len(found) > 1:
            raise Invalid(f"More than one project has a task {reference!r}. Name one with --project.")
        if not found:
            near = near_miss(reference, (task.name for owner in projects for task in owner.worktrees))
            raise NotFound(f"There is no task {reference!r}, nor a pane of one.{near} See `talkak task list`.")
        [(owner, task)] = found
        if fresh:
            await self._agents.ask_statuses()
            await self.contents.look([task.path])
        return self._task(owner.id, task, _panes_by_task(workspace)[task.path])

    def changed(self) -> None:
        if not self._announcing:
            self._announcing = True
            self._actor.after(ANNOUNCING_SECONDS, self._announce)

    def _announce(self) -> None:
        self._announcing = False
        if (tasks := self.current) != self._announced:
            self._announced = tasks
            self._actor.publish(TasksChanged())
        for listener in self.listeners:
            self._actor.run(listener)

    def _describe(self, workspace: Workspace, projects: list[Project]) -> list[Task]:
        panes = _panes_by_task(workspace)
        return [self._task(project.id, task, panes[task.path]) for project in projects for task in project.worktrees]

    def _task(self, project: str, task: Worktree, panes: list[str]) -> Task:
        details, content = self.store.of(project, task.path), self.contents.known.get(task.path)
        missing, problem = not Path(task.path).is_dir(), self.contents.problems.get(task.path, "")
        if missing:
            content, problem = None, "Its folder was deleted by hand."
        statuses = [self._agents.statuses[pane] for pane in panes if pane in self._agents.statuses]
        setup_failed = bool(content and (content.checkout.git_dir / SETUP_FAILED).exists())
        step = self.merge_steps.get(task.path, "")
        state, reason = state_of(Situation(task.base, details, statuses, content, problem, step, setup_failed))
        if task.path in self.contents.in_making:
            state, reason, missing = "working", "Its worktree is being made.", False
        size = details.landing.size if state == "merged" and details.landing else content.size if content else Size()
        failure = standing_failure(details, content) if state == "failed" else None
        serves = any(status.pane == details.server_pane and status.state != "exited" for status in statuses)
        return Task(
            **dict(task),
            **dict(size),
            project=project,
            panes=panes,
            missing=missing,
            state=state,
            reason=reason,
            title=details.title or task.name,
            prompt=details.prompt[:LISTED_PROMPT_CHARACTERS],
            agent=next((status.agent for status in statuses if status.agent), details.agent),
            created_at=details.created_at,
            tokens=self._agents.tokens.get(task.path, Tokens()) if details.sessions else Tokens(),
            conflicts=[*content.conflicts] if content and state != "merged" else [],
            output=failure.output if failure else "",
            content=content.tree if content else "",
            server=details.server_pane if details.server_pane in panes else None,
            url=details.url if serves else "",
            pull_request=details.pull_request,
            notices=details.notices,
        )


def _panes_by_task(workspace: Workspace) -> defaultdict[str, list[str]]:
    paths = {task.path for project in workspace.projects for task in project.worktrees}
    found = defaultdict(list)
    for pane in workspace.panes:
        for path in paths.intersection(upwards(pane.cwd)):
            found[path].append(pane.id)
    return found
