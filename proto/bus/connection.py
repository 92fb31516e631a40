"""One process's connection to the bus, on whatever event loop it has."""

import sys
from collections.abc import Callable
from typing import TypeVar

from talkak.proto.bus import wire
from talkak.proto.bus.requester import Requester
from talkak.proto.bus.socket import Callback, Loop
from talkak.proto.bus.subscriber import Subscriber
from talkak.proto.errors import TalkakError
from talkak.proto.host.agent_check import refuse_agent
from talkak.proto.host.paths import Home
from talkak.proto.message import Event, ReplyT, Request

EventT = TypeVar("EventT", bound=Event)


class BusConnection:
    def __init__(self, loop: Loop, home: Home) -> None:
        home.check_runtime()
        self._loop, self._home = loop, home
        self._lines: dict[str, Requester] = {}
        self._feed: Subscriber | None = None
        self._closed = False

    def ask(
        self,
        request: Request[ReplyT],
        on_reply: Callable[[ReplyT], object],
        on_error: Callable[[TalkakError], object],
        *,
        to: str = "",
        seconds: float | None = None,
    ) -> None:
        """One of the callbacks runs, unless the link is closed first. `to` is for requests that every actor serves."""
        if self._closed:
            return
        actor = to or request.served_by
        if actor not in self._lines:
            self._lines[actor] = Requester(self._loop, self._home, actor)

        def replied(status: bytes, body: bytes) -> None:
            try:
                reply = wire.decode_reply(request.reply_type(), status, body)
            except TalkakError as error:
                on_error(error)
            else:
                on_reply(reply)

        try:
            if sys.platform != "linux" and request.needs_user():  # there the actor cannot tell who sent it
                refuse_agent(request.user_only)
            frames = [request.route.encode(), wire.encode(request)]
            self._lines[actor].ask(frames, replied, on_error, request.patience if seconds is None else seconds)
        except TalkakError as error:
            on_error(error)

    def follow(
        self, kind: type[EventT], on_event: Callable[[EventT], object], resync: Callback | None = None
    ) -> Callback:
        """Take a snapshot in `resync`: it runs once the sender is heard, and after its restart or any gap.

        Returns a function that ends the subscription.
        """
        if self._closed:
            return lambda: None
        self._feed = self._feed or Subscriber(self._loop, self._home)
        return self._feed.follow(kind, on_event, resync)

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        for line in self._lines.values():
            line.close()
        if self._feed:
            self._feed.close()
