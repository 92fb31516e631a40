"""Requests to one actor. A request is sent at most once, and never after its caller has been told that it failed."""

import itertools
import socket
from collections.abc import Callable
from dataclasses import dataclass, field

import zmq

from talkak.proto.bus.socket import Callback, Frames, Loop, LoopSocket, new_socket
from talkak.proto.errors import TalkakError, TimedOut, Unavailable
from talkak.proto.host.paths import Home

OnReply = Callable[[bytes, bytes], object]  # takes the reply's status and its body

CONNECT_SECONDS = 0.05  # a running actor connects sooner; after this, look whether Talkak runs at all
RESTART_SECONDS = 6  # how long a request waits for an actor that is being restarted
_MONITORS = itertools.count()  # a closed monitor lets go of its address only a moment later


def supervisor_running(home: Home) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(home.socket("supervisor"))) == 0


@dataclass
class _Call:
    frames: Frames
    on_reply: OnReply
    on_error: Callable[[TalkakError], object]
    timers: list[Callback] = field(default_factory=list)


class Requester:
    def __init__(self, loop: Loop, home: Home, actor: str) -> None:
        self._loop, self._home, self._actor = loop, home, actor
        self._numbers = itertools.count()
        self._unsent: dict[bytes, _Call] = {}
        self._sent: dict[bytes, _Call] = {}
        dealer = new_socket(zmq.DEALER, immediate=1)
        monitor = dealer.get_monitor_socket(zmq.EVENT_DISCONNECTED, f"inproc://monitor-{next(_MONITORS)}")
        self._monitor = LoopSocket(loop, monitor, self._disconnected)
        dealer.connect(home.address(actor))
        self._port = LoopSocket(loop, dealer, self._replied, idle=self._flush)

    def ask(self, frames: Frames, on_reply: OnReply, on_error: Callable[[TalkakError], object], seconds: float) -> None:
        self._monitor.drain()  # an old disconnect, not yet read, must not fail this request
        key = str(next(self._numbers)).encode()
        call = _Call([key, b"", *frames], on_reply, on_error)
        self._unsent[key] = call
        call.timers.append(self._loop.later(seconds, lambda: self._give_up(key, seconds)))
        self._flush()
        if key in self._unsent:
            call.timers.append(self._loop.later(CONNECT_SECONDS, lambda: self._check_running(key)))
            call.timers.append(self._loop.later(RESTART_SECONDS, lambda: self._fail_unsent(key)))

    def close(self) -> None:
        for key in [*self._unsent, *self._sent]:
            self._take(key)
        self._port.socket.disable_monitor()
        self._monitor.close()
        self._port.close()

    def _flush(self) -> None:
        for key, call in list(self._unsent.items()):
            if not self._port.send(call.frames):
                return
            self._sent[key] = self._unsent.pop(key)

    def _replied(self, frames: Frames) -> None:
        key, _, status, body = frames
        if call := self._take(key):
            call.on_reply(status, body)

    def _disconnected(self, _: Frames) -> None:
        lost = list(self._sent)
        self._port.drain()
        for key in lost:
            self._fail(key, Unavailable(f"{self._actor} stopped before it answered. Try again."))

    def _check_running(self, key: bytes) -> None:
        if key in self._unsent and not supervisor_running(self._home):
            self._fail(key, Unavailable("Talkak is not running. Start it with `talkak up`."))

    def _fail_unsent(self, key: bytes) -> None:
        if key in self._unsent:
            remedy = f"Start it with `talkak up`, or see `talkak logs {self._actor}`."
            self._fail(key, Unavailable(f"{self._actor} is not running. {remedy}"))

    def _give_up(self, key: bytes, seconds: float) -> None:
        self._fail(key, TimedOut(f"{self._actor} did not answer within {seconds:g} s. See `talkak status`."))

    def _fail(self, key: bytes, error: TalkakError) -> None:
        if call := self._take(key):
            call.on_error(error)

    def _take(self, key: bytes) -> _Call | None:
        call = self._unsent.pop(key, None) or self._sent.pop(key, None)
        for cancel in call.timers if call else ():
            cancel()
        return call
