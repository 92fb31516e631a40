"""A timer that runs only while a widget is in sight."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget


class InSightClock(QTimer):
    def __init__(self, widget: QWidget, seconds: float, tick: Callable[[], object]) -> None:
        super().__init__(widget, interval=round(1000 * seconds))
        self.timeout.connect(tick)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # These also come when the window is minimised and restored.
        if event.type() == QEvent.Type.Show:
            self.start()
        elif event.type() == QEvent.Type.Hide:
            self.stop()
        return False
