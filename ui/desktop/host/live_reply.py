"""A reply that a view keeps current."""

from collections.abc import Callable, Sequence
from typing import Generic

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from talkak.proto.bus.connection import BusConnection
from talkak.proto.bus.socket import Callback
from talkak.proto.errors import TalkakError, Unavailable
from talkak.proto.message import Event, ReplyT, Request

RETRY_SECONDS = 3


class LiveReply(QObject, Generic[ReplyT]):
    """Asks when its owner comes into sight and after each event. An owner out of sight costs nothing.

    One request is under way at a time, and a reply to a question that has changed meanwhile is dropped.
    """

    def __init__(
        self,
        link: BusConnection,
        owner: QObject,
        request: Callable[[], Request[ReplyT] | None],
        on_reply: Callable[[ReplyT], object],
        on_error: Callable[[TalkakError], object],
        on: Sequence[type[Event]],
        pace: float,
    ) -> None:
        super().__init__(owner)
        self._link, self._owner, self._request, self._on, self._pace = link, owner, request, on, pace
        self._on_reply, self._on_error = on_reply, on_error
        self._busy = self._stale = self._superseded = False
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._ask_if_stale)
        unfollows: list[Callback] = []
        self._unfollows = unfollows
        self.destroyed.connect(lambda: _end(unfollows))
        if isinstance(owner, QWidget):
            owner.installEventFilter(self)
        if self._in_sight():
            self._wake()

    def refresh(self) -> None:
        """Ask again now, as when the question has changed."""
        self._stale, self._superseded = True, self._busy
        self._rest.start(0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._wake()
        elif event.type() == QEvent.Type.Hide:
            _end(self._unfollows)
        return False

    def _in_sight(self) -> bool:
        return not isinstance(self._owner, QWidget) or self._owner.isVisible()

    def _wake(self) -> None:
        if not self._unfollows:
            self._unfollows += [self._link.follow(kind, self.changed, self.changed) for kind in self._on]
        self.refresh()

    def changed(self, _: object = None) -> None:
        """Ask again soon, as after an event."""
        self._stale = True
        if not self._rest.isActive() or self._rest.interval() >= 1000 * RETRY_SECONDS > 1000 * self._pace:
            self._rest.start(0)

    def _ask_if_stale(self) -> None:
        if self._stale and not self._busy and self._in_sight():
            self._stale = False
            if request := self._request():
                self._busy = True
                self._link.ask(request, lambda r: self._answered(request, r), lambda e: self._answered(request, e))

    def _answered(self, request: Request[ReplyT], answer: ReplyT | TalkakError) -> None:
        if not isValid(self):
            return
        self._busy = False
        superseded, self._superseded = self._superseded, False
        if superseded and request != self._request():
            self._rest.start(0)
            return
        if isinstance(answer, Unavailable):
            self._stale = True
        self._rest.start(round(1000 * (RETRY_SECONDS if isinstance(answer, Unavailable) else self._pace)))
        self._on_error(answer) if isinstance(answer, TalkakError) else self._on_reply(answer)


def _end(unfollows: list[Callback]) -> None:
    while unfollows:
        unfollows.pop()()
