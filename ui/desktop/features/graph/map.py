"""A neighbourhood, drawn: the centre, and a column for each step away from it, on both sides if there is room."""

from collections import defaultdict

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QToolTip, QWidget

from talkak.proto.messages.graph import Neighbourhood, Thing
from talkak.ui.desktop.features.graph.looks import KINDS
from talkak.ui.desktop.kit import paint, theme
from talkak.ui.desktop.kit.controls import ENTER_KEYS
from talkak.ui.desktop.kit.labels import tooltip
from talkak.ui.text.graph import relations
from talkak.ui.text.values import one_line

HEIGHT, ROW_GAP, COLUMN_GAP, MARGIN = 54, 6, 32, 16
NARROWEST, WIDEST = 170, 260
_STEPS: dict[int, QPoint] = {
    Qt.Key.Key_Left: QPoint(-1, 0),
    Qt.Key.Key_Right: QPoint(1, 0),
    Qt.Key.Key_Up: QPoint(0, -1),
    Qt.Key.Key_Down: QPoint(0, 1),
}


def arrange(centre: str, children: dict[str, list[str]], both_sides: bool) -> dict[str, tuple[int, float]]:
    """Each thing's column and row, counted from the centre. Leaves take a row each, and a parent sits amid its own."""

    def leaves(ref: str) -> int:
        return sum(map(leaves, children.get(ref, []))) or 1

    def place(refs: list[str], column: int, middle: float) -> None:
        top = middle - sum(map(leaves, refs)) / 2
        for ref in refs:
            spots[ref] = (column, top + leaves(ref) / 2)
            place(children.get(ref, []), column + (1 if column > 0 else -1), spots[ref][1])
            top += leaves(ref)

    spots: dict[str, tuple[int, float]] = {centre: (0, 0)}
    right, left, half = list[str](), list[str](), leaves(centre) / 2
    for ref in children.get(centre, []):
        (left if both_sides and half <= 0 else right).append(ref)
        half -= leaves(ref)
    place(right, 1, 0)
    place(left, -1, 0)
    return spots


def _two_lines(text: str, width: int, at: str) -> list[str]:
    """Broken after the last `at` that leaves the first line fitting."""
    breaks = [index + 1 for index, character in enumerate(text[:80]) if character == at]
    fitting = [end for end in breaks if paint.text_width(text[:end].rstrip(), "small") <= width]
    whole = not fitting or paint.text_width(text, "small") <= width
    return [text] if whole else [text[: fitting[-1]].rstrip(), text[fitting[-1] :]]


