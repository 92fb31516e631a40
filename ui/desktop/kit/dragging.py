"""Carrying a pane or a project with the mouse."""

from typing import Literal

from PySide6.QtCore import QMimeData, QPoint, QRect, Qt
from PySide6.QtGui import QDrag, QDropEvent, QMouseEvent, QPixmap
from PySide6.QtWidgets import QApplication, QWidget

from talkak.ui.desktop.kit import paint, theme

Cargo = Literal["pane", "project"]


def far_enough(pressed_at: QPoint, event: QMouseEvent) -> bool:
    moved = (event.position().toPoint() - pressed_at).manhattanLength()
    return bool(event.buttons() & Qt.MouseButton.LeftButton) and moved >= QApplication.startDragDistance()


def parcel(kind: Cargo, name: str) -> QMimeData:
    data = QMimeData()
    data.setData(f"application/x-talkak-{kind}", name.encode())
    return data


def carried(event: QDropEvent, kind: Cargo) -> str:
    """The id, or nothing if something else is being dragged."""
    return bytes(event.mimeData().data(f"application/x-talkak-{kind}").data()).decode(errors="replace")


def carry(source: QWidget, kind: Cargo, name: str, title: str) -> None:
    rect = QRect(0, 0, min(paint.text_width(title, "strong") + 24, 260), theme.scaled(28))
    label = QPixmap(rect.size() * source.devicePixelRatioF())
    label.setDevicePixelRatio(source.devicePixelRatioF())
    label.fill(Qt.GlobalColor.transparent)
    with paint.smooth(label) as painter:
        paint.draw_box(painter, rect, theme.color("raised"), theme.color("accent"))
        paint.draw_text(painter, rect.adjusted(12, 0, -12, 0), title, "strong")
    drag = QDrag(source.window())
    drag.setMimeData(parcel(kind, name))
    drag.setPixmap(label)
    drag.setHotSpot(QPoint(-8, -8))
    drag.exec(Qt.DropAction.MoveAction)
