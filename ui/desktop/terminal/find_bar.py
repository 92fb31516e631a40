"""Find in a pane's history, from the bottom up."""

import bisect

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from talkak.ui.desktop.kit.controls import ENTER_KEYS, Button, LineEdit
from talkak.ui.desktop.kit.labels import Label
from talkak.ui.desktop.kit.layout import BorderedBox
from talkak.ui.desktop.terminal.cells import Span
from talkak.ui.desktop.terminal.engine.text import Matches
from talkak.ui.desktop.terminal.marks import Highlight
from talkak.ui.desktop.terminal.scrollback import Scrollback

HOLD = "find"


class FindBar(BorderedBox):
    def __init__(self, terminal: QWidget, scrollback: Scrollback) -> None:
        self._field, self._count = LineEdit("Find", icon="magnifying-glass"), Label("", "small", "muted")
        older = Button("", lambda: self._step(-1), "ghost", icon="caret-up", tip="Older   Enter", small=True)
        newer = Button("", lambda: self._step(1), "ghost", icon="caret-down", tip="Newer   Shift+Enter", small=True)
        close = Button("", self.dismiss, "ghost", icon="x", tip="Close   Esc", small=True)
        super().__init__((self._field, 1), self._count, older, newer, close, across=True, gap=4, pad=5)
        self.setParent(terminal)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self._terminal, self._scrollback = terminal, scrollback
        self._matches: Matches | None = None
        self._current = 0
        self._field.textChanged.connect(self._search)
        self._field.steers = self

    def begin(self, text: str) -> None:
        self._scrollback.holds.add(HOLD)
        self.show()
        self._field.setText(text or self._field.text())
        self._field.selectAll()
        self._field.setFocus()
        self._search()

    def dismiss(self) -> None:
        if self.isAncestorOf(self.window().focusWidget() or self):
            self._terminal.setFocus()
        self.hide()
        self._matches = None
        self._scrollback.holds.discard(HOLD)
        self._scrollback.settle()

    def marks(self, top: int, rows: int) -> list[tuple[Span, Highlight]]:
        if not (matches := self._matches):
            return []
        start = bisect.bisect_left(matches, top, key=lambda span: span.last.row)
        stop = bisect.bisect_left(matches, top + rows, key=lambda span: span.first.row)
        return [
            (matches[n], Highlight.CURRENT_MATCH if n == self._current else Highlight.MATCH) for n in range(start, stop)
        ]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Takes every key, as Esc here must not go on to the program."""
        shift = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        elif event.key() in (*ENTER_KEYS, Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._step(1 if shift or event.key() == Qt.Key.Key_Down else -1)

    def _search(self) -> None:
        def search() -> None:
            if self._scrollback.snapshot and not self.isHidden():
                if self._matches is None:
                    self._matches = Matches(self._scrollback.snapshot)
                self._matches.look_for(self._field.text())
                self._current = 0
                self._step(-1)

        self._scrollback.with_snapshot(search)

    def _step(self, direction: int) -> None:
        scrollback = self._scrollback
        if not self._matches or not scrollback.snapshot:
            self._count.set("No matches" if self._field.text() else "")
            return
        self._current = (self._current + direction) % len(self._matches)
        self._count.set(f"{len(self._matches) - self._current:,} of {len(self._matches):,}")
        row, rows = self._matches[self._current].first.row, scrollback.snapshot.rows
        in_sight = scrollback.top + 3 <= row < scrollback.top + rows  # the bar covers the first rows
        scrollback.scroll_to(lambda: scrollback.top if in_sight else row - rows // 2)
