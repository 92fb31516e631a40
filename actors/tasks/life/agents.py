"""Follows the agents in tasks: their states, their sessions, their first prompts and their tokens."""

from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.sync_task import SyncTask
from talkak.actors.runtime.workspace_mirror import WorkspaceMirror
from talkak.actors.tasks.life.contents import TaskContents
from talkak.actors.tasks.life.naming import title_of
from talkak.actors.tasks.life.store import TaskStore
from talkak.proto.bus.socket import Callback
from talkak.proto.messages.activity import ActivitySeen
from talkak.proto.messages.record import RecordGrew
from talkak.proto.messages.status import PaneState, PaneStatus, StatusList
from talkak.proto.messages.task_actions import MAX_PROMPT_CHARACTERS
from talkak.proto.messages.usage import Tokens, UsageGet


class TaskAgents:
    def __init__(
        self, actor: Actor, mirror: WorkspaceMirror, store: TaskStore, contents: TaskContents, changed: Callback
    ) -> None:
        self._actor, self._mirror, self._store, self._contents, self._changed = actor, mirror, store, contents, changed
        self.statuses: dict[str, PaneStatus] = {}  # by pane
        self.tokens: dict[str, Tokens] = {}  # by a task's path
        self._uncounted: set[str] = set()
        self._counting = SyncTask(actor, "counting the tokens of tasks", self._count)
        actor.follow(PaneState, self._take, self.ask_statuses)
        actor.follow(ActivitySeen, self._active)
        actor.follow(RecordGrew, lambda event: self._recount(set(event.sessions)), lambda: self._recount(None))

    async def ask_statuses(self) -> None:
        """An event that overtakes the reply wins."""
        if self._actor.home.socket(StatusList.served_by).exists():
            had = dict(self.statuses)
            for status in (await self._actor.call(StatusList())).statuses:
                if self.statuses.get(status.pane) is had.get(status.pane):
                    self._take(status)

    def _take(self, status: PaneStatus) -> None:
        before, self.statuses[status.pane] = self.statuses.get(status.pane), status
        if not (found := self._task_of(status.pane)):
            return
        details = self._store.of(*found)
        if status.agent:
            sessions = list(dict.fromkeys(filter(None, (*details.sessions, status.session))))
            panes = list(dict.fromkeys((*details.panes, status.pane)))
            awaits = details.awaits_first_turn and status.state in ("shell", "idle", "blocked")
            agent = details.agent or status.agent
            self._store.update(*found, sessions=sessions, panes=panes, agent=agent, awaits_first_turn=awaits)
            self._recount(set(sessions) - set(details.sessions))
        if status.state not in ("thinking", "tool") and (not before or before.state != status.state):
            self._contents.look_soon([found[1]])
        self._changed()

    def _active(self, activity: ActivitySeen) -> None:
        if not (found := self._task_of(activity.pane)):
            return
        details = self._store.of(*found)
        if activity.kind in ("edit", "command"):
            self._contents.look_soon([found[1]])
        elif activity.kind == "prompt" and not details.title and not activity.headless:
            prompt = activity.text[:MAX_PROMPT_CHARACTERS]
            panes = list(dict.fromkeys((*details.panes, activity.pane)))
            self._store.update(*found, prompt=prompt, title=title_of(prompt), panes=panes)

    def _task_of(self, pane_id: str) -> tuple[str, str] | None:
        """Its project and its path."""
        workspace = self._mirror.current
        pane = next((pane for pane in workspace.panes if pane.id == pane_id), None)
        task = pane and workspace.task_around(pane.cwd)
        return (pane.project, task.path) if pane and task else None

    def _recount(self, sessions: set[str] | None) -> None:
        for path, details in self._store.details.items():
            if details.sessions and (sessions is None or sessions.intersection(details.sessions)):
                self._uncounted.add(path)
        if self._uncounted and self._actor.home.socket(UsageGet.served_by).exists():
            self._counting.wake()

    async def _count(self) -> None:
        while self._uncounted:
            if details := self._store.details.get(path := self._uncounted.pop()):
                self.tokens[path] = (await self._actor.call(UsageGet(folder=path, since=details.created_at))).totals
                self._changed()
