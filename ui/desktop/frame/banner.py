"""Says over the window that Talkak is starting, stopped or in trouble."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QPaintEvent

from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.host.actor_health import HealthWatch
from talkak.ui.desktop.kit import paint, theme
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.labels import Icon, Label
from talkak.ui.desktop.kit.layout import Box


class Banner(Box):
    """Floats, because making room for it would resize every terminal."""

    def __init__(self, api: FeatureApi, health: HealthWatch) -> None:
        super().__init__(across=True, pad=(10, 4, 5, 4))
        self._api, self._health = api, health
        self._icon, self._label = Icon("warning-circle-fill"), Label()
        self._start = Button("Start", health.start_talkak, "primary", small=True)
        self._details = Button("Details", lambda: api.run("health.open"), small=True)
        self.add(self._icon, self._label, 4, self._start, self._details)
        self.setParent(api.window)
        self.hide()
        health.changed.connect(self._refresh)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._refresh()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.smooth(self) as painter:
            outline = theme.color("border") if self._health.starting else theme.color("danger", 0.6)
            paint.draw_box(painter, self.rect(), theme.color("raised"), outline, radius=8)

    def _refresh(self) -> None:
        health, window = self._health, self._api.window
        self._icon.set(*(("hourglass-medium", "muted") if health.starting else ("warning-circle-fill", "danger")))
        self._label.set(health.trouble)
        self._start.setVisible(health.stopped)
        self._details.setVisible(not health.stopped and not health.starting)
        self.setVisible(bool(health.trouble))
        window.installEventFilter(self) if health.trouble else window.removeEventFilter(self)
        width = min(self.sizeHint().width(), window.width() - 40)
        self.setGeometry((window.width() - width) // 2, 5, width, theme.scaled(32))
        self.raise_()
