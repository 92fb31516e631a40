"""Draws a row of cells with a fixed handful of QPainter calls, however many colours and scripts it has.

The cells' masks are joined into one, and so are their colours. The mask then becomes the colours' alpha.
"""

import itertools
import math
from collections.abc import Sequence
from functools import lru_cache
from operator import getitem
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QTransform

from talkak.ui.desktop.terminal.cells import PLAIN, CellRow, Glyph, Style, Underline
from talkak.ui.desktop.terminal.glyphs import Face, Typeface
from talkak.ui.desktop.terminal.palette import Palette
from talkak.ui.desktop.terminal.shapes import MOSAIC

MAX_LOOKS = 8192
_ANTICLOCKWISE = QTransform().rotate(-90)
_ARGB, _RGB, _ALPHA = QImage.Format.Format_ARGB32, QImage.Format.Format_RGB32, QImage.Format.Format_Alpha8


class _Look(NamedTuple):
    ink: bytes  # one cell's width of pixels
    paper: bytes
    face: Face
    lined: Style | None


class _Looks(dict[Style, _Look]):
    def __init__(self, typeface: Typeface, palette: Palette) -> None:
        super().__init__()
        self._typeface, self._palette = typeface, palette

    def __missing__(self, style: Style) -> _Look:
        if len(self) > MAX_LOOKS:
            self.clear()
        ink, paper = self._palette.colours(style)
        width = self._typeface.width
        self[style] = look = _Look(
            (0xFF000000 | self._palette.legible(ink, paper)).to_bytes(4, "little") * width,
            (0xFF000000 | paper).to_bytes(4, "little") * width,
            self._typeface.face(style.bold, style.italic),
            style if style.underline or style.strikethrough or style.overline else None,
        )
        return look


class RowPainter:
    """Works in device pixels. It leaves the default background to the caller."""

    def __init__(self, typeface: Typeface, palette: Palette) -> None:
        self.typeface, self.palette = typeface, palette
        self._looks = _Looks(typeface, palette)

    def draw(self, painter: QPainter, left: int, top: int, row: CellRow) -> None:
        glyphs, styles = row
        if not glyphs:
            return
        if styles.count(styles[0]) == (count := len(styles)):
            one = self._looks[styles[0]]
            inks, papers, faces, lined = (
                (one.ink,) * count,
                (one.paper,) * count,
                (one.face,) * count,
                (one.lined,) * count,
            )
        else:
            inks, papers, faces, lined = zip(*map(self._looks.__getitem__, styles), strict=True)
        if self.palette.light and not MOSAIC.isdisjoint(glyphs):  # pictures keep their colours, however pale
            inks = tuple(self._exact_ink(styles[x]) if glyphs[x] in MOSAIC else ink for x, ink in enumerate(inks))
        width, height = self.typeface.width * len(glyphs), self.typeface.height
        if papers.count(self._looks[PLAIN].paper) != len(papers):
            paper = b"".join(papers) * height
            painter.drawImage(left, top, QImage(paper, width, height, _RGB))
        # Room for a last letter that leans out of its cell, up to a width at which Qt pads no line of the mask.
        spare = 4 + -width % 4
        turned = b"".join(map(getitem, faces, glyphs)).ljust((width + spare) * height, b"\0")
        mask = QImage(turned, height, width + spare, height, _ALPHA).transformed(_ANTICLOCKWISE)
        if any(face.sprites and not face.sprites.keys().isdisjoint(glyphs) for face in self.typeface.faces.values()):
            self._draw_sprites(painter, left, top, mask, faces, glyphs)
        pixels = bytearray(b"".join(inks) + inks[-1][:4] * spare) * height
        pixels[3::4] = bytearray(mask.constBits())
        painter.drawImage(left, top, QImage(pixels, mask.width(), height, _ARGB))
        if any(lined):
            self._draw_lines(painter, left, top, lined)

    def trim(self) -> None:
        for face in self.typeface.faces.values():
            face.trim()

    def _exact_ink(self, style: Style) -> bytes:
        return self.palette.colours(style)[0].to_bytes(4, "little") * self.typeface.width

    def _draw_sprites(
        self, painter: QPainter, left: int, top: int, mask: QImage, faces: Sequence[Face], glyphs: list[Glyph]
    ) -> None:
        with QPainter(mask) as onto_mask:
            for column, glyph in enumerate(glyphs):
                if sprite := faces[column].sprites.get(glyph):
                    x = column * self.typeface.width + sprite.left
                    if sprite.coloured:
                        painter.drawImage(left + x, top, sprite.image)
                    else:
                        onto_mask.drawImage(x, 0, sprite.image)

    def _draw_lines(self, painter: QPainter, left: int, top: int, lined: Sequence[Style | None]) -> None:
        face, stroke = self.typeface, self.typeface.stroke
        for style, cells in itertools.groupby(lined):
            width = face.width * len(list(cells))
            if style:
                ink = self.palette.colours(style)[0]
                for wanted, y in ((style.overline, 0), (style.strikethrough, face.height // 2)):
                    if wanted:
                        painter.fillRect(left, top + y, width, stroke, QColor(ink))
                if style.underline:
                    y = top + min(
                        face.baseline + stroke, face.height - (3 if style.underline in (2, 3) else 1) * stroke
                    )
                    colour = QColor(self.palette.rgb(style.underline_colour, ink))
                    _underline(painter, QRect(left, y, width, stroke), style.underline, colour)
            left += width


def _underline(painter: QPainter, line: QRect, kind: int, colour: QColor) -> None:
    stroke, left, right = line.height(), line.left(), line.left() + line.width()
    if kind == Underline.CURLY:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour, stroke, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap))
        middle = line.top() + 1.5 * stroke
        painter.drawPolyline([QPointF(x, middle + stroke * math.sin(x / stroke)) for x in range(left, right + 1)])
        painter.restore()
    elif kind in (Underline.DOTTED, Underline.DASHED):
        dash = stroke * (1 if kind == Underline.DOTTED else 3)
        for x in range(left, right, 2 * dash):
            painter.fillRect(x, line.top(), min(dash, right - x), stroke, colour)
    else:
        for offset in (0, 2 * stroke) if kind == Underline.DOUBLE else (0,):
            painter.fillRect(line.translated(0, offset), colour)


shared_painter = lru_cache(maxsize=2)(RowPainter)
