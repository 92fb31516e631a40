"""All changed files in one scrolling view, with a cursor. Only the rows in sight are drawn."""

import time
from collections.abc import Container, Sequence

from PySide6.QtCore import QRect, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from talkak.proto.messages.tasks import ChangedFile
from talkak.ui.desktop.features.review.drawing import VIEWED_WIDTH, RowPainter, number_width
from talkak.ui.desktop.features.review.rows import Drafts, FileRows, Row
from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.kit.controls import ENTER_KEYS
from talkak.ui.desktop.kit.syntax import DiffLine

COLOURING_SECONDS = 0.008  # at a time, so that keys are still answered
Key = Qt.Key


class ReviewScroll(QAbstractScrollArea):
    line_chosen = Signal(str, object)  # a path, and the `DiffLine` to comment on
    viewed_changed = Signal(object)  # the `FileRows`
    file_entered = Signal(str)
    prompt_chosen = Signal(str)  # its session

    def __init__(self) -> None:
        super().__init__()
        self.files: list[FileRows] = []
        self.rows: list[Row] = []
        self.drafts: Drafts = {}
        self.painter, self.at, self._anchor, self._code_width = RowPainter(), 0, 0, 0
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Changes")
        self._colouring = QTimer(self, singleShot=True, interval=0)
        self._colouring.timeout.connect(self._colour)

    @property
    def current(self) -> Row | None:
        return self.rows[self.at] if self.rows else None

    def text(self) -> str:
        lines = ((row.old, row.line) if row.kind == "line" else () for row in self.rows)
        code = (" ".join(dict.fromkeys(line.text for line in pair if line)) for pair in lines)
        return "\n".join(own or row.text or row.file.changed.path for own, row in zip(code, self.rows, strict=True))

    def show_files(self, files: Sequence[ChangedFile], viewed: Container[str], drafts: Drafts, *, keep: bool) -> None:
        """A file that has not changed keeps its opened context and its colours."""
        known = {(file.changed.path, file.changed.diff, file.changed.whole): file for file in self.files if keep}
        unchanged = set(known.values())
        self.files = [known.get((file.path, file.diff, file.whole)) or FileRows(file) for file in files]
        for file, changed in zip(self.files, files, strict=True):
            file.changed, file.viewed = changed, changed.path in viewed
            if file not in unchanged:
                file.move_comments(drafts)
        present = set(self.files)
        self.painter.colours = {key: found for key, found in self.painter.colours.items() if key[0] in present}
        self.drafts, self.rows = drafts, self.rows if keep else []
        self.rebuild()
        if not keep:
            changes = (i for i, row in enumerate(self.rows) if (line := row.line or row.old) and line.kind != "same")
            self.at = self._anchor = min(next(changes, 0), self._page())
            self.verticalScrollBar().setValue(0)
            self.horizontalScrollBar().setValue(0)

    def rebuild(self) -> None:
        """The cursor stays on its row, at the same height."""
        before, depth = self.current, self.at - self.verticalScrollBar().value()
        side_by_side = self.painter.side_by_side
        self.rows = [row for file in self.files for row in file.rows(self.drafts, side_by_side=side_by_side)]
        own = [i for i, row in enumerate(self.rows) if before and row.file.changed.path == before.file.changed.path]
        same = (index for index in own if before and self.rows[index].identity == before.identity)
        self.at = self._anchor = next(same, min(max(self.at, own[0]), own[-1]) if own else 0)
        longest = max((len(line.text) for row in self.rows for line in (row.line, row.old) if line), default=0)
        self._code_width = (longest + 16) * theme.metrics("mono").horizontalAdvance("0")
        self._set_ranges()
        self.verticalScrollBar().setValue(self.at - depth)
        self.viewport().update()

    def go_to_file(self, path: str) -> None:
        for index, row in enumerate(self.rows):
            if row.kind == "file" and row.file.changed.path == path:
                self.verticalScrollBar().setValue(index)
                self.horizontalScrollBar().setValue(0)
                self.move_to(index)

    def step_file(self, step: int) -> None:
        if self.current and 0 <= (index := self.files.index(self.current.file) + step) < len(self.files):
            self.go_to_file(self.files[index].changed.path)

    def toggle_viewed(self) -> None:
        if row := self.current:
            row.file.viewed = not row.file.viewed
            self.rebuild()
            self.go_to_file(row.file.changed.path)
            self.viewed_changed.emit(row.file)
            self.step_file(row.file.viewed)

    def move_to(self, index: int, *, select: bool = False) -> None:
        if self.rows:
            bar, self.at = self.verticalScrollBar(), min(max(index, 0), len(self.rows) - 1)
            self._anchor = self._anchor if select else self.at
            covered = self.rows[self.at].kind != "file"  # by the name of its file, which stays at the top
            bar.setValue(min(max(bar.value(), self.at - self._page() + 1), self.at - covered))
            self.viewport().update()
            self.file_entered.emit(self.rows[self.at].file.changed.path)

    def copy(self) -> None:
        rows = self.rows[min(self.at, self._anchor) : max(self.at, self._anchor) + 1]
        lines = [line.text for row in rows if row.kind == "line" and (line := row.line or row.old)]
        QGuiApplication.clipboard().setText("\n".join(lines or [row.file.changed.path for row in rows[:1]]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        page, far = self._page() - 2, len(self.rows)
        steps = {Key.Key_Down: 1, Key.Key_J: 1, Key.Key_Up: -1, Key.Key_K: -1, Key.Key_Home: -far, Key.Key_End: far}
        steps |= {Key.Key_PageDown: page, Key.Key_Space: page, Key.Key_PageUp: -page}
        if step := next((step for key, step in steps.items() if key == event.key()), 0):
            if abs(step) == page:
                self.verticalScrollBar().setValue(self.verticalScrollBar().value() + step)
            self.move_to(self.at + step, select=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        elif event.key() in ENTER_KEYS and self.current:
            self._activate(self.current, self.current.line or self.current.old)
        elif event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click on a line's number, or a double click on its text, comments on it."""
        x, index = event.position().x(), self._index_at(event)
        if event.button() != Qt.MouseButton.LeftButton or index >= len(self.rows):
            return
        row, width, top = self.rows[index], self.viewport().width(), index == self.verticalScrollBar().value()
        self.move_to(index, select=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        half = width // 2 if self.painter.side_by_side else width
        line = row.old if self.painter.side_by_side and x < half and row.kind == "line" else row.line
        if top or row.kind == "file":
            self.toggle_viewed() if x > width - theme.scaled(VIEWED_WIDTH) else None
        elif row.kind != "line" or x % half < 2 * number_width() or event.type() == event.Type.MouseButtonDblClick:
            self._activate(row, line)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.move_to(self._index_at(event), select=True)

    def resizeEvent(self, event: object) -> None:
        self._set_ranges()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        """The cursor follows, so that a key never acts on a file that is out of sight."""
        top = self.verticalScrollBar().value()
        if self.rows and not top <= self.at < top + self._page() and self._anchor == self.at:
            self.at = self._anchor = min(max(self.at, top + 1), top + self._page() - 1, len(self.rows) - 1)
            self.file_entered.emit(self.rows[self.at].file.changed.path)
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        top, height = self.verticalScrollBar().value(), self._row_height()
        self.painter.scrolled = self.horizontalScrollBar().value()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), theme.color("background"))
            for index, row in enumerate(self.rows[top : top + self._page() + 1], top):
                rect = QRect(0, (index - top) * height, self.viewport().width(), height)
                self.painter.draw(painter, Row("file", row.file) if index == top else row, rect)
                if min(self.at, self._anchor) <= index <= max(self.at, self._anchor):
                    painter.fillRect(rect, theme.color("accent", 0.1))
                    painter.fillRect(0, rect.y(), 3, height, theme.color("accent"))
        if any(colours.behind for colours in self.painter.colours.values()):
            self._colouring.start()

    def _colour(self) -> None:
        deadline, behind = time.monotonic() + COLOURING_SECONDS, [c for c in self.painter.colours.values() if c.behind]
        for colours in behind:
            colours.advance(deadline)
        self._colouring.start() if any(colours.behind for colours in behind) else self.viewport().update()

    def _activate(self, row: Row, line: DiffLine | None) -> None:
        if row.kind == "gap" and row.file.changed.whole:
            row.file.open_gap(row.hidden)
            self.rebuild()
        elif row.kind == "file":
            self.toggle_viewed()
        elif row.kind == "prompt" and row.file.changed.session:
            self.prompt_chosen.emit(row.file.changed.session)
        elif line:
            self.line_chosen.emit(row.file.changed.path, line)

    def _index_at(self, event: QMouseEvent) -> int:
        return self.verticalScrollBar().value() + int(event.position().y() // self._row_height())

    def _row_height(self) -> int:
        return theme.metrics("mono").height() + 6

    def _page(self) -> int:
        return max(4, self.viewport().height() // self._row_height())

    def _set_ranges(self) -> None:
        down, across = self.verticalScrollBar(), self.horizontalScrollBar()
        down.setRange(0, max(0, len(self.rows) - self._page()))
        down.setPageStep(self._page())
        room = self.viewport().width() // (1 + self.painter.side_by_side)
        across.setRange(0, max(0, self._code_width - room))
        across.setPageStep(room)
        across.setSingleStep(40)
