"""Short notices. They show in the status bar, where they cover nothing, the newest over the older."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtGui import QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from talkak.ui.desktop.kit import paint, theme
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.dialogs import tell
from talkak.ui.desktop.kit.labels import Icon, Label, Text
from talkak.ui.desktop.kit.layout import STRETCH, Box, discard

MOST = 3
MAX_CHARACTERS = 4000
_ICONS = {"danger": "warning-circle-fill", "warning": "warning-fill", "success": "check-circle-fill"}

Action = tuple[str, Callable[[], object]]


class Toast(Box):
    def __init__(self, text: str, tone: theme.Tone) -> None:
        super().__init__(across=True, gap=6, pad=(8, 1, 2, 1))
        self.text, self._tone = text, tone
        self._words = Label(text, "small")
        self._more = Button("Read all", lambda: tell(self, "Notice", Text(text[:MAX_CHARACTERS])), small=True)
        self._more.hide()
        self.add(Icon(_ICONS.get(tone, "info-fill"), tone, 14), self._words, self._more)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._more.setVisible(self._words.width() < self._words.sizeHint().width())

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.smooth(self) as painter:
            paint.draw_box(painter, self.rect(), theme.color(self._tone, 0.14), theme.color(self._tone, 0.4))


class Toasts(Box):
    def __init__(self, window: QWidget) -> None:
        super().__init__(STRETCH, STRETCH, across=True, gap=0)
        self.setParent(window)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.shown: list[Toast] = []

    def post(self, text: str, tone: theme.Tone = "muted", action: Action | None = None) -> Toast:
        for old in [toast for toast in self.shown if toast.text == text] or self.shown[: 1 - MOST]:
            self.remove(old)
        toast = Toast(text, tone)
        if action:
            toast.add(button := Button(*action, small=True))
            button.clicked.connect(lambda: self.remove(toast))
        toast.add(Button("", lambda: self.remove(toast), "ghost", icon="x", tip="Dismiss", small=True))
        toast.setFixedHeight(theme.scaled(24))
        self.box.insertWidget(1, toast)
        self.shown.append(toast)
        self._show_newest()
        QTimer.singleShot(30_000 if tone == "danger" else 12_000 if action else 6000, toast, lambda: self.remove(toast))
        return toast

    def remove(self, toast: Toast) -> None:
        if toast in self.shown:
            self.shown.remove(toast)
            discard(toast)
            self._show_newest()

    def _show_newest(self) -> None:
        for toast in self.shown:
            toast.setVisible(toast is self.shown[-1])
