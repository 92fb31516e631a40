"""Short notices in the window's corner."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QWidget

from talkak.ui.desktop.kit import paint, theme
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.labels import Icon, Text
from talkak.ui.desktop.kit.layout import Box, discard

MOST = 3
SHADOW = 8
_ICONS = {"danger": "warning-circle-fill", "warning": "warning-fill", "success": "check-circle-fill"}

Action = tuple[str, Callable[[], object]]


class Toast(Box):
    def __init__(self, text: str, tone: theme.Tone) -> None:
        super().__init__(across=True, gap=10, pad=(SHADOW + 12, SHADOW + 9, SHADOW + 8, SHADOW + 9))
        self.text = text
        self.add(Icon(_ICONS.get(tone, "info-fill"), tone), (words := Text(text[:600]), 1))
        words.setAlignment(paint.LEFT)

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.smooth(self) as painter:
            paint.draw_raised(painter, self.rect().adjusted(SHADOW, SHADOW, -SHADOW, -SHADOW), SHADOW)


class Toasts(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self.shown: list[Toast] = []

    def show(self, text: str, tone: theme.Tone = "muted", action: Action | None = None) -> Toast:
        for old in [toast for toast in self.shown if toast.text == text] or self.shown[: 1 - MOST]:
            self.remove(old)
        toast = Toast(text, tone)
        if action:
            toast.add(button := Button(*action, small=True))
            button.clicked.connect(lambda: self.remove(toast))
        toast.add(Button("", lambda: self.remove(toast), "ghost", icon="x", tip="Dismiss", small=True))
        toast.setParent(self._window)
        self.shown.append(toast)
        self._window.installEventFilter(self)
        self._place()
        toast.show()
        QTimer.singleShot(12_000 if action or tone == "danger" else 4000, toast, lambda: self.remove(toast))
        return toast

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def remove(self, toast: Toast) -> None:
        if toast in self.shown:
            self.shown.remove(toast)
            discard(toast)
            self._place()
        if not self.shown:
            self._window.removeEventFilter(self)

    def _place(self) -> None:
        """At the top, since prompts and buttons are at the bottom of panes and pages."""
        width, top = theme.scaled(400), theme.scaled(68)
        for toast in self.shown:
            height = toast.heightForWidth(width)
            toast.setGeometry(self._window.width() - width - 6, top, width, height)
            top += height - SHADOW
