"""A ZeroMQ socket on any event loop: asyncio in actors, Qt in the window, `select` in scripts."""

from collections.abc import Callable, Sequence
from typing import Protocol

import zmq

Callback = Callable[[], object]
Frames = list[bytes]
Socket = zmq.Socket[bytes]

BATCH = 128  # messages read in one go, so that a flood cannot starve timers or painting


class Loop(Protocol):
    """Both methods return a function that cancels."""

    def watch(self, fd: int, readable: Callback) -> Callback: ...

    def later(self, seconds: float, fire: Callback) -> Callback: ...


def new_socket(kind: int, **options: int) -> Socket:
    socket: Socket = zmq.Context.instance().socket(kind)
    for name, value in ({"linger": 0, "reconnect_ivl": 40, "reconnect_ivl_max": 160} | options).items():
        setattr(socket, name, value)
    return socket


class LoopSocket:
    """Calls `received` for each message, and `idle` whenever the socket has been read empty."""

    def __init__(
        self, loop: Loop, socket: Socket, received: Callable[[Frames], object], idle: Callback | None = None
    ) -> None:
        self.socket = socket
        self._loop, self._received, self._idle = loop, received, idle
        self._awaited = zmq.POLLIN.value
        self._unwatch = loop.watch(socket.fileno(), self.drain)
        loop.later(0, self.drain)

    def send(self, frames: Sequence[bytes]) -> bool:
        """False if no peer can take the message now; `idle` runs once one can."""
        try:
            self.socket.send_multipart(frames, zmq.NOBLOCK)
        except zmq.Again:
            self._awaited |= zmq.POLLOUT.value
            return False
        finally:
            self.look_again()
        return True

    def look_again(self) -> None:
        """ZeroMQ's descriptor is edge-triggered, and any use of the socket may swallow the edge."""
        if self._ready(self._awaited):
            self._loop.later(0, self.drain)

    def drain(self) -> None:
        try:
            for _ in range(BATCH):
                if not self._ready(zmq.POLLIN.value):
                    self._awaited = zmq.POLLIN.value
                    if self._idle and not self.socket.closed:
                        self._idle()
                    return
                self._received(self.receive())
        finally:
            self.look_again()

    def receive(self) -> Frames:
        return self.socket.recv_multipart(zmq.NOBLOCK)

    def close(self) -> None:
        self._unwatch()
        self.socket.close()

    def _ready(self, events: int) -> bool:
        return not self.socket.closed and bool(int(self.socket.get(zmq.EVENTS)) & events)
