"""A chart is marks that can be pointed at, and captions. Its plot says where each goes."""

from collections.abc import Callable, Iterable
from datetime import date
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QToolTip, QWidget

from talkak.ui.desktop.kit import paint, theme
from talkak.ui.desktop.kit.labels import tooltip
from talkak.ui.desktop.kit.theme import Tone


class MarkTarget(NamedTuple):
    """What a mark stands for."""

    project: str | None
    day: date | None
    tip: str


class ChartMark(NamedTuple):
    rect: QRectF
    tone: Tone
    alpha: float = 1
    target: MarkTarget | None = None


class Caption(NamedTuple):
    rect: QRect
    text: str
    tone: Tone = "faint"
    align: Qt.AlignmentFlag = paint.LEFT


Plot = Callable[[QSize], Iterable[ChartMark | Caption]]


class Chart(QWidget):
    def __init__(self, chosen: Callable[[MarkTarget], object]) -> None:
        super().__init__()
        self._chosen = chosen
        self._plot: Plot = lambda _: ()
        self._parts: list[ChartMark | Caption] | None = None
        self._pointed: MarkTarget | None = None
        self.setMouseTracking(True)

    @property
    def parts(self) -> list[ChartMark | Caption]:
        if self._parts is None:
            self._parts = list(self._plot(self.size()))
        return self._parts

    def set_plot(self, plot: Plot, height: int) -> None:
        self._plot, self._parts = plot, None
        self.setMinimumHeight(height)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._parts = None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (target := self._target_at(event.position().toPoint())) != self._pointed:
            self._point_at(target)
            QToolTip.showText(event.globalPosition().toPoint(), tooltip(target.tip if target else ""), self)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if target := self._target_at(event.position().toPoint()):
            self._chosen(target)
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.smooth(self) as painter:
            for part in self.parts:
                if isinstance(part, Caption):
                    paint.draw_text(painter, part.rect, part.text, "small", part.tone, part.align)
                    continue
                dimmed = self._pointed and part.target and part.target != self._pointed
                color = theme.color(part.tone, part.alpha * (0.45 if dimmed else 1))
                if min(part.rect.width(), part.rect.height()) < 4:
                    painter.fillRect(part.rect, color)
                else:
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(color)
                    painter.drawRoundedRect(part.rect, 2, 2)

    def _target_at(self, point: QPoint) -> MarkTarget | None:
        marks = (part for part in reversed(self.parts) if isinstance(part, ChartMark) and part.target)
        return next((mark.target for mark in marks if mark.rect.contains(point)), None)

    def _point_at(self, target: MarkTarget | None) -> None:
        self._pointed = target
        self.setCursor(Qt.CursorShape.PointingHandCursor if target else Qt.CursorShape.ArrowCursor)
        self.update()
