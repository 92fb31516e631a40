"""Says over the window that Talkak is starting, stopped or in trouble."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QPaintEvent

from talkak.ui.desktop import theme
from talkak.ui.desktop.desk import Desk
from talkak.ui.desktop.kit import paint
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.labels import Icon, Label
from talkak.ui.desktop.kit.layout import Box
from talkak.ui.desktop.vitals import Watch


class Banner(Box):
    """Floats, because making room for it would resize every terminal."""

    def __init__(self, desk: Desk, watch: Watch) -> None:
        super().__init__(across=True, pad=(10, 4, 5, 4))
        self._desk, self._watch = desk, watch
        self._icon, self._label = Icon("warning-circle-fill"), Label()
        self._start = Button("Start", watch.start_talkak, "primary", small=True)
        self._details = Button("Details", lambda: desk.run("health.open"), small=True)
        self.add(self._icon, self._label, 4, self._start, self._details)
        self.setParent(desk.window)
        self.hide()
        watch.changed.connect(self._refresh)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._refresh()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.smooth(self) as painter:
            outline = theme.color("border") if self._watch.starting else theme.color("danger", 0.6)
            paint.draw_box(painter, self.rect(), theme.color("raised"), outline, radius=8)

    def _refresh(self) -> None:
        watch, window = self._watch, self._desk.window
        self._icon.set(*(("hourglass-medium", "muted") if watch.starting else ("warning-circle-fill", "danger")))
        self._label.set(watch.trouble)
        self._start.setVisible(watch.stopped)
        self._details.setVisible(not watch.stopped and not watch.starting)
        self.setVisible(bool(watch.trouble))
        window.installEventFilter(self) if watch.trouble else window.removeEventFilter(self)
        width = min(self.sizeHint().width(), window.width() - 40)
        self.setGeometry((window.width() - width) // 2, 5, width, theme.scaled(32))
        self.raise_()
