"""What is selected: the range dragged over, grown to whole words or lines."""

from dataclasses import dataclass
from enum import IntEnum

from talkak.ui.desktop.terminal.cells import Place, Span
from talkak.ui.desktop.terminal.engine.emulator import Emulator
from talkak.ui.desktop.terminal.engine.text import line_at, text_in, word_at


class Unit(IntEnum):
    """What a selection grows by. The value is the number of clicks."""

    CHARACTER, WORD, LINE = 1, 2, 3


@dataclass
class Selection:
    """When the unit is a character, `anchor` and `head` are the edges before those cells."""

    anchor: Place
    head: Place
    unit: Unit = Unit.CHARACTER
    span: Span | None = None
    text: str = ""  # stays, to be copied, when output moves what was selected

    def measure(self, emulator: Emulator) -> None:
        first, last = sorted((self.anchor, self.head))
        if self.unit is not Unit.CHARACTER:
            around = word_at if self.unit is Unit.WORD else line_at
            self.span = Span(around(emulator, first).first, around(emulator, last).last)
            return
        if first.column >= emulator.columns:
            first = Place(first.row + 1, 0)
        last = Place(last.row, last.column - 1) if last.column else Place(last.row - 1, emulator.columns - 1)
        self.span = Span(first, last) if first <= last else None

    def read(self, emulator: Emulator) -> None:
        self.measure(emulator)
        self.text = text_in(emulator, self.span) if self.span else ""

    def verify(self, emulator: Emulator) -> None:
        """Drop the highlight once other text lies under it. The live screen holds only the end of a long one."""
        if self.span and self.text:
            under = "".join(text_in(emulator, self.span).split())
            if not under or not "".join(self.text.split()).endswith(under):
                self.span = None
