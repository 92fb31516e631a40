"""Chooses between all changes, those since the last look and those of one turn, which it offers to take back."""

from collections.abc import Callable

from talkak.proto.messages.checkpoints import Turn, TurnList, Turns, TurnsChanged
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.controls import Button, Select
from talkak.ui.desktop.kit.layout import Box
from talkak.ui.text.turns import turn_changes
from talkak.ui.text.values import one_line

ALL, SINCE_LAST_LOOK = 0, -1  # any other choice is a turn's number
MAX_OFFERED = 30
PROMPT_CHARACTERS = 60


class ScopeBar(Box):
    def __init__(self, api: FeatureApi, changed: Callable[[], object]) -> None:
        """`changed` runs when another turn is chosen, and when the turns have changed, as by an undo."""
        super().__init__(across=True, gap=6)
        self._api, self._changed = api, changed
        self._pane: str | None = None
        self._turns: list[Turn] = []
        self.number, self._looked = ALL, False
        self.chooser = Select({ALL: "All changes"}, self._choose)
        self._undo = Button("Undo this turn", self.undo, icon="arrow-u-up-left", small=True)
        self._redo = Button("Redo", lambda: api.run("turn.redo", pane=self._pane), icon="arrow-u-up-right", small=True)
        self.add(self.chooser, self._undo, self._redo)
        self._live = api.bus.live(self, self._question, self._take, on=[TurnsChanged], pace=0.3)

    @property
    def turn(self) -> Turn | None:
        return next((turn for turn in self._turns if turn.turn == self.number), None)

    def open(self, pane: str | None, number: int, *, looked_before: bool) -> None:
        self._looked = looked_before
        self._turns = self._turns if pane == self._pane else []
        self._pane, self.number = pane, number
        self._show()
        self._live.refresh()

    def undo(self, file: str | None = None) -> None:
        self._api.run("turn.undo", pane=self._pane, turn=self.number, file=file)

    def _question(self) -> TurnList | None:
        return TurnList(pane=self._pane) if self._pane else None

    def _take(self, found: Turns) -> None:
        if found.turns != self._turns:
            self._turns = found.turns
            self._show()
            self._changed()

    def _choose(self, number: int) -> None:
        self.number = number
        self._show()
        self._changed()

    def _show(self) -> None:
        newest = [turn for turn in reversed(self._turns) if turn.files][:MAX_OFFERED]
        offered = {turn.turn: _label(turn) for turn in (*newest, self.turn) if turn}
        offered = {SINCE_LAST_LOOK: "Since I last looked", **offered} if self._looked else offered
        self.chooser.set_options({ALL: "All changes", **offered})
        self.chooser.set_value(self.number)
        self.chooser.setVisible(bool(offered))
        self._undo.setVisible(bool(self.turn and not all(file.undone for file in self.turn.files)))
        self._redo.setVisible(any(file.undone for turn in self._turns for file in turn.files))


def _label(turn: Turn) -> str:
    return f"Turn {turn.turn} ({turn_changes(turn)}): {one_line(turn.prompt[:PROMPT_CHARACTERS])}"
