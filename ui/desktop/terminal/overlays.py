"""The small widgets over a terminal. Each is made on first use, and none shows while the user just types."""

from functools import cached_property

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollBar, QWidget

from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.labels import Label
from talkak.ui.desktop.kit.layout import BorderedBox
from talkak.ui.desktop.terminal.canvas import RIGHT
from talkak.ui.desktop.terminal.find_bar import FindBar
from talkak.ui.desktop.terminal.scrollback import Scrollback

FIND_WIDTH, GAP = 360, 6


class Overlays:
    def __init__(self, terminal: QWidget, scrollback: Scrollback) -> None:
        self._terminal, self._scrollback = terminal, scrollback
        self.find_bar: FindBar | None = None
        self._at_edge = self._behind = self._scrolling = False

    def find(self, text: str) -> None:
        self.find_bar = self.find_bar or FindBar(self._terminal, self._scrollback)
        self.arrange()
        self.find_bar.begin(text)

    def point_at_edge(self, at_edge: bool) -> None:
        """The scrollbar comes out when the pointer nears it."""
        if at_edge != self._at_edge:
            self._at_edge = at_edge
            self._scrollback.measure() if at_edge else self.arrange()

    def note_output(self) -> None:
        if not self._behind and self._scrollback.top:
            self._behind = True
            self.arrange()

    def show_target(self, url: str) -> None:
        """A link's text need not be its address."""
        card, label = self._target
        label.set(url)
        width = min(card.sizeHint().width(), self._terminal.width() - 2 * GAP)
        card.setGeometry(GAP, self._terminal.height() - card.sizeHint().height() - GAP, width, card.sizeHint().height())
        card.setVisible(bool(url))

    def arrange(self) -> None:
        scrollback, width, height = self._scrollback, self._terminal.width(), self._terminal.height()
        if self.find_bar:
            size = min(FIND_WIDTH, width - RIGHT - 2 * GAP)
            self.find_bar.setGeometry(width - RIGHT - GAP - size, GAP, size, self.find_bar.sizeHint().height())
        was_scrolling, self._behind = self._scrolling, self._behind and bool(scrollback.top)
        self._scrolling = bool(scrollback.top or (self._at_edge and scrollback.lines))
        if not (self._scrolling or was_scrolling):
            return
        bar, button = self._bar, self._to_bottom
        self._scrolling = self._scrolling or bar.isSliderDown()
        bar.blockSignals(True)
        bar.setRange(-scrollback.lines, 0)
        bar.setPageStep(max(1, height // 20))
        if not bar.isSliderDown():
            bar.setValue(scrollback.top)
        bar.blockSignals(False)
        bar.setGeometry(width - RIGHT, 0, RIGHT, height)
        bar.setVisible(self._scrolling)
        button.set("New output" if self._behind else "To the end")
        button.resize(button.sizeHint())
        button.move(width - RIGHT - GAP - button.width(), height - GAP - button.height())
        button.setVisible(bool(scrollback.top))

    @cached_property
    def _bar(self) -> QScrollBar:
        bar = QScrollBar(self._terminal)
        bar.setCursor(Qt.CursorShape.ArrowCursor)
        bar.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        bar.valueChanged.connect(lambda top: self._scrollback.scroll_to(lambda: top))
        return bar

    @cached_property
    def _to_bottom(self) -> Button:
        button = Button("", self._scrollback.leave, "primary", icon="arrow-down", small=True)
        button.setParent(self._terminal)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setCursor(Qt.CursorShape.ArrowCursor)
        return button

    @cached_property
    def _target(self) -> tuple[BorderedBox, Label]:
        label = Label("", "small", "muted")
        card = BorderedBox(label, pad=(8, 3))
        card.setParent(self._terminal)
        card.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        return card, label
