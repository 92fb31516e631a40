"""The blocking client, for the CLI and for users' own scripts."""

import time
from collections import deque
from collections.abc import Iterator
from typing import Self

from talkak.proto.bus.connection import BusConnection, EventT
from talkak.proto.bus.select_loop import SelectLoop
from talkak.proto.errors import TalkakError, TimedOut
from talkak.proto.host.paths import Home
from talkak.proto.message import Event, ReplyT, Request


class Client:
    """Use one in each thread."""

    def __init__(self, home: Home | None = None) -> None:
        self.home = home or Home.from_environment()
        self.loop = SelectLoop()
        self.link = BusConnection(self.loop, self.home)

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
