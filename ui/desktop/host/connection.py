"""The window's side of one host's bus. Nothing here waits: every answer comes by a callback."""

import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from talkak.proto.bus.connection import BusConnection, EventT
from talkak.proto.bus.socket import Callback
from talkak.proto.errors import TalkakError
from talkak.proto.host.paths import Home
from talkak.proto.message import Event, ReplyT, Request
from talkak.ui.desktop.host.live_reply import LiveReply
from talkak.ui.desktop.host.loop import QtLoop

ResultT = TypeVar("ResultT")
OnError = Callable[[TalkakError], object]


def ignore(_: object) -> None:
    """Drop a reply, or an error that needs no notice of its own: a dead actor shows in the banner."""


class HostConnection(QObject):
    failed = Signal(str)  # an error that its caller did not take
    closing = Signal()
    _from_thread = Signal(object)

    def __init__(self, home: Home, parent: QObject) -> None:
        super().__init__(parent)
        self.home, self._closed = home, False
        self.loop = QtLoop(self)
        self.link = BusConnection(self.loop, home)
        self._from_thread.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def ask(
        self,
        request: Request[ReplyT],
        on_reply: Callable[[ReplyT], object] = ignore,
        on_error: OnError | None = None,
        *,
        owner: QObject | None = None,
        to: str = "",
    ) -> None:
        """By default an error shows as a toast. Once `owner` is destroyed, the callbacks do not run."""

        def failed(error: TalkakError) -> None:
            on_error(error) if on_error and isValid(owner or self) else self.complain(error)

        self.link.ask(request, lambda reply: isValid(owner or self) and on_reply(reply), failed, to=to)

    def follow(
        self,
        kind: type[EventT],
        on_event: Callable[[EventT], object],
        resync: Callback | None = None,
        *,
        owner: QObject | None = None,
    ) -> None:
        """Take a snapshot in `resync`: it runs at the start and after any gap. Ends when `owner` is destroyed."""
        unfollow = self.link.follow(kind, on_event, resync)
        if owner:
            owner.destroyed.connect(lambda: unfollow())

    def live(
        self,
        owner: QObject,
        request: Callable[[], Request[ReplyT] | None],
        on_reply: Callable[[ReplyT], object],
        on_error: OnError = ignore,
        *,
        on: Sequence[type[Event]] = (),
        pace: float = 0.1,
    ) -> LiveReply[ReplyT]:
        """Keep a reply current while `owner` is in sight; always, if it is no widget. Events ask `pace` apart."""
        return LiveReply(self.link, owner, request, on_reply, on_error, on, pace)

    def in_thread(
        self,
        work: Callable[[], ResultT],
        on_done: Callable[[ResultT], object] = ignore,
        on_error: OnError | None = None,
    ) -> None:
        """Make a blocking call in a thread. `work` must touch no widget; the callbacks run in the window's thread."""

        def run() -> None:
            outcome: ResultT | TalkakError
            try:
                outcome = work()
            except (TalkakError, OSError) as error:
                outcome = error if isinstance(error, TalkakError) else TalkakError(str(error))
            if isValid(self):
                report = on_error or self.complain
                self._from_thread.emit(
                    lambda: report(outcome) if isinstance(outcome, TalkakError) else on_done(outcome)
                )

        threading.Thread(target=run, daemon=True).start()

    def complain(self, error: Exception | str) -> None:
        self.failed.emit(str(error))

    def close(self) -> None:
        self._closed = True
        self.closing.emit()
        self.link.close()
        self.loop.close()

    def _deliver(self, callback: Callback) -> None:
        if not self._closed:
            callback()
