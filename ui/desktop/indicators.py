"""What features show outside their own views: badges and headlines of panes, counts, and status bar items."""

from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from talkak.ui.desktop.host.model import HostModel
from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.kit.theme import Tone
from talkak.ui.text.paths import short_path


class Badge(NamedTuple):
    """A chip in a pane's header. In a narrow pane, only its icon shows."""

    text: str
    tone: Tone = "muted"
    icon: str = ""
    tip: str = ""
    command: str = ""  # run with `pane=` at a click
    order: int = 50
    in_sidebar: bool = False  # the icon also shows beside the pane in the sidebar


class Indicators(QObject):
    pane_changed = Signal(str)  # the pane whose badges, headline or look changed
    count_changed = Signal()

    def __init__(self, model: HostModel) -> None:
        super().__init__(model)
        self._model = model
        self.status_items: list[tuple[int, QWidget]] = []
        self.counts: dict[str, int] = {}
        self.badges: dict[str, dict[str, Badge]] = {}
        self.headlines: dict[str, str] = {}
        self._task_states: dict[str, str] = {}
        model.panes_closed.connect(self._forget)
        model.tasks_changed.connect(self._follow_tasks)

    def add_status_item(self, widget: QWidget, order: int) -> None:
        """Orders below 50 are at the left of the status bar, and the others at the right."""
        self.status_items.append((order, widget))

    def set_count(self, page: str, count: int) -> None:
        """The number of things that wait on a page, for the sidebar."""
        if self.counts.get(page) != count:
            self.counts[page] = count
            self.count_changed.emit()

    def set_badge(self, pane: str, key: str, badge: Badge | None) -> None:
        badges = self.badges.setdefault(pane, {})
        if badges.get(key) != badge:
            badges.update({key: badge}) if badge else badges.pop(key)
            self.pane_changed.emit(pane)

    def set_headline(self, pane: str, headline: str) -> None:
        if self.headlines.get(pane, "") != headline:
            self.headlines[pane] = headline
            self.pane_changed.emit(pane)

    def look(self, pane: str) -> tuple[str, Tone, str]:
        """The label, tone and icon that every view shows for a pane. A turn that ended badly is not "Done"."""
        state, attention, task = self._model.state(pane), self._model.attention(pane), self._model.task_of(pane)
        if state in ("done", "idle") and attention in (None, "unseen"):
            if task and task.state in ("failed", "merging", "merged"):
                return theme.TASK_LOOKS[task.state]
            if (receipt := self.badges.get(pane, {}).get("receipt")) and receipt.tone == "danger":
                return "Contradicted", "danger", receipt.icon
            if (status := self._model.statuses.get(pane)) and status.background:
                return f"{status.background} in the background", "info", "circle-dashed"
        return theme.pane_look(state, attention)

    def pane_note(self, pane: str) -> str:
        """One line about the pane: its wait or running tool, else its last headline, else its folder."""
        status, where = self._model.statuses.get(pane), self._model.terminals.get(pane) or self._model.panes.get(pane)
        if status and status.agent:
            busy = status.state in ("thinking", "tool", "blocked", "failed", "limited")
            return status.detail if busy else self.headlines.get(pane) or status.detail
        return short_path(where.cwd) if where else ""

    def _follow_tasks(self) -> None:
        before, self._task_states = self._task_states, {p: task.state for task in self._model.tasks for p in task.panes}
        for pane, _ in self._task_states.items() - before.items():
            self.pane_changed.emit(pane)

    def _forget(self, panes: list[str]) -> None:
        for pane in panes:
            self.badges.pop(pane, None)
            self.headlines.pop(pane, None)
