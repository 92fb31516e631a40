"""A list that draws only the rows in sight, so its length costs little."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from talkak.ui.desktop.kit import paint, theme
from talkak.ui.desktop.kit.labels import tooltip
from talkak.ui.desktop.kit.theme import Style, Tone
from talkak.ui.text.values import inert

Index = QModelIndex | QPersistentModelIndex
Spans = Sequence[tuple[int, int]]


class ListRow(NamedTuple):
    key: str  # keeps the selection on the same row through `set_rows`
    title: str
    detail: str = ""  # a second line
    meta: str = ""  # at the right, such as a time
    icon: str = ""
    tone: Tone = "muted"  # of the icon
    chips: Sequence[tuple[str, Tone]] = ()
    title_marks: Spans = ()  # start and end of each part to highlight
    detail_marks: Spans = ()
    mono: bool = False  # the title is code
    heading: bool = False  # names the rows below it, and cannot be chosen
    value: Any = None
    tip: str = ""


class _Model(QAbstractListModel):
    rows: Sequence[ListRow] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def data(self, index: Index, role: int = 0) -> str | None:
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self.rows[index.row()].tip)
        return self.rows[index.row()].title if role == Qt.ItemDataRole.AccessibleTextRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid() or self.rows[index.row()].heading:
            return Qt.ItemFlag.NoItemFlags
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable


class _Delegate(QStyledItemDelegate):
    def __init__(self, model: _Model) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(80, theme.scaled(50 if self._model.rows[index.row()].detail else 32))

    @paint.faults_reported()
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, rect = self._model.rows[index.row()], option.rect.adjusted(6, 1, -6, -1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        line = QRect(rect.x() + 10, rect.y() + 2 * bool(row.detail), rect.width() - 20, theme.scaled(30))
        if row.detail:
            line.setHeight(theme.scaled(25))
        if row.heading:
            paint.draw_text(painter, line.translated(0, 3), row.title, "caption", "faint")
            return
        if option.state & QStyle.StateFlag.State_Selected:
            paint.draw_box(painter, rect, theme.color("accent", 0.14))
        elif option.state & QStyle.StateFlag.State_MouseOver:
            paint.draw_box(painter, rect, theme.color("text", 0.04))
        if row.icon:
            paint.draw_icon(painter, QRect(line.x() - 1, line.y(), theme.scaled(18), line.height()), row.icon, row.tone)
            line.setLeft(line.left() + theme.scaled(26))
        below = line.translated(0, theme.scaled(19))
        if row.meta:
            room = line.adjusted(line.width() // 2, 0, 0, 0)
            line.setRight(line.right() - paint.draw_text(painter, room, row.meta, "small", "faint", paint.RIGHT) - 10)
        for text, tone in reversed(row.chips):
            width, height = min(paint.chip_width(text), 160), theme.scaled(18)
            if line.width() - width > 90:
                spot = QRect(line.right() - width, line.center().y() - height // 2 + 1, width, height)
                paint.draw_chip(painter, spot, _flat(text), tone)
                line.setRight(spot.left() - 6)
        _draw_marked(painter, line, row.title, row.title_marks, "mono" if row.mono else "body", "text")
        _draw_marked(painter, below, row.detail, row.detail_marks, "small", "muted")


def _flat(text: str) -> str:
    """One line of the same length, so that marks stay in place."""
    return inert(text[: paint.MAX_LINE].replace("\r", " ").replace("\n", " ").replace("\t", " "))


def _draw_marked(painter: QPainter, rect: QRect, text: str, marks: Spans, style: Style, tone: Tone) -> None:
    text, height = _flat(text), theme.metrics(style).height()
    for start, end in marks:
        left, right = (paint.text_width(text[:stop], style) for stop in (start, end))
        if right <= rect.width():
            spot = QRect(rect.x() + left - 2, rect.center().y() - height // 2 + 1, right - left + 2, height)
            paint.draw_box(painter, spot, theme.color("warning", 0.28), radius=3)
    paint.draw_text(painter, rect, text, style, tone)


class RowList(QListView):
    """`selected` follows the highlight, `chosen` is a click or Enter, and `near_end` asks for more rows."""

    selected = Signal(object)
    chosen = Signal(object)
    entered_by_key = Signal()  # `chosen`, but not by a click
    near_end = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._model = _Model(self)
        self._restoring = False
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self._model))
        self.setViewportMargins(0, 6, 0, 6)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.clicked.connect(self._choose)
        self.verticalScrollBar().valueChanged.connect(self._scrolled)

    @property
    def rows(self) -> Sequence[ListRow]:
        return self._model.rows

    @property
    def current(self) -> ListRow | None:
        return self.rows[self.currentIndex().row()] if self.currentIndex().isValid() else None

    def set_rows(self, rows: Sequence[ListRow], *, keep: bool = True) -> None:
        """Highlights the row that was highlighted, or else its successor; without `keep`, the first."""
        before = self.current if keep else None
        place, scrolled = (self.currentIndex().row(), self.verticalScrollBar().value()) if before else (0, 0)
        self._model.beginResetModel()
        self._model.rows = list(rows)
        self.setUniformItemSizes(len({bool(row.detail) for row in rows}) == 1)
        self._model.endResetModel()
        choices = {row.key: index for index, row in enumerate(rows) if not row.heading}
        if not choices:
            return
        nearest = next((index for index in choices.values() if index >= place), max(choices.values()))
        self._restoring = bool(before and before.key in choices)
        self.setCurrentIndex(self._model.index(choices.get(before.key, nearest) if before else nearest))
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)
        self._restoring = False

    def select(self, key: str) -> None:
        for index, row in enumerate(self.rows):
            if row.key == key:
                self.setCurrentIndex(self._model.index(index))

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if current.isValid() and not self._restoring:
            self.selected.emit(self.rows[current.row()])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose(self.currentIndex())
            self.entered_by_key.emit()
        elif event.key() == Qt.Key.Key_Home:  # Qt stops at a heading in the first row
            self.select(next((row.key for row in self.rows if not row.heading), ""))
            self.scrollToTop()
        elif (event.text().isprintable() and event.text()) or event.key() == Qt.Key.Key_Delete:
            event.ignore()  # letters are for the view around the list
        else:
            super().keyPressEvent(event)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid() and not self.rows[index.row()].heading:
            self.chosen.emit(self.rows[index.row()])

    def _scrolled(self, value: int) -> None:
        if not self._restoring and value and value >= self.verticalScrollBar().maximum() - self.height():
            self.near_end.emit()
