"""Code and diffs to read. Only the lines in sight are coloured, so a long text opens at once."""

from PySide6.QtCore import QEvent, QRect, QSize, Qt, Signal
from PySide6.QtGui import (
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextLayout,
)
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy, QWidget

from talkak.ui.desktop.kit import paint, syntax, theme
from talkak.ui.desktop.kit.syntax import DiffLine
from talkak.ui.text.values import inert

CHUNK = 80  # lines coloured at a time
LONGEST_COLOURED = 2000
_TINTS: dict[str, theme.Tone] = {"added": "success", "removed": "danger", "note": "accent"}


class CodeView(QPlainTextEdit):
    """`language` is a name or a file's path. With `fit`, it is as tall as its text, up to that many lines."""

    def __init__(self, code: str = "", language: str = "", *, fit: int = 0, wrap: bool = True) -> None:
        super().__init__()
        self._fit, self._language = fit, language
        self._source: list[str] = []
        self._coloured: set[int] = set()
        self.setReadOnly(True)
        self.setTabChangesFocus(True)
        self.setLineWrapMode(self.LineWrapMode.WidgetWidth if wrap else self.LineWrapMode.NoWrap)
        self.document().setDocumentMargin(8)
        if fit:
            self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)
        theme.events.changed.connect(self._restyle)
        self._restyle()
        self.set(code, language)

    def set(self, code: str, language: str = "") -> None:
        # Qt would start a new block at these, and every later line would be off by one.
        shown = inert(code).translate(dict.fromkeys((0x2029, 0xFDD0, 0xFDD1), "\ufffd"))
        self._language, self._source, self._coloured = language, shown.split("\n"), set()
        self.setPlainText(shown)

    def sizeHint(self) -> QSize:
        if not self._fit:
            return super().sizeHint()
        block, height = self.document().firstBlock(), 0.0
        tallest = self._fit * theme.metrics("mono").lineSpacing() + 8
        while block.isValid() and height < tallest:
            height += self.blockBoundingRect(block).height()
            block = block.next()
        return QSize(200, round(min(height, tallest)) + 12 + 10 * self.horizontalScrollBar().isVisible())

    def minimumSizeHint(self) -> QSize:
        return QSize(60, self.sizeHint().height() if self._fit else 40)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._fit and event.size().width() != event.oldSize().width():
            self.updateGeometry()

    def paintEvent(self, event: QPaintEvent) -> None:
        for chunk in {block.blockNumber() // CHUNK for block, _ in self._in_sight()} - self._coloured:
            self._coloured.add(chunk)
            self._colour(chunk * CHUNK)
        super().paintEvent(event)

    def _restyle(self) -> None:
        self._coloured = set()
        self.setFont(theme.font("mono"))
        self.setTabStopDistance(4 * theme.metrics("mono").horizontalAdvance(" "))

    def _in_sight(self) -> list[tuple[QTextBlock, QRect]]:
        found, block = [], self.firstVisibleBlock()
        while block.isValid():
            rect = self.blockBoundingGeometry(block).translated(self.contentOffset()).toRect()
            if rect.top() > self.viewport().height():
                break
            if not block.next().isValid():
                rect.setHeight(rect.height() - round(self.document().documentMargin()))
            found.append((block, rect))
            block = block.next()
        return found

    def _colour(self, first: int) -> None:
        lines = [line[:LONGEST_COLOURED] for line in self._source[first : first + CHUNK]]
        ranges: list[list[QTextLayout.FormatRange]] = [[] for _ in range(len(lines) + 1)]
        number = offset = 0
        for text, tone in syntax.runs("\n".join(lines) + "\n", self._language):
            for index, part in enumerate(text.split("\n")):
                number, offset = (number + 1, 0) if index else (number, offset)
                length = len(part.encode("utf-16-le")) // 2
                if tone and part:
                    ranges[number].append(_range(offset, length, tone))
                offset += length
        for number, found in enumerate(ranges[:-1], first):
            block = self.document().findBlockByNumber(number)
            if formats := [_range(0, block.length(), "faint")] if self._is_note(number) else found:
                block.layout().setFormats(formats)
                self.document().markContentsDirty(block.position(), block.length())

    def _is_note(self, number: int) -> bool:
        return False


def _range(start: int, length: int, tone: theme.Tone) -> QTextLayout.FormatRange:
    look, found = QTextCharFormat(), QTextLayout.FormatRange()
    look.setForeground(theme.color(tone))
    found.start, found.length, found.format = start, length, look
    return found


class DiffView(CodeView):
    """A unified diff. `line_chosen` gives the `DiffLine` at a click on its number, or at Enter."""

    line_chosen = Signal(object)

    def __init__(self, diff: str = "", path: str = "", *, fit: int = 0, wrap: bool = True) -> None:
        self.lines: list[DiffLine] = []
        self._marked: set[DiffLine] = set()
        self._gutter = _Gutter()
        super().__init__(diff, path, fit=fit, wrap=wrap)
        self._gutter.setParent(self)
        self.setTextInteractionFlags(self.textInteractionFlags() | Qt.TextInteractionFlag.TextSelectableByKeyboard)
        self.updateRequest.connect(lambda *_: self._gutter.update())

    def set(self, code: str, language: str = "") -> None:
        self.lines = syntax.parse_diff(inert(code))
        highest = max((max(line.old or 0, line.new or 0) for line in self.lines), default=0)
        self._number_width = paint.text_width("0" * len(str(highest)), "mono") + 10 if highest else 0
        self.setViewportMargins(2 * self._number_width + 18, 0, 0, 0)
        self._place_gutter()
        super().set("\n".join(line.text for line in self.lines), language)

    def mark(self, lines: list[DiffLine]) -> None:
        """Flag these lines in the margin, such as those that have a comment."""
        self._marked = set(lines)
        self._gutter.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_gutter()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose(self.textCursor())
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            for line, rect in self._lines_in_sight():
                self._tint(painter, line, QRect(0, rect.y(), self.width(), rect.height()))
        super().paintEvent(event)

    def gutter_event(self, event: QEvent) -> None:
        if isinstance(event, QMouseEvent):
            self._choose(self.cursorForPosition(event.position().toPoint()))
            return
        height, width = theme.metrics("mono").height(), self._number_width
        with QPainter(self._gutter) as painter:
            for line, rect in self._lines_in_sight():
                self._tint(painter, line, QRect(0, rect.y(), self._gutter.width(), rect.height()))
                for place, number in enumerate((line.old, line.new)):
                    spot = QRect(place * width, rect.y(), width, height)
                    paint.draw_text(painter, spot, str(number or ""), "mono", "faint", paint.RIGHT)
                if sign := {"added": "+", "removed": "−"}.get(line.kind):
                    spot = QRect(2 * width, rect.y(), 18, height)
                    paint.draw_text(painter, spot, sign, "mono", _TINTS[line.kind], paint.RIGHT)
                if line in self._marked:
                    painter.fillRect(0, rect.y(), 3, rect.height(), theme.color("accent"))

    def _lines_in_sight(self) -> list[tuple[DiffLine, QRect]]:
        return [(self.lines[block.blockNumber()], rect) for block, rect in self._in_sight()] if self.lines else []

    def _tint(self, painter: QPainter, line: DiffLine, rect: QRect) -> None:
        if tone := _TINTS.get(line.kind):
            painter.fillRect(rect, theme.color(tone, 0.06 if line.kind == "note" else 0.12))

    def _place_gutter(self) -> None:
        self._gutter.setGeometry(1, 1, self.viewportMargins().left(), self.viewport().height())

    def _choose(self, cursor: QTextCursor) -> None:
        if self.lines and not self._is_note(cursor.blockNumber()):
            self.line_chosen.emit(self.lines[cursor.blockNumber()])

    def _is_note(self, number: int) -> bool:
        return number < len(self.lines) and self.lines[number].kind == "note"


class _Gutter(QWidget):
    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Paint, QEvent.Type.MouseButtonPress) and isinstance(self.parent(), DiffView):
            self.parent().gutter_event(event)  # type: ignore[union-attr]
            return True
        return super().event(event)
