"""Qt's event loop, as `talkak.proto.bus.connection` needs it."""

import math

from PySide6.QtCore import QObject, QSocketNotifier, Qt, QTimerEvent

from talkak.proto.bus.socket import Callback


class QtLoop(QObject):
    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._timers: dict[int, Callback] = {}

    def watch(self, fd: int, readable: Callback) -> Callback:
        notifier = QSocketNotifier(fd, QSocketNotifier.Type.Read, self)
        notifier.activated.connect(lambda *_: readable())

        def cancel() -> None:
            notifier.setEnabled(False)
            notifier.deleteLater()

        return cancel

    def later(self, seconds: float, fire: Callback) -> Callback:
        def entry() -> object:
            return fire()

        key = self.startTimer(max(0, math.ceil(seconds * 1000)), Qt.TimerType.PreciseTimer)
        self._timers[key] = entry
        # Qt reuses the ids of timers, so a late cancel must not hit the next holder.
        return lambda: self._timers.get(key) is entry and self._take(key)

    def close(self) -> None:
        for key in list(self._timers):
            self._take(key)

    def timerEvent(self, event: QTimerEvent) -> None:
        if event.timerId() in self._timers:
            self._take(event.timerId())()

    def _take(self, key: int) -> Callback:
        self.killTimer(key)
        return self._timers.pop(key)
