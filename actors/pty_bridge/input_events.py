"""Tells the bus that a pane got input, without an event for each key."""

from talkak.actors.runtime.actor import Actor
from talkak.proto.messages.terminal import TerminalTyped

PAUSE_SECONDS = 0.2
FIRST_SECONDS = 0.02  # lets the key's echo reach the window before other actors are woken


class InputEvents:
    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._untold: dict[str, bool] = {}  # has each pane whose timer runs

    def note(self, pane: str) -> None:
        if pane not in self._untold:
            self._actor.after(FIRST_SECONDS, lambda: self._tell(pane))
        self._untold[pane] = True

    def _tell(self, pane: str) -> None:
        if self._untold.pop(pane):
            self._actor.publish(TerminalTyped(pane=pane))
            self._untold[pane] = False
            self._actor.after(PAUSE_SECONDS, lambda: self._tell(pane))
