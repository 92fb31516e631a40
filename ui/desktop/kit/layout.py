"""Rows, columns, cards and the other containers."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QGridLayout, QScrollArea, QSizePolicy, QSplitter, QWidget

from talkak.ui.desktop.kit import paint, theme

STRETCH: Literal["stretch"] = "stretch"
Item = QWidget | tuple[QWidget, int] | int | Literal["stretch"] | None
Padding = int | tuple[int, int] | tuple[int, int, int, int]


class Box(QWidget):
    """An item is a widget, a widget with its stretch, a gap in pixels, `STRETCH`, or None for nothing.

    `pad` is for all sides, for (across, down), or for (left, top, right, bottom).
    """

    def __init__(self, *items: Item, across: bool = False, gap: int = 8, pad: Padding = 0) -> None:
        super().__init__()
        self.box = QBoxLayout(QBoxLayout.Direction.LeftToRight if across else QBoxLayout.Direction.TopToBottom, self)
        self.box.setSpacing(gap)
        self.box.setContentsMargins(*((pad,) * 4 if isinstance(pad, int) else (*pad, *pad)[:4]))
        self.add(*items)

    def add(self, *items: Item) -> None:
        for item in items:
            if isinstance(item, QWidget):
                self.box.addWidget(item)
            elif isinstance(item, tuple):
                self.box.addWidget(*item)
            elif isinstance(item, int):
                self.box.addSpacing(item)
            elif item:
                self.box.addStretch(1)

    def replace(self, *items: Item) -> None:
        """Widgets that are not given again are destroyed."""
        kept = [item[0] if isinstance(item, tuple) else item for item in items]
        while taken := self.box.takeAt(0):
            if (widget := taken.widget()) and widget not in kept:
                discard(widget)
        self.add(*items)


def row(*items: Item, gap: int = 8, pad: Padding = 0) -> Box:
    return Box(*items, across=True, gap=gap, pad=pad)


def column(*items: Item, gap: int = 8, pad: Padding = 0) -> Box:
    return Box(*items, gap=gap, pad=pad)


def discard(widget: QWidget) -> None:
    widget.hide()
    widget.deleteLater()


class BorderedBox(Box):
    """A bordered column. A `tone` tints it; with `on_click` it takes a click or Enter."""

    def __init__(
        self,
        *items: Item,
        tone: theme.Tone | None = None,
        on_click: Callable[[], object] | None = None,
        across: bool = False,
        gap: int = 8,
        pad: Padding = (14, 12),
    ) -> None:
        super().__init__(*items, across=across, gap=gap, pad=pad)
        self._tone, self._on_click = tone, on_click
        if on_click:
            self.setAttribute(Qt.WidgetAttribute.WA_Hover)
            self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def set_tone(self, tone: theme.Tone | None) -> None:
        self._tone = tone
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.setAccepted(bool(self._on_click))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._on_click and event.button() == Qt.MouseButton.LeftButton and self.rect().contains(event.pos()):
            self._on_click()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._on_click and self.hasFocus() and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._on_click()
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        outline = theme.color(self._tone, 0.4) if self._tone else theme.color("border")
        if self._on_click and (self.hasFocus() or self.underMouse()):
            outline = theme.color("accent") if self.hasFocus() else theme.color(self._tone or "faint", 0.7)
        with paint.smooth(self) as painter:
            paint.draw_box(painter, self.rect(), theme.color("surface"), radius=8)
            paint.draw_box(painter, self.rect(), self._tone and theme.color(self._tone, 0.05), outline, radius=8)


class Divider(QWidget):
    """A hairline."""

    def __init__(self, *, upright: bool = False) -> None:
        super().__init__()
        self.setFixedWidth(1) if upright else self.setFixedHeight(1)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.color("border"))


class Scroll(QScrollArea):
    """Scrolls `content` up and down. End the content with `STRETCH` to keep it at the top."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(content)
        content.setAutoFillBackground(False)
        self.viewport().setAutoFillBackground(False)


class Columns(QSplitter):
    """Widgets side by side, with a hairline to drag. The last takes the room that `widths` leave."""

    def __init__(self, *widgets: QWidget, widths: tuple[int, ...] = (320,)) -> None:
        super().__init__()
        self.setHandleWidth(1)
        self.setChildrenCollapsible(False)
        for widget in widgets:
            self.addWidget(widget)
        self.setStretchFactor(len(widgets) - 1, 1)
        self.setSizes([*widths, 1][: len(widgets)])


class Tiles(QWidget):
    """Equal columns, as many as fit."""

    def __init__(self, narrowest: int = 300, gap: int = 12) -> None:
        super().__init__()
        self._narrowest, self.columns = narrowest, 0
        self.tiles: list[QWidget] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(gap)

    def replace(self, *tiles: QWidget) -> None:
        """Tiles that are not given again are destroyed."""
        for tile in set(self.tiles) - set(tiles):
            discard(tile)
        for tile in tiles:
            tile.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.tiles = list(tiles)
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._fitting() != self.columns:
            self._arrange()

    def _fitting(self) -> int:
        return max(1, (self.width() + self._grid.spacing()) // (self._narrowest + self._grid.spacing()))

    def _arrange(self) -> None:
        while self._grid.takeAt(0):
            pass
        self.columns = self._fitting()
        for index in range(max(self.columns, self._grid.columnCount())):
            self._grid.setColumnStretch(index, index < self.columns)
        for index, tile in enumerate(self.tiles):
            self._grid.addWidget(tile, *divmod(index, self.columns))
