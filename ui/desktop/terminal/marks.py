"""What is laid over a row before it is drawn: the selection, matches, a link, the cursor and text being composed."""

from dataclasses import replace
from enum import IntEnum, auto
from functools import lru_cache

from talkak.ui.desktop.terminal.cells import BLANK, DIRECT, PLAIN, TAIL, WIDE, CellRow, Glyph, Style, Underline
from talkak.ui.desktop.terminal.engine.text import text_width
from talkak.ui.desktop.terminal.painter import RowPainter
from talkak.ui.desktop.terminal.palette import blend


class Highlight(IntEnum):
    SELECTED = auto()
    MATCH = auto()
    CURRENT_MATCH = auto()
    UNDERLINED = auto()
    CURSOR = auto()


def marked(row: CellRow, columns: range, mark: Highlight, painter: RowPainter) -> CellRow:
    if not columns:
        return row
    glyphs, styles = _padded(row, columns.stop)
    start = columns.start - (glyphs[columns.start] == TAIL)
    stop = columns.stop + (glyphs[columns.stop : columns.stop + 1] == [TAIL])
    styles[start:stop] = [_restyled(style, mark, painter) for style in styles[start:stop]]
    return CellRow(glyphs, styles)


def composing(text: str) -> list[Glyph]:
    glyphs: list[Glyph] = []
    for character in text:
        glyphs += ([], [ord(character)], [ord(character) | WIDE, TAIL])[text_width(character)]
    return glyphs


def overwritten(row: CellRow, column: int, written: list[Glyph]) -> CellRow:
    stop = column + len(written)
    glyphs, styles = _padded(row, stop + 1)
    # Neither half of a wide character may be left alone.
    if glyphs[column] == TAIL:
        glyphs[column - 1] = BLANK
    if glyphs[stop] == TAIL:
        glyphs[stop] = BLANK
    glyphs[column:stop], styles[column:stop] = written, [PLAIN] * len(written)
    return CellRow(glyphs, styles)


def _padded(row: CellRow, length: int) -> CellRow:
    missing = length - len(row.glyphs)
    return CellRow(row.glyphs + [BLANK] * missing, row.styles + [PLAIN] * missing)


@lru_cache(maxsize=2048)
def _restyled(style: Style, mark: Highlight, painter: RowPainter) -> Style:
    if mark is Highlight.UNDERLINED:
        return replace(style, underline=Underline.SINGLE)
    palette = painter.palette
    ink, paper = {
        Highlight.SELECTED: (palette.foreground, palette.selection),
        Highlight.MATCH: (palette.foreground, blend(palette.background, palette.found, 0.3)),
        Highlight.CURRENT_MATCH: (palette.background, palette.found),
        Highlight.CURSOR: (palette.background, palette.accent),
    }[mark]
    return replace(style, foreground=DIRECT | ink, background=DIRECT | paper, inverse=False, faint=False)
