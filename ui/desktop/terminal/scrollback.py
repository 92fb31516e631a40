"""Reading a pane's history, which tmux keeps.

To scroll, select or find, the view takes a snapshot of the history and the screen and shows that, standing still,
until the user is back at the bottom with nothing more to do there.
"""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from talkak.proto.bus.socket import Callback
from talkak.proto.errors import TalkakError
from talkak.proto.messages.terminal import History, TerminalHistory
from talkak.ui.desktop.host.connection import HostConnection, ignore
from talkak.ui.desktop.terminal.engine.emulator import Emulator


class Scrollback(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, bus: HostConnection, pane: str) -> None:
        super().__init__(parent)
        self._bus, self._pane = bus, pane
        self.snapshot: Emulator | None = None
        self.top = 0
        self.lines = 0  # how many lines were above the screen when tmux was last asked
        self.full_screen = False
        self.holds: set[str] = set()  # what keeps the snapshot even at the bottom
        self._waiting: list[Callback] = []

    @property
    def in_use(self) -> bool:
        return bool(self.snapshot or self._waiting)

    def with_snapshot(self, then: Callback) -> None:
        if self.snapshot:
            then()
            self.settle()
            return
        self._waiting.append(then)
        if len(self._waiting) == 1:
            asked = self._waiting
            self._ask(lambda history: self._arrived(history) if asked is self._waiting else None)

    def scroll_to(self, top: Callable[[], int]) -> None:
        """`top` is called once the size of the history is known."""

        def move() -> None:
            assert self.snapshot
            self.top = min(max(top(), -self.lines), 0)
            self.snapshot.scroll_to(self.top)

        self.with_snapshot(move)

    def scroll_by(self, rows: int) -> None:
        if rows < 0 or self.in_use:
            self.scroll_to(lambda: self.top + rows)

    def measure(self, then: Callback = lambda: None) -> None:
        def measured(history: History) -> None:
            if not self.snapshot:
                self.lines, self.full_screen = history.lines, history.full_screen
                self.changed.emit()
            then()

        self._bus.ask(TerminalHistory(pane=self._pane, text=False), measured, ignore, owner=self)

    def settle(self) -> None:
        if not self.top and not self.holds:
            self.snapshot = None
        self.changed.emit()

    def leave(self) -> None:
        self.holds.clear()
        self.top, self._waiting = 0, []
        self.settle()

    def _ask(self, arrived: Callable[[History], object]) -> None:
        def failed(error: TalkakError) -> None:
            self.leave()
            self._bus.complain(error)

        self._bus.ask(TerminalHistory(pane=self._pane), arrived, failed, owner=self)

    def _arrived(self, history: History) -> None:
        self.snapshot = Emulator(history.columns, history.rows, history=True)
        self.snapshot.feed(history.text.encode())
        self.lines, self.full_screen = self.snapshot.history_rows, history.full_screen
        waiting, self._waiting = self._waiting, []
        self.holds.add("arrival")
        for then in waiting:
            then()
        self.holds.discard("arrival")
        self.settle()
