"""The row of filters under the search field."""

from collections.abc import Callable
from typing import Any

from talkak.proto.messages.search import HitKind
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.controls import LineEdit, Select
from talkak.ui.desktop.kit.layout import Box
from talkak.ui.text.moments import parse_moment

_KINDS: dict[HitKind | None, str] = {
    None: "Everything",
    "prompt": "Prompts",
    "reply": "Replies",
    "command": "Commands",
    "edit": "Edits",
    "read": "Reads",
    "tool": "Other tools",
    "commit": "Commits",
    "node": "Graph nodes",
    "decision": "Decisions",
}
_BETWEEN = "between"
_PERIODS = {"": "Any time", "today": "Today", "7d": "Last 7 days", "30d": "Last 30 days", _BETWEEN: "Between dates"}


class Filters(Box):
    def __init__(self, api: FeatureApi, changed: Callable[[], object]) -> None:
        super().__init__(across=True, gap=6)
        self._api, self._changed = api, changed
        self.project: Select[str | None] = Select({None: ""}, self._change)
        self.agent: Select[str | None] = Select({None: ""}, self._change)
        self.kind, self.period = Select(_KINDS, self._change), Select(_PERIODS, self._change)
        self.since, self.until = LineEdit("From date"), LineEdit("To date")
        self.file = LineEdit("File", icon="file")
        for field in (self.since, self.until, self.file):
            field.textChanged.connect(self._change)
        self.add(self.project, self.agent, self.kind, self.period, (self.since, 1), (self.until, 1), (self.file, 2))
        api.model.workspace_changed.connect(self._list_projects)
        api.model.agents_changed.connect(self._list_agents)
        self._list_projects()
        self._list_agents()
        self._show_dates()

    def of_sessions(self) -> dict[str, Any]:
        """Raises `Invalid` while a date is half typed."""
        between = self.period.value == _BETWEEN
        since, until = (self.since.text(), self.until.text()) if between else (self.period.value, "")
        return {
            "project": self.project.value,
            "agent": self.agent.value,
            # Times are rounded to the minute, so that two requests in a row are equal.
            "since": parse_moment(since) // 60 * 60 if since.strip() else None,
            "until": parse_moment(until, end=True) // 60 * 60 if until.strip() else None,
        }

    def of_entries(self) -> dict[str, Any]:
        """Empty if none of these filters is set."""
        chosen = {"kinds": [self.kind.value] if self.kind.value else [], "file": self.file.text().strip()}
        return {name: value for name, value in chosen.items() if value}

    def _change(self, _: object) -> None:
        self._show_dates()
        self._changed()

    def _show_dates(self) -> None:
        for field in (self.since, self.until):
            field.setHidden(self.period.value != _BETWEEN)

    def _list_agents(self) -> None:
        names: dict[str | None, str] = {agent.id: agent.name for agent in self._api.model.agents.values()}
        self.agent.set_options({None: "All agents"} | names)

    def _list_projects(self) -> None:
        self.project.set_options({None: "All projects"} | {p.id: p.name for p in self._api.model.workspace.projects})