class GraphMap(QWidget):
    chosen = Signal(str)  # a thing's ref, at a click or Enter
    reached = Signal(QPoint)  # where the keyboard has gone, or the new centre is

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[str, QRect] = {}
        self._joined: set[frozenset[str]] = set()  # those off the tree are drawn only under the pointer
        self._things: dict[str, Thing] = {}
        self._ways: dict[str, tuple[str, str]] = {}  # for each thing, the nearer one and the edge from it
        self._lit: str | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Map")

    @property
    def centre(self) -> str:
        return next(iter(self._things))

    def text(self) -> str:
        return "\n".join(f"{self._caption(thing)} {thing.label}" for thing in self._things.values())

    def show_around(self, found: Neighbourhood) -> None:
        self._things = {thing.ref: thing for thing in found.things}
        self._joined = {frozenset((edge.source, edge.target)) for edge in found.edges if edge.source != edge.target}
        self._ways = {thing.ref: (near.ref, edge) for near, edge, thing in relations(found)}
        self._lit = self._lit if self._lit in self._things else None
        self._place()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def _place(self) -> None:
        if not self._things:
            return
        children = defaultdict(list)
        for ref, (near, _) in self._ways.items():
            children[near].append(ref)
        room, pitch = self.width() - 2 * MARGIN + COLUMN_GAP, theme.scaled(HEIGHT) + ROW_GAP
        for both_sides in (True, False):
            spots = arrange(self.centre, children, both_sides)
            columns, rows = zip(*spots.values(), strict=True)
            count = max(columns) - min(columns) + 1
            if (width := min(theme.scaled(WIDEST), room // count - COLUMN_GAP)) >= theme.scaled(NARROWEST):
                break
        needed = round((max(rows) - min(rows) + 1) * pitch) - ROW_GAP
        self.setMinimumHeight(needed + 2 * MARGIN)
        left = MARGIN + (room - count * (width + COLUMN_GAP)) // 2 - min(columns) * (width + COLUMN_GAP)
        top = max(MARGIN, (self.height() - needed) // 2) - min(rows) * pitch
        self.boxes = {
            ref: QRect(left + column * (width + COLUMN_GAP), round(top + row * pitch), width, theme.scaled(HEIGHT))
            for ref, (column, row) in spots.items()
        }
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.smooth(self) as painter:
            tree = {frozenset((near, far)) for far, (near, _) in self._ways.items()}
            for ends in self._joined:
                if ends in tree or self._lit in ends:
                    one, other = (self.boxes[ref] for ref in ends)
                    self._draw_edge(painter, one, other, self._lit in ends)
            for ref, thing in self._things.items():
                self._draw_thing(painter, self.boxes[ref], thing)

    def _draw_edge(self, painter: QPainter, one: QRect, other: QRect, lit: bool) -> None:
        one, other = sorted((one, other), key=QRect.x)
        start = QPointF(one.right() + 1, one.center().y())
        end = QPointF(other.right() + 1 if other.x() == one.x() else other.left(), other.center().y())
        bend = QPointF(COLUMN_GAP * 0.55, 0)
        path = QPainterPath(start)
        path.cubicTo(start + bend, end + bend if other.x() == one.x() else end - bend, end)
        painter.strokePath(path, QPen(theme.color("accent") if lit else theme.color("faint", 0.55), 1.2))

    def _draw_thing(self, painter: QPainter, box: QRect, thing: Thing) -> None:
        icon, tone = KINDS[thing.kind]
        marked = thing.ref == self._lit or thing.ref not in self._ways
        paint.draw_box(painter, box, theme.color("surface"), theme.color("accent" if marked else "border"), 8)
        if thing.ref not in self._ways:
            paint.draw_box(painter, box, theme.color("accent", 0.12), radius=8)
        spot = QRect(box.x() + 6, box.y(), theme.scaled(22), box.height())
        paint.draw_icon(painter, spot, icon, "faint" if thing.faded or thing.kind == "receipt" else tone)
        width, height = box.right() - spot.right() - 11, theme.metrics("small").height()
        lines = _two_lines(one_line(thing.label), width, at="/" if thing.kind == "file" else " ")
        line = QRect(spot.right() + 5, box.center().y() + 1 - height * (len(lines) + 1) // 2, width, height)
        paint.draw_text(painter, line, self._caption(thing), "caption", "faint")
        elide = Qt.TextElideMode.ElideLeft if thing.kind == "file" else Qt.TextElideMode.ElideRight
        for text in lines:
            line.translate(0, height)
            paint.draw_text(painter, line, text, "small", "faint" if thing.faded else "text", elide=elide)

    def _caption(self, thing: Thing) -> str:
        doubt = thing.provenance if thing.provenance != "confirmed" else None
        return " · ".join(filter(None, (self._ways.get(thing.ref, ("", thing.kind))[1], doubt)))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            ref = self._at(event.pos())
            QToolTip.showText(event.globalPos(), tooltip(self._things[ref].label) if ref else "", self)
            return True
        return super().event(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._light(self._at(event.position().toPoint()))
        self.setCursor(Qt.CursorShape.PointingHandCursor if self._lit else Qt.CursorShape.ArrowCursor)

    def leaveEvent(self, event: QEvent) -> None:
        self._light(None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (ref := self._at(event.position().toPoint())):
            self.chosen.emit(ref)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS and self._lit:
            self.chosen.emit(self._lit)
        elif event.key() in _STEPS and self.boxes:
            step, here = _STEPS[event.key()], self.boxes[self._lit or self.centre].center()
            offsets = {ref: box.center() - here for ref, box in self.boxes.items()}
            if ahead := [ref for ref, offset in offsets.items() if QPoint.dotProduct(offset, step) > 0]:
                nearest = min(ahead, key=lambda ref: offsets[ref].manhattanLength())
                self._light(nearest)
                self.reached.emit(self.boxes[nearest].center())
        else:
            super().keyPressEvent(event)

    def _at(self, point: QPoint) -> str | None:
        return next((ref for ref, box in self.boxes.items() if box.contains(point)), None)

    def _light(self, ref: str | None) -> None:
        if ref != self._lit:
            self._lit = ref
            self.update()
