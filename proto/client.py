"""The blocking client, for the CLI and for users' own scripts."""

import selectors
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Self

from talkak.proto.errors import TalkakError, TimedOut
from talkak.proto.link import EventT, Link
from talkak.proto.message import Event, ReplyT, Request
from talkak.proto.paths import Home
from talkak.proto.port import Callback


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


class Client:
    """Use one in each thread."""

    def __init__(self, home: Home | None = None) -> None:
        self.home = home or Home.from_environment()
        self.loop = SelectLoop()
        self.link = Link(self.loop, self.home)

    def call(self, request: Request[ReplyT], *, to: str = "", seconds: float | None = None) -> ReplyT:
        """Return the reply, or raise the `TalkakError` that came in its place."""
        outcome: list[ReplyT | TalkakError] = []
        self.link.ask(request, outcome.append, outcome.append, to=to, seconds=seconds)
        self.loop.run_until(lambda: outcome)
        if isinstance(outcome[0], TalkakError):
            raise outcome[0]
        return outcome[0]

    def events(self, kind: type[EventT], seconds: float | None = None) -> Iterator[EventT | None]:
        """Yield each event, and None whenever a snapshot is due: at the start, and after any gap.

        Raises `TimedOut` after `seconds` in all.
        """
        waiting: deque[EventT | None] = deque()
        unfollow = self.link.follow(kind, waiting.append, lambda: waiting.append(None))
        deadline = None if seconds is None else time.monotonic() + seconds
        try:
            while self.loop.run_until(lambda: waiting, None if deadline is None else deadline - time.monotonic()):
                yield waiting.popleft()
            raise TimedOut(f"No awaited {kind.topic} event came within {seconds:g} s.")
        finally:
            unfollow()

    def snapshots(
        self, request: Request[ReplyT], changes: type[Event], seconds: float | None = None
    ) -> Iterator[ReplyT]:
        """Yield the reply to `request` now, and again after each `changes` event or gap."""
        yield self.call(request)
        for _ in self.events(changes, seconds):
            yield self.call(request)

    def close(self) -> None:
        self.link.close()
        self.loop.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
