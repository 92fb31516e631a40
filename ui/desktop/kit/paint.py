"""Strokes that the kit's widgets share, for views that paint their own."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPaintDevice, QPainter

from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.kit.theme import Style, Tone

CHIP_HEIGHT = 20
MAX_LINE = 1000  # no line on a screen shows more, and measuring text costs by the character
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTER = Qt.AlignmentFlag.AlignCenter


def smooth(device: QPaintDevice) -> QPainter:
    """Use it in a `with` statement."""
    painter = QPainter(device)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    return painter


@contextmanager
def faults_reported() -> Iterator[None]:
    """For a delegate's `paint`: PySide crashes the process if an exception leaves that."""
    try:
        yield
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)


def draw_box(
    painter: QPainter, rect: QRect, fill: QColor | None, outline: QColor | None = None, radius: float = 6
) -> None:
    painter.setBrush(fill or Qt.BrushStyle.NoBrush)
    painter.setPen(outline or Qt.PenStyle.NoPen)
    inset = 0.5 if outline else 0
    painter.drawRoundedRect(QRectF(rect).adjusted(inset, inset, -inset, -inset), radius, radius)


def draw_raised(painter: QPainter, rect: QRect, reach: int = 16) -> None:
    """The ground of something that floats, with its shadow."""
    for spread in range(2, reach, 2):
        shade = QColor(0, 0, 0, 9 if theme.current().dark else 4)
        draw_box(painter, rect.adjusted(-spread, 2 - spread, spread, spread + 2), shade, radius=10 + spread)
    draw_box(painter, rect, theme.color("raised"), radius=10)
    draw_box(painter, rect, None, theme.color("text", 0.13), radius=10)


def draw_text(
    painter: QPainter,
    rect: QRect,
    text: str,
    style: Style = "body",
    tone: Tone | QColor = "text",
    align: Qt.AlignmentFlag = LEFT,
    elide: Qt.TextElideMode = Qt.TextElideMode.ElideRight,
) -> int:
    """Draw one line, cut to fit, and return its width."""
    shown = theme.metrics(style).elidedText(text[:MAX_LINE], elide, rect.width())
    painter.setFont(theme.font(style))
    painter.setPen(_color(tone))
    painter.drawText(rect, align | Qt.TextFlag.TextSingleLine, shown)
    return text_width(shown, style)


def text_width(text: str, style: Style = "body") -> int:
    # Widths are fractional; rounded down, the text would be cut in the room measured for it.
    return theme.metrics(style).horizontalAdvance(text[:MAX_LINE]) + 1 if text else 0


def draw_icon(painter: QPainter, rect: QRect, name: str, tone: Tone | QColor = "muted", size: int = 16) -> None:
    """`name` is one of Phosphor 1.3, such as `git-branch` or `check-circle-fill`."""
    painter.setFont(_icon_font(theme.scaled(size)))
    painter.setPen(_color(tone))
    painter.drawText(rect, CENTER, _glyph(name))


def chip_width(text: str, icon: str = "") -> int:
    return text_width(text, "caption") + (theme.scaled(16 if text else 8) if icon else 0) + 12


def draw_chip(painter: QPainter, rect: QRect, text: str, tone: Tone, icon: str = "", lit: bool = False) -> None:
    draw_box(painter, rect, theme.color(tone, 0.22 if lit else 0.12), radius=5)
    inner = rect.adjusted(6, 0, -6, 0)
    if icon:
        spot = QRect(inner.x() - 1, rect.y(), theme.scaled(14), rect.height()) if text else rect
        draw_icon(painter, spot, icon, tone, 13)
        inner.setLeft(inner.left() + theme.scaled(16))
    draw_text(painter, inner, text, "caption", tone)


def _color(tone: Tone | QColor) -> QColor:
    return theme.color(tone) if isinstance(tone, str) else tone


@cache
def _font_file(pattern: str) -> Path:
    # Found, not imported: importing qtawesome loads a dozen fonts and a second Qt binding layer.
    spec = find_spec("qtawesome")
    assert spec and spec.origin
    return next(Path(spec.origin).with_name("fonts").glob(pattern))


@cache
def _icon_family() -> str:
    return QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFont(str(_font_file("phosphor*.ttf"))))[0]


@cache
def _icon_font(size: int) -> QFont:
    font = QFont(_icon_family())
    font.setPixelSize(size)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setStyleStrategy(QFont.StyleStrategy.NoFontMerging | QFont.StyleStrategy.NoSubpixelAntialias)
    return font


@cache
def _codes() -> dict[str, str]:
    return dict(json.loads(_font_file("phosphor-charmap*.json").read_bytes()))


def _glyph(name: str) -> str:
    return chr(int(_codes()[name], 16))
