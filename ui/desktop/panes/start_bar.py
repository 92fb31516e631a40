"""What a new user can do first. It goes for good once an agent has run, or when it is dismissed."""

from functools import partial

from talkak.proto.messages.launch import AgentPrograms, Programs
from talkak.proto.messages.record import RecordGrew, SessionList, Sessions
from talkak.proto.messages.workspace import PaneNew
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.labels import Text
from talkak.ui.desktop.kit.layout import STRETCH, BorderedBox, row
from talkak.ui.text.values import counted

MOST_COUNTED = 100
_DONE = "started"
_HINT = "Start an agent here, or give one a task: a prompt that gets a branch and a worktree of its own."


class StartBar(BorderedBox):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__(gap=6, pad=(12, 8))
        self._api = api
        self._installed: list[str] | None = None
        self._hint, self._agents = Text(_HINT, tone="muted"), row(gap=6)
        self._history = Button("", partial(api.run, "search.open"), icon="clock-counter-clockwise")
        self._history.hide()
        task = Button("Start a task…", partial(api.run, "task.new"), icon="git-branch")
        close = Button("", self._finish, "ghost", icon="x", tip="Hide this for good", small=True)
        self.add(row((self._hint, 1), close), row(self._agents, task, self._history, STRETCH, gap=6))
        api.bus.live(self, AgentPrograms, self._take_programs)
        api.bus.live(self, lambda: SessionList(limit=MOST_COUNTED), self._take_sessions, on=[RecordGrew], pace=2)
        api.model.agents_changed.connect(self._show_agents)
        api.model.status_changed.connect(self._finish_if_agent)

    @property
    def wanted(self) -> bool:
        return not self._api.memory.contains(_DONE)

    def _take_programs(self, found: Programs) -> None:
        self._installed = list(found.programs)
        self._show_agents()

    def _show_agents(self) -> None:
        known = self._api.model.agents.values()
        present = [agent for agent in known if agent.id in (self._installed or ())]
        self._agents.replace(*(Button(f"Start {a.name}", partial(self._start, a.id), "primary") for a in present))
        if self._installed == []:
            self._hint.set(f"No agent is on your PATH. Install one: {' or '.join(agent.install for agent in known)}")

    def _take_sessions(self, found: Sessions) -> None:
        count = len(found.sessions)
        self._history.set(
            "Search your past sessions" if count == MOST_COUNTED else f"See {counted(count, 'past session')}"
        )
        self._history.setVisible(bool(count))

    def _start(self, agent: str) -> None:
        self._api.navigator.open_pane(PaneNew(project=self._api.place.need_project().id, command=[agent]))

    def _finish_if_agent(self, pane: str) -> None:
        if (status := self._api.model.statuses.get(pane)) and status.agent and self.wanted:
            self._finish()

    def _finish(self) -> None:
        self._api.memory.setValue(_DONE, "yes")
        self.hide()
