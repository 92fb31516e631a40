"""Draws one row of a review."""

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from talkak.ui.desktop.features.review.colours import FileColours
from talkak.ui.desktop.features.review.rows import FileRows, Row, line_number
from talkak.ui.desktop.features.turns.looks import FILE_LOOKS
from talkak.ui.desktop.kit import paint, theme
from talkak.ui.desktop.kit.code import LONGEST_COLOURED
from talkak.ui.desktop.kit.syntax import DiffLine
from talkak.ui.text.reviews import change_size
from talkak.ui.text.values import counted, one_line

NUMBER_DIGITS = 5
VIEWED_WIDTH = 84  # of the mark at the right of a file's row
_TINTS: dict[str, theme.Tone] = {"added": "success", "removed": "danger"}
_NOTES: dict[str, tuple[str, theme.Tone]] = {
    "prompt": ("chat-text", "muted"),
    "warning": ("warning", "warning"),
    "note": ("info", "faint"),
    "gap": ("arrows-out-line-vertical", "faint"),
    "comment": ("chat-circle-text", "text"),
}


def number_width() -> int:
    return paint.text_width("0" * NUMBER_DIGITS, "mono")


class RowPainter:
    def __init__(self) -> None:
        self.colours: dict[tuple[FileRows, bool], FileColours] = {}
        self.side_by_side, self.scrolled = False, 0

    def draw(self, painter: QPainter, row: Row, rect: QRect) -> None:
        if row.kind == "file":
            _draw_file(painter, row.file, QRect(rect))
        elif row.kind != "line":
            _draw_note(painter, row, rect)
        elif self.side_by_side:
            half = rect.width() // 2
            self._draw_line(painter, row.file, row.old, rect.adjusted(0, 0, -half, 0), (True,))
            self._draw_line(painter, row.file, row.line, rect.adjusted(half, 0, 0, 0), (False,))
            painter.fillRect(half, rect.y(), 1, rect.height(), theme.color("border"))
        else:
            self._draw_line(painter, row.file, row.line, rect, (True, False))

    def _draw_line(
        self, painter: QPainter, file: FileRows, line: DiffLine | None, rect: QRect, old_numbers: tuple[bool, ...]
    ) -> None:
        if not line:
            painter.fillRect(rect, theme.color("text", 0.025))
            return
        spot = QRect(rect.x(), rect.y(), number_width(), rect.height())
        if tint := _TINTS.get(line.kind):
            painter.fillRect(rect, theme.color(tint, 0.12))
        for old in old_numbers:
            paint.draw_text(painter, spot, str((line.old if old else line.new) or ""), "mono", "faint", paint.RIGHT)
            spot.translate(spot.width(), 0)
        spot.setWidth(20)
        paint.draw_text(
            painter, spot, {"added": "+", "removed": "−"}.get(line.kind, ""), "mono", tint or "faint", paint.CENTER
        )
        painter.setClipRect(QRect(spot.right(), rect.y(), rect.right() - spot.right(), rect.height()))
        self._draw_code(painter, file, line, QPointF(spot.right() + 2 - self.scrolled, rect.center().y()))
        painter.setClipping(False)

    def _draw_code(self, painter: QPainter, file: FileRows, line: DiffLine, at: QPointF) -> None:
        metrics, key = QFontMetricsF(theme.font("mono")), (file, line.kind == "removed")
        if key not in self.colours:
            self.colours[key] = FileColours(file.versions[not key[1]], file.changed.path)
        runs = self.colours[key].runs(line_number(line), line.text)
        at.setY(at.y() + 1 + (metrics.ascent() - metrics.descent()) / 2)
        if len(line.text) > LONGEST_COLOURED:  # only the part in sight, as drawing costs by the character
            passed = int(self.scrolled // metrics.horizontalAdvance("0"))
            at.setX(at.x() + passed * metrics.horizontalAdvance("0"))
            runs = [(line.text[passed : passed + LONGEST_COLOURED], None)]
        for text, tone in runs:
            painter.setPen(theme.color(tone or "text"))
            painter.drawText(at, shown := text.replace("\t", "    "))
            at.setX(at.x() + metrics.horizontalAdvance(shown))


def _draw_file(painter: QPainter, file: FileRows, rect: QRect) -> None:
    changed = file.changed
    painter.fillRect(rect, theme.color("raised" if theme.current().dark else "sidebar"))
    painter.fillRect(rect.x(), rect.y(), rect.width(), 1, theme.color("border"))
    paint.draw_icon(painter, QRect(6, rect.y(), 20, rect.height()), *FILE_LOOKS[changed.status], 14)
    mark = rect.adjusted(rect.width() - theme.scaled(VIEWED_WIDTH), 0, 0, 0)
    box = QRect(mark.x(), rect.y(), 20, rect.height())
    paint.draw_icon(
        painter, box, "check-square-fill" if file.viewed else "square", "accent" if file.viewed else "faint", 14
    )
    paint.draw_text(painter, mark.adjusted(22, 0, 0, 0), "Viewed", "small", "muted")
    rect.setCoords(30, rect.top(), mark.left() - 12, rect.bottom())
    rect.setRight(
        rect.right() - paint.draw_text(painter, rect, change_size(changed), "small", "faint", paint.RIGHT) - 8
    )
    name = one_line(f"{changed.old_path} → {changed.path}" if changed.old_path else changed.path)
    paint.draw_text(painter, rect, name, "strong", elide=Qt.TextElideMode.ElideMiddle)


def _draw_note(painter: QPainter, row: Row, rect: QRect) -> None:
    (icon, tone), left = _NOTES[row.kind], 2 * number_width() if row.kind in ("gap", "comment") else 6
    if row.kind in ("gap", "comment"):
        painter.fillRect(rect, theme.color("accent", 0.2 if row.kind == "comment" else 0.05))
    paint.draw_icon(painter, QRect(left, rect.y(), 20, rect.height()), icon, tone, 13)
    text = row.text or counted(len(row.hidden), "unchanged line")
    paint.draw_text(painter, rect.adjusted(left + 24, 0, -8, 0), text, "small", tone)
