"""Tells the bus that a pane got input, without an event for each key."""

from talkak.actors.runtime.actor import Actor
from talkak.proto.messages.terminal import TerminalTyped

PAUSE_SECONDS = 0.2
FIRST_SECONDS = 0.02  # lets the key's echo reach the window before other actors are woken


class InputEvents:
    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        # Each pane whose timer runs -> True if it got input since its last event.
        self._pending: dict[str, bool] = {}

    def note(self, pane: str) -> None:
        if pane not in self._pending:
            self._actor.after(FIRST_SECONDS, lambda: self._publish(pane))
        self._pending[pane] = True

    def _publish(self, pane: str) -> None:
        if self._pending.pop(pane):
            self._actor.publish(TerminalTyped(pane=pane))
            self._pending[pane] = False
            self._actor.after(PAUSE_SECONDS, lambda: self._publish(pane))
