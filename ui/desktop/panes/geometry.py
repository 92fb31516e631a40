"""Turns a tree of panes into rectangles, and gestures into changes of that tree."""

from itertools import accumulate
from typing import Literal, NamedTuple

from PySide6.QtCore import QPoint, QRect

from talkak.proto.messages.workspace import Layout, Side, Split, panes_in

SMALLEST_SHARE = 0.06  # the least part of a split that resizing leaves to a child

Path = tuple[int, ...]
Drop = Side | Literal["swap"]


class Gap(NamedTuple):
    """The strip between the child `after` of a split and the next."""

    path: Path
    after: int
    split: Split
    rect: QRect
    span: int  # pixels that the split's weights share


class Arrangement(NamedTuple):
    panes: dict[str, QRect]
    gaps: list[Gap]


def arrange(layout: Layout | None, room: QRect, gap: int = 0, current: str | None = None) -> Arrangement:
    """Of tabs, only the one with the `current` pane gets room."""
    found = Arrangement({}, [])

    def place(node: Layout, rect: QRect, path: Path) -> None:
        if not isinstance(node, Split):
            found.panes[node] = rect
            return
        if node.direction == "tabs":
            index = next((index for index, tab in enumerate(node.children) if current in panes_in(tab)), 0)
            place(node.children[index], rect, (*path, index))
            return
        across, total = node.direction == "row", sum(node.weights)
        span = max(1, (rect.width() if across else rect.height()) + gap)
        edges = [round(span * reached / total) for reached in accumulate(node.weights, initial=0)]
        for index, child in enumerate(node.children):
            start, end = edges[index], edges[index + 1] - gap
            place(child, _slice(rect, across, start, max(0, end - start)), (*path, index))
            if index + 1 < len(node.children):
                found.gaps.append(Gap(path, index, node, _slice(rect, across, end, gap), span))

    if layout is not None:
        place(layout, room, ())
    return found


def neighbour(layout: Layout | None, pane: str, side: Side) -> str | None:
    """The pane that shares most of that edge."""
    rects = arrange(layout, QRect(0, 0, 30_000, 30_000), current=pane).panes
    across, own = side in ("left", "right"), rects.pop(pane)
    edge = _slice(own, across, -1 if side in ("left", "above") else own.width() if across else own.height(), 1)
    shared = {name: (part := rect & edge).width() * part.height() for name, rect in rects.items()}
    return max((name for name in shared if shared[name]), key=shared.__getitem__, default=None)


def shifted(weights: list[float], index: int, share: float) -> list[float]:
    """Move the gap after child `index` by a share of the whole."""
    pair = weights[index] + weights[index + 1]
    least = min(SMALLEST_SHARE, pair / 2)
    first = min(max(weights[index] + share, least), pair - least)
    return [*weights[:index], first, pair - first, *weights[index + 2 :]]


def grown(layout: Layout | None, pane: str, direction: str, share: float) -> tuple[Path, list[float]] | None:
    """New weights for the innermost split in `direction` around the pane, if there is one."""
    found, path = None, Path()
    while isinstance(layout, Split):
        index = next(index for index, child in enumerate(layout.children) if pane in panes_in(child))
        if layout.direction == direction:
            last = index + 1 == len(layout.children)
            found = path, shifted(layout.weights, index - last, -share if last else share)
        layout, path = layout.children[index], (*path, index)
    return found


def reweighted(layout: Layout, path: Path, weights: list[float]) -> Layout:
    assert isinstance(layout, Split)
    if not path:
        return layout.model_copy(update={"weights": weights})
    children = list(layout.children)
    children[path[0]] = reweighted(children[path[0]], path[1:], weights)
    return layout.model_copy(update={"children": children})


def drop_at(rect: QRect, point: QPoint) -> tuple[Drop, QRect]:
    """What dropping a pane at this point does, and the room that the pane would get."""
    x, y = (point.x() - rect.x()) / max(1, rect.width()), (point.y() - rect.y()) / max(1, rect.height())
    distances: dict[Side, float] = {"left": x, "right": 1 - x, "above": y, "below": 1 - y}
    side = min(distances, key=distances.__getitem__)
    if distances[side] > 0.3:
        return "swap", rect
    across = side in ("left", "right")
    half = (rect.width() if across else rect.height()) // 2
    return side, _slice(rect, across, half if side in ("right", "below") else 0, half)


def _slice(rect: QRect, across: bool, start: int, length: int) -> QRect:
    if across:
        return QRect(rect.x() + start, rect.y(), length, rect.height())
    return QRect(rect.x(), rect.y() + start, rect.width(), length)
