"""Moves the user between panes, pages and panels, and back."""

from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from talkak.proto.messages.tasks import Task
from talkak.proto.messages.workspace import PaneNew, PaneZoom, panes_in
from talkak.ui.desktop.host.model import HostModel
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.page import View
from talkak.ui.desktop.navigation.place import UserPlace
from talkak.ui.desktop.navigation.view_stack import ViewSpec, ViewStack

MOST_STEPS_BACK = 20


class Navigator(QObject):
    went_to_panes = Signal()  # by the user's own act, which shows that they are at the window

    def __init__(self, window: QWidget, model: HostModel, place: UserPlace) -> None:
        super().__init__(window)
        self._window, self._model, self._place = window, model, place
        self.pages, self.panels = ViewStack(self._add_back_button), ViewStack(self._add_close_button)
        self._trail: list[str | None] = []  # the pages that `back` returns to; None stands for the panes

    def panes_in_sight(self) -> list[str]:
        """Empty while the user is in another window or on a page."""
        if (
            not self._place.project
            or self.pages.current
            or not self._window.isActiveWindow()
            or self._window.isMinimized()
        ):
            return []
        return panes_in(self._place.zoomed or self._place.tab)

    def open_pane(self, request: PaneNew) -> None:
        """Open a new pane, and go to it."""
        self._place.select(request.project, request.id)
        self.show_panes()
        self._model.bus.ask(request)

    def show_task(self, task: Task) -> None:
        """A task that has no pane gets a shell."""
        if task.panes:
            self.show_pane(self._place.last_visited(task.panes))
        else:
            self.open_pane(PaneNew(project=task.project, cwd=task.path))

    def show_project(self, project: str) -> None:
        self._place.select(project)
        self.show_panes()

    def show_pane(self, pane: str) -> None:
        """Go to the pane and give it the keyboard. One that was opened a moment ago is gone to when it arrives."""
        self._place.select(pane)
        if pane in self._model.panes and self._place.zoomed not in (None, pane):
            self._model.bus.ask(PaneZoom(pane=pane, zoomed=False))
        self.show_panes()

    def show_panes(self) -> None:
        self._trail.clear()
        self.pages.turn_to(None)
        self.went_to_panes.emit()

    def open_page(self, page: str, /, **arguments: Any) -> None:
        if page != self.pages.current:
            self._trail = [*self._trail[-MOST_STEPS_BACK:], self.pages.current]
        self.pages.turn_to(page)
        self.pages.view(page).open(**arguments)

    def toggle_panel(self, panel: str, /, **arguments: Any) -> None:
        """With arguments, a panel that is open stays open."""
        if self.panels.current == panel and not arguments:
            self.close_panel()
        else:
            self.panels.turn_to(panel)
            self.panels.view(panel).open(**arguments)

    def back(self) -> None:
        self.pages.turn_to(self._trail.pop() if self._trail else None)

    def close_panel(self) -> None:
        self.panels.turn_to(None)
        self.pages.turn_to(self.pages.current)

    def _add_back_button(self, spec: ViewSpec, view: View) -> None:
        if spec.order is None:
            view.header.box.insertWidget(0, Button("", self.back, "ghost", icon="arrow-left", tip="Back   Esc"))
            view.header.box.setContentsMargins(8, 0, 10, 0)

    def _add_close_button(self, _: ViewSpec, view: View) -> None:
        view.header.add(Button("", self.close_panel, "ghost", icon="x", tip="Close   Esc", small=True))
