"""The frame of a page or a side panel, and what it shows when it has nothing."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.kit.labels import Icon, Label, Text
from talkak.ui.desktop.kit.layout import STRETCH, Box, Divider, Item, column, discard, row

HEADER_HEIGHT = 44
PAD = 16  # around the content of a page


class EmptyState(Box):
    """Says why nothing is here, and what to do next."""

    def __init__(self, icon: str, title: str, hint: str = "", *actions: QWidget) -> None:
        super().__init__(gap=6, pad=24)
        self.title, self.hint = Text(title, "heading"), Text(hint, tone="muted")
        for text in (self.title, self.hint):
            text.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        words = column(self.title, self.hint, gap=6)
        words.setMaximumWidth(theme.scaled(420))
        self.add(STRETCH, row(STRETCH, Icon(icon, "faint", 32), STRETCH), 4, row(STRETCH, (words, 100), STRETCH, gap=0))
        self.add(10, row(STRETCH, *actions, STRETCH), STRETCH, 24)


class View(Box):
    """A page or a panel: a header with its title and tools, over its content or an empty state."""

    def __init__(self, title: str) -> None:
        super().__init__(gap=0)
        self.title, self.subtitle, self.tools = Label(title, "heading"), Label(tone="faint"), row(gap=6)
        self.header = row(self.title, (self.subtitle, 1), self.tools, gap=10, pad=(PAD, 0, 10, 0))
        self.header.setFixedHeight(theme.scaled(HEADER_HEIGHT))
        self.body = column(gap=0)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.body)
        self.add(self.header, Divider(), (self._stack, 1))

    def open(self, **arguments: Any) -> None:
        """Runs each time that the view is asked for, with the arguments of its command."""

    def set_content(self, *items: Item) -> None:
        self.body.replace(*items)
        self.show_content()

    def show_content(self) -> None:
        if shown := self._stack.widget(1):
            focused = self.window().focusWidget()
            waiting = focused and (focused is self.parentWidget() or shown.isAncestorOf(focused))
            self._stack.removeWidget(shown)
            discard(shown)
            if waiting:
                self.setFocus()

    def show_empty(self, icon: str, title: str, hint: str = "", *actions: QWidget) -> None:
        """Covers the content until `show_content` or `set_content`."""
        self.show_content()
        self._stack.setCurrentIndex(self._stack.addWidget(EmptyState(icon, title, hint, *actions)))

    def show_error(self, error: Exception) -> None:
        self.show_empty("warning", "This cannot be shown now", str(error))


def section(title: str, *tools: Item) -> Box:
    """The small heading over a group."""
    return row(Label(title, "caption", "faint"), STRETCH, *tools)
