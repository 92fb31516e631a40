"""Tells summary_runner that the user is here, at most once a minute, so that it knows when they left."""

from PySide6.QtCore import QEvent, QObject, QTimer

from talkak.proto.messages.brief import Present
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.host.connection import ignore

_INPUT = (QEvent.Type.KeyPress, QEvent.Type.MouseButtonPress, QEvent.Type.Wheel)


class Presence(QObject):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__(api)
        self._api = api
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self._listen)
        self._pause.start(0)

    def _listen(self) -> None:
        if handle := self._api.window.windowHandle():
            handle.installEventFilter(self)
        else:
            self._pause.start(1000)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _INPUT:
            watched.removeEventFilter(self)  # typing in a pane should not pay for this
            self._pause.start(60_000)
            self._api.bus.ask(Present(), on_error=ignore)
        return False
