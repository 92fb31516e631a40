"""The grid on screen. It keeps each row as it was drawn, and repaints only those that differ."""

import math

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QWidget

from talkak.proto.bus.terminal_stream import MAX_COLUMNS, MAX_ROWS
from talkak.ui.desktop.terminal.cells import EMPTY, TAIL, CellRow, Cursor, Place, Shape, Span
from talkak.ui.desktop.terminal.marks import Highlight, composing, marked, overwritten
from talkak.ui.desktop.terminal.painter import RowPainter
from talkak.ui.desktop.terminal.palette import blend

LEFT, TOP, RIGHT, BOTTOM = 8, 4, 10, 2  # the scrollbar lies in the right margin
ECHO_ROWS = 3


class Canvas(QWidget):
    drawn = Signal()  # some rows have changed on screen
    rescaled = Signal()  # the widget is on a screen of another scale than `ratio`
    painter: RowPainter

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAttribute(Qt.WidgetAttribute.WA_NoSystemBackground)
        self.grid: list[CellRow] = []
        self.columns = 0
        self.ratio = self.devicePixelRatioF()
        self.top = 0  # the row at the top of the view; below 0 in the history
        self.preedit, self.preedit_caret = "", 0
        self._drawn: list[CellRow] = []
        self._caret: Cursor | None = None

    def fitting_size(self) -> tuple[int, int]:
        ratio, face = self.ratio, self.painter.typeface
        columns = int((self.width() - LEFT - RIGHT) * ratio // face.width)
        rows = int((self.height() - TOP - BOTTOM) * ratio // face.height)
        return min(max(columns, 2), MAX_COLUMNS), min(max(rows, 1), MAX_ROWS)

    def place_at(self, point: QPointF, *, between: bool = False) -> Place:
        """The nearest cell in view; with `between`, the cell after the nearest edge between two."""
        ratio, face = self.ratio, self.painter.typeface
        column = math.floor((point.x() * ratio - round(LEFT * ratio)) / face.width + between / 2)
        row = math.floor((point.y() * ratio - round(TOP * ratio)) / face.height)
        return Place(self.top + max(min(row, len(self.grid) - 1), 0), max(min(column, self.columns - 1 + between), 0))

    def cell_rect(self, row: int, column: int) -> QRectF:
        """The rectangle of a cell in a row of the view, in the widget's coordinates."""
        ratio, cell = self.ratio, self._device_rect(row, column)
        return QRectF(cell.x() / ratio, cell.y() / ratio, cell.width() / ratio, cell.height() / ratio)

    def present(self, cursor: Cursor | None, marks: list[tuple[Span, Highlight]]) -> None:
        """Bring the screen up to date with `grid`, now."""
        rows = list(self.grid)
        for span, mark in marks:
            for index in range(max(span.first.row - self.top, 0), min(span.last.row - self.top + 1, len(rows))):
                rows[index] = marked(rows[index], span.columns(self.top + index, self.columns), mark, self.painter)
        caret = self._lay_cursor(rows, cursor) if cursor and cursor.row < len(rows) else None
        self._drawn += [EMPTY] * (len(rows) - len(self._drawn))
        rows += [EMPTY] * (len(self._drawn) - len(rows))
        changed = {index for index, row in enumerate(rows) if row != self._drawn[index]}
        if caret != self._caret:
            changed |= {shown.row for shown in (caret, self._caret) if shown}
        self._drawn, self._caret = rows, caret
        self._repaint_rows(changed)

    def _repaint_rows(self, rows: set[int]) -> None:
        ratio, height, slack = self.ratio, self.painter.typeface.height, self._slack()
        region, top, width = QRegion(), round(TOP * ratio), self.width()
        for index in sorted(rows):
            start = math.floor((top + index * height) / ratio) - slack
            stop = math.ceil((top + (index + 1) * height) / ratio) + slack
            region += QRect(0, start, width, stop - start)
        if rows:
            self.repaint(region)
            if len(rows) <= ECHO_ROWS:
                self._await_server(region)
            self.drawn.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        ratio, row_painter = self.ratio, self.painter
        if self.devicePixelRatioF() != ratio:
            self.rescaled.emit()
        left, top, height = round(LEFT * ratio), round(TOP * ratio), row_painter.typeface.height
        rows: set[int] = set()
        slack = self._slack()
        for rect in event.region():  # type: ignore[attr-defined]
            start, stop = (rect.y() * ratio - slack - top), ((rect.y() + rect.height()) * ratio + slack - top)
            rows.update(range(math.floor(start / height), math.ceil(stop / height)))
        row_painter.trim()
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(row_painter.palette.background))
            if ratio != 1:
                # Whole device pixels from here on, wherever a fractional scale has put the widget.
                painter.scale(1 / ratio, 1 / ratio)
                origin = painter.deviceTransform()
                painter.translate(round(origin.dx()) - origin.dx(), round(origin.dy()) - origin.dy())
            for index in rows:
                if 0 <= index < len(self._drawn):
                    row_painter.draw(painter, left, top + index * height, self._drawn[index])
            if self._caret:
                self._draw_caret(painter, self._caret)

    def _await_server(self, painted: QRegion) -> None:
        """Before it paints the same pixels again, Qt asks the X server whether it has read them.

        An empty paint has it ask now, and not between the next key and its echo.
        """
        window = self.window()
        if QGuiApplication.platformName() == "xcb" and not window.windowHandle().format().hasAlpha():
            window.backingStore().beginPaint(painted.translated(self.mapTo(window, QPoint())))
            window.backingStore().endPaint()

    def _slack(self) -> int:
        """At a fractional scale, Qt may round an edge either way."""
        return int(not self.ratio.is_integer())

    def _device_rect(self, row: int, column: int) -> QRect:
        ratio, face = self.ratio, self.painter.typeface
        x, y = round(LEFT * ratio) + column * face.width, round(TOP * ratio) + row * face.height
        return QRect(x, y, face.width, face.height)

    def _lay_cursor(self, rows: list[CellRow], cursor: Cursor) -> Cursor | None:
        """A block and the preedit become part of the row. Returns the caret that is left to draw over it."""
        row, column, shape, visible = cursor
        if written := composing(self.preedit)[: self.columns]:  # also where a program has hidden the cursor
            column = min(column, self.columns - len(written))
            columns = range(column, column + len(written))
            rows[row] = marked(overwritten(rows[row], column, written), columns, Highlight.UNDERLINED, self.painter)
            return Cursor(row, column + len(composing(self.preedit[: self.preedit_caret])), Shape.BAR, True)
        if not visible:
            return None
        if not self.hasFocus():
            return cursor._replace(shape=Shape.HOLLOW)
        if shape is not Shape.BLOCK:
            return cursor
        rows[row] = marked(rows[row], range(column, column + 1), Highlight.CURSOR, self.painter)
        return None

    def _draw_caret(self, painter: QPainter, caret: Cursor) -> None:
        cell, stroke = self._device_rect(caret.row, caret.column), self.painter.typeface.stroke
        if self._drawn[caret.row].glyphs[caret.column + 1 : caret.column + 2] == [TAIL]:
            cell.setWidth(2 * cell.width())
        x, y, width, height = cell.x(), cell.y(), cell.width(), cell.height()
        palette = self.painter.palette
        colour = QColor(palette.accent if self.hasFocus() else blend(palette.foreground, palette.background, 0.6))
        if caret.shape is Shape.BAR:
            painter.fillRect(x, y, 2 * stroke, height, colour)
        elif caret.shape is Shape.UNDERLINE:
            painter.fillRect(x, y + height - 2 * stroke, width, 2 * stroke, colour)
        else:
            for edge in (x, x + width - stroke):
                painter.fillRect(edge, y, stroke, height, colour)
            for edge in (y, y + height - stroke):
                painter.fillRect(x, edge, width, stroke, colour)
