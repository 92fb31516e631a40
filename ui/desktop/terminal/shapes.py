"""Characters that are drawn, not taken from a font: lines and blocks must meet their neighbours without a gap.

Their geometry is read from their Unicode names.
"""

import re
import unicodedata

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

_INK = QColor(Qt.GlobalColor.black)
_ARMS = {"UP": "U", "DOWN": "D", "LEFT": "L", "RIGHT": "R", "VERTICAL": "UD", "HORIZONTAL": "LR"}
_WEIGHTS = {"LIGHT": 1, "SINGLE": 1, "HEAVY": 2, "DOUBLE": 3}
_DOUBLE = _WEIGHTS["DOUBLE"]
_NUMBERS = {"ONE": 1, "DOUBLE": 2, "TRIPLE": 3, "THREE": 3, "QUADRUPLE": 4, "FIVE": 5, "SEVEN": 7}
_EIGHTHS = {"EIGHTH": 1, "QUARTER": 2, "HALF": 4}
_SHADES = {"LIGHT SHADE": 64, "MEDIUM SHADE": 128, "DARK SHADE": 192, "FULL BLOCK": 255}
_POWERLINE = "\ue0b0\ue0b1\ue0b2\ue0b3"
MOSAIC = frozenset([*range(0x2580, 0x25A0), *map(ord, _POWERLINE)])


def draw_shape(painter: QPainter, character: str, width: int, height: int) -> bool:
    """False if the character is left to the font."""
    line = max(1, round(width / 9))
    painter.setPen(QPen(_INK, line, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap))
    if "\u2500" <= character <= "\u257f":
        _box(painter, unicodedata.name(character).removeprefix("BOX DRAWINGS "), width, height, line)
    elif "\u2580" <= character <= "\u259f":
        _block(painter, unicodedata.name(character), width, height)
    elif character in _POWERLINE:
        index = _POWERLINE.index(character)
        base, tip = (0, width) if index < 2 else (width, 0)
        _polygon(painter, [(base, 0), (tip, height / 2), (base, height)], filled=index % 2 == 0)
    # The agents' own marks, which most systems have only as colour emoji, or not at all.
    elif character == "⏺":
        dot = QPainterPath()
        dot.addEllipse(QPointF(width / 2, height / 2), width * 0.44, width * 0.44)
        painter.fillPath(dot, _INK)
    elif character == "⏵":
        top, bottom = height / 2 - width * 0.42, height / 2 + width * 0.42
        _polygon(painter, [(width * 0.12, top), (width * 0.92, height / 2), (width * 0.12, bottom)], filled=True)
    elif character == "⏸":
        for left in (0.12, 0.58):
            painter.fillRect(QRectF(width * left, (height - width) / 2, width * 0.3, width), _INK)
    elif character == "⎿":
        _box(painter, "LIGHT UP AND RIGHT", width, height + height // 3, line)
    else:
        return False
    return True


def _polygon(painter: QPainter, corners: list[tuple[float, float]], *, filled: bool) -> None:
    path = QPainterPath(QPointF(*corners[0]))
    for corner in corners[1:]:
        path.lineTo(*corner)
    painter.fillPath(path, _INK) if filled else painter.drawPath(path)


def _box(painter: QPainter, name: str, width: int, height: int, line: int) -> None:
    dashes = re.search(r"(\w+) DASH ", name)
    if "DIAGONAL" in name:
        for start, words in ((0, "UPPER LEFT"), (width, "UPPER RIGHT")):
            if words in name or "CROSS" in name:
                _polygon(painter, [(start, 0), (width - start, height)], filled=False)
    elif "ARC" in name:
        _arc(painter, name, width, height, line)
    else:
        arms = _arms(name.replace(dashes[0], "") if dashes else name)
        _lines(painter, arms, width, height, line)
        count = _NUMBERS[dashes[1]] if dashes else 0
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Clear)
        for gap in range(count):
            x, y = width * gap // count, height * gap // count
            painter.fillRect(QRect(x, 0, line, height) if "L" in arms else QRect(0, y, width, 2 * line), _INK)


def _arms(name: str) -> dict[str, int]:
    """Read a box character's Unicode name, such as LIGHT DOWN AND RIGHT, or DOWN HEAVY AND LEFT UP LIGHT."""
    arms: dict[str, int] = {}
    weight = 1
    for part in name.split(" AND "):
        weight = next((_WEIGHTS[word] for word in part.split() if word in _WEIGHTS), weight)
        arms |= {arm: weight for word in part.split() for arm in _ARMS.get(word, "")}
    return arms


def _lines(painter: QPainter, arms: dict[str, int], width: int, height: int, line: int) -> None:
    def arm(direction: str, thickness: int, joint: int) -> QRect:
        """From the edge to the far side of a central joint of this thickness."""
        along, across = (height, width) if direction in "UD" else (width, height)
        near, side = (along - joint) // 2, (across - thickness) // 2
        start, length = (0, near + joint) if direction in "UL" else (near, along - near)
        return QRect(side, start, thickness, length) if direction in "UD" else QRect(start, side, length, thickness)

    def crossing(direction: str) -> int:
        return max(arms.get(other, 0) for other in ("LR" if direction in "UD" else "UD"))

    for direction, weight in arms.items():
        painter.fillRect(arm(direction, weight * line, (crossing(direction) or weight) * line), _INK)
    # A double line is a thick one with its middle taken out, unless a single line runs through.
    painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Clear)
    for direction in (direction for direction, weight in arms.items() if weight == _DOUBLE):
        painter.fillRect(arm(direction, line, line), _INK)
    painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceOver)
    for pair, other in (("UD", "LR"), ("LR", "UD")):
        singles = [direction for direction in pair if arms.get(direction) == 1]
        if len(singles) == 2 or not all(direction in arms for direction in other):
            for direction in singles:
                painter.fillRect(arm(direction, line, line), _INK)


def _arc(painter: QPainter, name: str, width: int, height: int, line: int) -> None:
    x, y = (width - line) // 2 + line / 2, (height - line) // 2 + line / 2
    end_x, end_y = (width if "RIGHT" in name else 0), (height if "DOWN" in name else 0)
    radius = min(x, width - x)
    path = QPainterPath(QPointF(x, end_y))
    path.lineTo(x, y + (radius if end_y else -radius))
    path.quadTo(x, y, x + (radius if end_x else -radius), y)
    path.lineTo(end_x, y)
    painter.drawPath(path)


def _block(painter: QPainter, name: str, width: int, height: int) -> None:
    def fill(left: int, top: int, right: int, bottom: int, alpha: int = 255) -> None:
        x, y = round(width * left / 8), round(height * top / 8)
        painter.fillRect(x, y, round(width * right / 8) - x, round(height * bottom / 8) - y, QColor(0, 0, 0, alpha))

    if name in _SHADES:
        fill(0, 0, 8, 8, _SHADES[name])
    elif name.startswith("QUADRANT"):
        for part in name.split(" AND "):
            left, top = 4 * ("RIGHT" in part), 4 * ("LOWER" in part)
            fill(left, top, left + 4, top + 4)
    else:
        side, *amount, _ = name.split()
        size = _NUMBERS.get(amount[0], 1) * _EIGHTHS[amount[-1].removesuffix("S")]
        left, top = (8 - size if side == "RIGHT" else 0), (8 - size if side == "LOWER" else 0)
        fill(left, top, size if side == "LEFT" else 8, size if side == "UPPER" else 8)
