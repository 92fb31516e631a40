"""What features show outside their own views: badges and headlines of panes, counts, and status bar items."""

from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from talkak.ui.desktop.host.model import HostModel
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
    pane_changed = Signal(str)  # the pane whose badges or headline changed
    count_changed = Signal()

    def __init__(self, model: HostModel) -> None:
        super().__init__(model)
        self._model = model
        self.status_items: list[tuple[int, QWidget]] = []
        self.counts: dict[str, int] = {}
        self.badges: dict[str, dict[str, Badge]] = {}
        self.headlines: dict[str, str] = {}
        model.panes_closed.connect(self._forget)

    def add_status_item(self, widget: QWidget, order: int) -> None:
        """Orders below 50 are at the left of the status bar, and the others at the right."""
        self.status_items.append((order, widget))

    def set_count(self, page: str, count: int) -> None:
        """The number of things that wait on a page, for the sidebar."""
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

    def pane_note(self, pane: str) -> str:
        """One line about the pane: its wait or running tool, else its last headline, else its folder."""
        status, where = self._model.statuses.get(pane), self._model.terminals.get(pane) or self._model.panes.get(pane)
        if status and status.agent:
            busy = status.state in ("thinking", "tool", "blocked", "failed", "limited")
            return status.detail if busy else self.headlines.get(pane) or status.detail
        return short_path(where.cwd) if where else ""

    def _forget(self, panes: list[str]) -> None:
        for pane in panes:
            self.badges.pop(pane, None)
            self.headlines.pop(pane, None)
