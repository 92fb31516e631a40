"""When to draw. An echo is drawn at once, a frame once it is whole, and other panes give way to the one typed in."""

from collections.abc import Callable
from functools import cache
from time import monotonic

from PySide6.QtCore import Qt, QTimer

QUIET = 0.002  # a pause this long in the output ends a frame
LONGEST_WAIT = 0.016  # the longest that a draw waits for a pause in the output
LONGEST_HOLD = 0.03  # the longest wait for the end of a synchronized update, which tmux may drop in a flood
SHORTEST_FRAME = 0.010
ECHO_WAIT, ECHO_DRAWS = 0.05, 3  # an echo may come in a few pieces
TYPING = 1.0  # for this long after a key, other panes give way
KEY_CLEARANCE = 0.008  # for this long after a key, other panes draw nothing
SLOW_FRAME = 0.04
RACING_SCREENS = 2  # more screens of new lines than this between two draws count as racing
REST, YIELDING_REST = 0.1, 6.0  # after a draw, none for this multiple of the time that it took


class _Turns:
    """One timer for all panes, so that one draw at most stands between a key and its echo."""

    def __init__(self) -> None:
        self.waiting: dict[Pacer, None] = {}
        self.typist: Pacer | None = None
        self.typed_at = self.drawn_at = self.draw_seconds = 0.0
        self._due = 0.0
        self._timer = QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._next)

    def wake_by(self, due: float) -> None:
        if not self._timer.isActive() or due < self._due:
            self._due = due
            self._timer.start(max(0, int((due - monotonic()) * 1000 + 0.7)))

    def _next(self) -> None:
        now = monotonic()
        if ready := next((pacer for pacer in self.waiting if pacer.due() <= now + 0.0005), None):
            ready.draw()
            self.drawn_at = monotonic()
            self.draw_seconds = min(self.drawn_at - now, LONGEST_WAIT)
        if self.waiting:
            self.wake_by(min(pacer.due() for pacer in self.waiting))


_turns = cache(_Turns)


class Pacer:
    def __init__(self, draw: Callable[[], object], held: Callable[[], bool]) -> None:
        self._draw, self._held, self._turns = draw, held, _turns()
        self._first_output = self._last_output = self._drawn_at = self._screens = 0.0
        self._echoes = 0

    def typed(self) -> None:
        self._turns.typist, self._turns.typed_at, self._echoes = self, monotonic(), ECHO_DRAWS

    @property
    def racing(self) -> bool:
        """Text scrolls by faster than frames could show it."""
        return self._screens > RACING_SCREENS

    def output(self, screens: float = 0) -> None:
        self._last_output = now = monotonic()
        self._screens += screens
        if self._echoes and now < self._turns.typed_at + ECHO_WAIT and not self._held():
            self._echoes -= 1
            self.draw()
            return
        if self not in self._turns.waiting:
            self._first_output, self._turns.waiting[self] = now, None
        self._turns.wake_by(self.due())

    def due(self) -> float:
        turns = self._turns
        whole = min(self._last_output + QUIET, self._first_output + LONGEST_WAIT)
        if self._held():
            whole = self._first_output + LONGEST_HOLD
        elif self.racing:
            whole = max(whole, self._drawn_at + SLOW_FRAME)
        if turns.typist is not self and self._last_output < turns.typed_at + TYPING:
            rested = turns.drawn_at + turns.draw_seconds * YIELDING_REST
            return max(whole, self._drawn_at + SLOW_FRAME, rested, turns.typed_at + KEY_CLEARANCE)
        return max(whole, self._drawn_at + SHORTEST_FRAME, turns.drawn_at + turns.draw_seconds * REST)

    def draw(self) -> None:
        self.cancel()
        self._drawn_at, self._screens = monotonic(), 0
        self._draw()

    def cancel(self) -> None:
        self._turns.waiting.pop(self, None)
