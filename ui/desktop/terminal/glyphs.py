"""Each character, drawn once into a mask of exactly its cells.

A mask is kept column by column, so the masks of a row, joined, are the mask of the row turned on its side.
"""

import math
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QLoggingCategory, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontDatabase, QFontInfo, QFontMetricsF, QImage, QPainter, QTransform

from talkak.ui.desktop.terminal.cells import Glyph, text_of, width_of
from talkak.ui.desktop.terminal.shapes import draw_shape

MAX_FACE_BYTES = 8 * 2**20
_ENTRY_BYTES = 150
_CLOCKWISE = QTransform().rotate(90)


class Sprite(NamedTuple):
    """What a mask cannot hold: a colour emoji, or a letter that leans out of its cell."""

    image: QImage
    left: int
    coloured: bool


class Face(dict[Glyph, bytes]):
    """Glyph -> mask, for one weight and slant."""

    def __init__(self, font: QFont, width: int, height: int, baseline: int) -> None:
        super().__init__()
        self.sprites: dict[Glyph, Sprite] = {}
        self._font, self._metrics = font, QFontMetricsF(font)
        self._width, self._height, self._baseline = width, height, baseline
        self._held = 0

    def trim(self) -> None:
        """Call this only between rows: a row that is being drawn needs its sprites to stay."""
        if self._held > MAX_FACE_BYTES:
            self.clear()
            self.sprites.clear()
            self._held = 0

    def __missing__(self, glyph: Glyph) -> bytes:
        text, width = unicodedata.normalize("NFC", text_of(glyph)), self._width * width_of(glyph)
        mask = self._draw(glyph, text, width) if text.strip() else None
        self[glyph] = mask = mask or bytes(width * self._height)
        self._held += len(mask) + _ENTRY_BYTES
        return mask

    def _draw(self, glyph: Glyph, text: str, width: int) -> bytes | None:
        margin = self._width // 2
        image = QImage(width + 2 * margin, self._height, QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(0)
        with QPainter(image) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.translate(margin, 0)
            painter.setClipRect(0, 0, width, self._height)
            if len(text) > 1 or not draw_shape(painter, text, width, self._height):
                painter.setClipping(False)
                self._write(painter, text, width)
        on_its_side = image.transformed(_CLOCKWISE)  # kept in a variable, as its bits are freed with it
        turned = bytes(on_its_side.constBits())
        coloured = any(turned[channel::4].strip(b"\0") for channel in range(3))  # the pen was black
        mask, edge = turned[3::4], margin * self._height
        if coloured or max(mask[:edge] + mask[len(mask) - edge :], default=0) > 64:
            self.sprites[glyph] = Sprite(image, -margin, coloured)
            self._held += len(turned)
            return None
        return mask[edge : len(mask) - edge]

    def _write(self, painter: QPainter, text: str, width: int) -> None:
        origin, font, metrics = QPointF(0, self._baseline), self._font, self._metrics
        if unicodedata.combining(text[-1]) and metrics.tightBoundingRect(text).width() > width:
            # Some fixed fonts put a second accent beside its letter. The proportional one stacks it.
            font = QFont(font)
            font.setStyleHint(QFont.StyleHint.SansSerif, font.styleStrategy())
            font.setFamilies([QFontInfo(QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont)).family()])
            metrics = QFontMetricsF(font)
        if not text.isascii():
            # A glyph from a fallback font has that font's size: centre it, and shrink it if it does not fit.
            advance, ink = metrics.horizontalAdvance(text), metrics.tightBoundingRect(text)
            room = width + self._width * 0.3
            scale = min(1, room / max(ink.width(), 1), (self._height + 1) / max(ink.height(), 1))
            ink = QRectF(ink.topLeft() * scale, ink.size() * scale)
            centre = advance / 2 if scale == 1 and 0 < advance <= room else ink.center().x()
            baseline = max(min(self._baseline, self._height - ink.bottom()), -ink.top())
            painter.translate(round(width / 2 - centre), round(baseline))
            painter.scale(scale, scale)
            origin = QPointF()
        painter.setPen(Qt.GlobalColor.black)
        painter.setFont(font)
        painter.drawText(origin, text)


class Typeface:
    """A font at one size. All measures are in device pixels."""

    def __init__(self, families: tuple[str, ...], pixels: int) -> None:
        # For a script that no font has, Qt would log a line for each font that it tries.
        QLoggingCategory.setFilterRules("qt.text.font.db=false")
        self._font = QFont(list(families))
        self._font.setStyleHint(QFont.StyleHint.Monospace, QFont.StyleStrategy.NoSubpixelAntialias)
        self._font.setPixelSize(pixels)
        metrics = QFontMetricsF(self._font)
        self.width = max(1, round(metrics.horizontalAdvance("M")))
        self.height = max(math.ceil(metrics.height()), round(pixels * 1.25))
        self.baseline = round(metrics.ascent() + (self.height - metrics.height()) / 2)
        self.stroke = max(1, round(pixels / 14))
        self.faces: dict[tuple[bool, bool], Face] = {}

    def face(self, bold: bool, italic: bool) -> Face:
        if (bold, italic) not in self.faces:
            font = QFont(self._font)
            font.setBold(bold)
            font.setItalic(italic)
            self.faces[bold, italic] = Face(font, self.width, self.height, self.baseline)
        return self.faces[bold, italic]


shared_typeface = lru_cache(maxsize=2)(Typeface)
