"""What the engine hands to the painter: rows of cells."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

# A cell's content: a code point with the flags below, or the text of a cluster after a digit that gives its width.
Glyph = int | str
BLANK = 0
CODE_POINT, WIDE, TAIL = 2**21 - 1, 1 << 40, 2 << 40  # the second half of a wide character is a TAIL
# None is the default colour, a number below 256 is of the palette, and any other is RGB + DIRECT.
Colour = int | None
DIRECT = 1 << 24


class Underline(IntEnum):
    NONE, SINGLE, DOUBLE, CURLY, DOTTED, DASHED = range(6)


@dataclass(slots=True, eq=False)
class Style:
    """Compared by identity, which keeps a look-up for each cell cheap. The engine makes one of each."""

    foreground: Colour = None
    background: Colour = None
    underline_colour: Colour = None
    bold: bool = False
    italic: bool = False
    faint: bool = False
    inverse: bool = False
    invisible: bool = False
    strikethrough: bool = False
    overline: bool = False
    underline: int = Underline.NONE


PLAIN = Style()


class CellRow(NamedTuple):
    """One row of the screen, without the blank cells at its end."""

    glyphs: list[Glyph]
    styles: list[Style]

    def texts(self) -> list[str]:
        return [text_of(glyph) for glyph in self.glyphs]


EMPTY = CellRow([], [])


class Place(NamedTuple):
    """Row 0 is the top of the screen, and history lies above it."""

    row: int
    column: int


class Span(NamedTuple):
    first: Place
    last: Place

    def columns(self, row: int, width: int) -> range:
        if not self.first.row <= row <= self.last.row:
            return range(0)
        start = self.first.column if row == self.first.row else 0
        return range(start, min(self.last.column + 1, width) if row == self.last.row else width)


class Shape(IntEnum):
    BAR, BLOCK, UNDERLINE, HOLLOW = range(4)


class Cursor(NamedTuple):
    row: int
    column: int
    shape: Shape
    visible: bool


def width_of(glyph: Glyph) -> int:
    return int(glyph[0]) if isinstance(glyph, str) else (1, 2, 0, 1)[glyph >> 40]


def text_of(glyph: Glyph) -> str:
    return glyph[1:] if isinstance(glyph, str) else chr(glyph & CODE_POINT or 32) if width_of(glyph) else ""
