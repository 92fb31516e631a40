"""Views that share one place in the window, each built when it is first shown."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QPaintEvent

from talkak.ui.desktop.kit import paint, theme
from talkak.ui.desktop.kit.layout import Box
from talkak.ui.desktop.kit.page import View


class ViewSpec(NamedTuple):
    title: str
    build: Callable[[], View]
    icon: str
    order: int | None = None


class ViewStack(Box):
    changed = Signal()

    def __init__(self, add_buttons: Callable[[ViewSpec, View], object]) -> None:
        super().__init__(pad=1)
        self._add_buttons = add_buttons
        self.entries: dict[str, ViewSpec] = {}
        self.views: dict[str, View] = {}
        self.current: str | None = None
        self.hide()

    def view(self, name: str) -> View:
        if name not in self.views:
            self.views[name] = self.entries[name].build()
            self._add_buttons(self.entries[name], self.views[name])
            self.views[name].hide()
            self.add(self.views[name])
        return self.views[name]

    def turn_to(self, name: str | None) -> None:
        """None hides the stack."""
        wanted = self.view(name) if name else None
        for view in self.views.values():
            if view is not wanted:
                view.hide()
        self.current = name
        self.changed.emit()
        self.setVisible(bool(wanted))
        if wanted:
            wanted.show()
            focused = wanted.focusWidget() or wanted.focusProxy() or wanted
            (focused if focused.isVisible() else self).setFocus()

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Qt also calls this when the focused widget is hidden. The keyboard then waits here, not in the sidebar."""
        focused = self.window().focusWidget()
        if self.isVisible() and focused and not focused.isVisible():
            self.setFocus()
            return True
        return super().focusNextPrevChild(forward)

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.smooth(self) as painter:
            paint.draw_box(painter, self.rect(), theme.color("background"), theme.color("border"), radius=8)
