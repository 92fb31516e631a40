"""The event loop of a program that has none."""

import selectors
import time
from collections.abc import Callable

from talkak.proto.bus.socket import Callback


class SelectLoop:
    def __init__(self) -> None:
        self._selector = selectors.DefaultSelector()
        self._timers: dict[object, tuple[float, Callback]] = {}

    def watch(self, fd: int, readable: Callback) -> Callback:
        self._selector.register(fd, selectors.EVENT_READ, readable)
        return lambda: self._selector.unregister(fd)

    def later(self, seconds: float, fire: Callback) -> Callback:
        key = object()
        self._timers[key] = (time.monotonic() + seconds, fire)
        return lambda: self._timers.pop(key, None)

    def run_until(self, finished: Callable[[], object], seconds: float | None = None) -> bool:
        """False if the time ran out first."""
        expired: list[bool] = []
        cancel = None if seconds is None else self.later(seconds, lambda: expired.append(True))
        while not finished() and not expired:
            soonest = min((due for due, _ in self._timers.values()), default=None)
            for ready, _ in self._selector.select(None if soonest is None else min(soonest - time.monotonic(), 3600)):
                ready.data()
            now = time.monotonic()
            for key in [key for key, (due, _) in self._timers.items() if due <= now]:
                if timer := self._timers.pop(key, None):
                    timer[1]()
        if cancel:
            cancel()
        return bool(finished())

    def close(self) -> None:
        self._selector.close()
