"""Events for one subscriber, with notice of any that it may have missed.

An actor answers every subscription to `actor.hello` with its boot id and its counts. That proves the path from the
actor to this subscriber, and shows what was lost while either, or the bus, was away.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import zmq

from talkak.proto.bus import wire
from talkak.proto.bus.socket import BATCH, Callback, Frames, Loop, LoopSocket, new_socket
from talkak.proto.host.paths import Home
from talkak.proto.message import Event
from talkak.proto.messages.actor import Hello


@dataclass
class _Topic:
    kind: type[Event]
    listeners: list[tuple[Callable[[Any], object], Callback | None]] = field(default_factory=list)
    position: tuple[str, int] | None = None


class Subscriber:
    def __init__(self, loop: Loop, home: Home) -> None:
        self._loop = loop
        self._topics: dict[bytes, _Topic] = {}
        self._backlog = 0
        self._probing = False
        socket = new_socket(zmq.SUB)
        socket.connect(home.events_address)
        self._port = LoopSocket(loop, socket, self._received, idle=self._caught_up)

    def follow(self, kind: type[Event], on_event: Callable[[Any], object], resync: Callback | None) -> Callback:
        name, listener = kind.topic.encode(), (on_event, resync)
        topic = self._topics.setdefault(name, _Topic(kind))
        topic.listeners.append(listener)
        self._port.socket.subscribe(name)
        if topic.position and resync:
            self._loop.later(0, lambda: listener in topic.listeners and resync())
        self._probe_soon()

        def unfollow() -> None:
            topic.listeners.remove(listener)
            if not topic.listeners:
                del self._topics[name]
            if not self._port.socket.closed:
                self._port.socket.unsubscribe(name)
                self._port.look_again()

        return unfollow

    def close(self) -> None:
        self._port.close()

    def _probe_soon(self) -> None:
        if not self._probing:
            self._probing = True
            self._loop.later(0, self._probe)

    def _probe(self) -> None:
        self._probing = False
        if not self._port.socket.closed:
            self._port.socket.subscribe(Hello.topic)
            self._port.look_again()

    def _caught_up(self) -> None:
        # A subscriber that fell this far behind may have lost the last events, and no later one would show it.
        if self._backlog > BATCH:
            self._probe_soon()
        self._backlog = 0

    def _received(self, frames: Frames) -> None:
        self._backlog += 1
        if frames[0] == Hello.topic.encode():
            hello = wire.decode(Hello, frames[1])
            for known in list(self._topics.values()):
                if known.kind.sent_by == hello.sender:
                    now = (hello.boot, hello.counts.get(known.kind.topic, 0))
                    self._advance(known, expected=now, now=now)
        if topic := self._topics.get(frames[0]):
            event = wire.decode(topic.kind, frames[1])
            for on_event, _ in list(topic.listeners):
                on_event(event)
            self._advance(topic, expected=(event.boot, event.seq - 1), now=(event.boot, event.seq))

    @staticmethod
    def _advance(topic: _Topic, expected: tuple[str, int], now: tuple[str, int]) -> None:
        missed, topic.position = topic.position != expected, now
        for _, resync in list(topic.listeners) if missed else ():
            if resync:
                resync()
