"""From a cell's style to its colours."""

import itertools
from functools import lru_cache
from typing import NamedTuple

from talkak.ui.desktop.terminal.cells import DIRECT, Colour, Style

LEAST_CONTRAST = 3  # as WCAG measures it
_CUBE = (0, 95, 135, 175, 215, 255)
_EXTENDED = [
    *(red << 16 | green << 8 | blue for red, green, blue in itertools.product(_CUBE, repeat=3)),
    *(0x010101 * (8 + 10 * step) for step in range(24)),
]


class Palette(NamedTuple):
    """Colours as 0xRRGGBB."""

    foreground: int
    background: int
    accent: int
    selection: int
    found: int
    ansi: tuple[int, ...]
    light: bool = False

    def rgb(self, colour: Colour, default: int) -> int:
        if colour is None:
            return default
        return colour - DIRECT if colour >= DIRECT else self.ansi[colour] if colour < 16 else _EXTENDED[colour - 16]

    def colours(self, style: Style) -> tuple[int, int]:
        """The ink and the paper."""
        ink, paper = self.rgb(style.foreground, self.foreground), self.rgb(style.background, self.background)
        if style.inverse:
            ink, paper = paper, ink
        if style.faint:
            ink = blend(ink, paper, 0.4)
        return paper if style.invisible else ink, paper

    def legible(self, ink: int, paper: int) -> int:
        """Most programs choose their colours for a dark terminal."""
        return _with_contrast(ink, paper) if self.light and ink != paper else ink


def blend(one: int, other: int, share: float) -> int:
    pairs = zip(one.to_bytes(3, "big"), other.to_bytes(3, "big"), strict=True)
    return int.from_bytes(bytes(round(a + (b - a) * share) for a, b in pairs), "big")


@lru_cache(maxsize=4096)
def _with_contrast(ink: int, paper: int) -> int:
    ground = _brightness(paper)
    extreme = 0 if ground > 0.23 else 0xFFFFFF
    steps = (blend(ink, extreme, tenths / 10) for tenths in range(10))
    return next((rgb for rgb in steps if not 1 / LEAST_CONTRAST < _brightness(rgb) / ground < LEAST_CONTRAST), extreme)


def _brightness(rgb: int) -> float:
    red, green, blue = ((channel / 255) ** 2.2 for channel in rgb.to_bytes(3, "big"))
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05)
