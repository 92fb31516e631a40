"""Pure operations on a project's tree of panes.

Every result is tidy: a split has two children or more, none in its own direction, and weights that add up to 1.
"""

import math
from collections.abc import Callable, Collection, Iterator, Sequence

from talkak.proto.errors import Invalid
from talkak.proto.messages.workspace import Layout, Placing, Room, Side, Split, panes_in, tabs_of

MAX_DEPTH = 24
SMALLEST_SHARE = 1e-6
FEWEST_COLUMNS, FEWEST_ROWS = 80, 24
FRAME_COLUMNS, FRAME_ROWS = 4, 3  # what a pane's margins and header take


def place(layout: Layout | None, pane: str, among: Collection[str], side: Placing | None, room: Room) -> Layout:
    """Split the largest of the panes `among`. With no `side`, one that is large enough, or else add a tab."""
    whole = (room.columns + FRAME_COLUMNS, room.rows + FRAME_ROWS)
    sizes = [size for tab in tabs_of(layout) for size in _sizes(tab, *whole) if size[0] in among]
    sizes.sort(key=lambda size: round(size[1] * size[2], 6))
    for name, width, height in reversed(sizes):
        if (chosen := side or _roomy_side(width, height)) != "tab":
            return insert(layout, pane, name, chosen)
    tabs = list(tabs_of(layout))
    last = max((index for index, tab in enumerate(tabs) if set(among) & set(panes_in(tab))), default=len(tabs))
    tabs.insert(last + 1, pane)
    return as_tabs(tabs) or pane


def insert(layout: Layout | None, pane: str, beside: str, side: Side) -> Layout:
    """Give `pane` half of the room of `beside`."""
    pair = Split(
        direction="row" if side in ("left", "right") else "column",
        children=[pane, beside] if side in ("left", "above") else [beside, pane],
        weights=[0.5, 0.5],
    )
    grown = rebuild(layout, lambda name: pair if name == beside else name) or pane
    if max(map(_depth, tabs_of(grown))) > MAX_DEPTH:
        raise Invalid(f"Splits nest at most {MAX_DEPTH} deep. Split a larger pane.")
    return grown


def as_tabs(tabs: Sequence[Layout]) -> Layout | None:
    return rebuild(Split(direction="tabs", children=list(tabs), weights=[1.0] * len(tabs)), lambda name: name)


def only(layout: Layout | None, panes: Collection[str]) -> Layout | None:
    return rebuild(layout, lambda name: name if name in panes else None)


def remove(layout: Layout | None, pane: str) -> Layout | None:
    return rebuild(layout, lambda name: None if name == pane else name)


def swap(layout: Layout | None, first: str, second: str) -> Layout | None:
    return rebuild(layout, lambda name: {first: second, second: first}.get(name, name))


def resize(layout: Layout | None, path: Sequence[int], weights: Sequence[float]) -> Split:
    if not isinstance(layout, Split) or (path and not 0 <= path[0] < len(layout.children)):
        raise Invalid("The layout has no split at that path. Read the workspace again.")
    if path:
        children = list(layout.children)
        children[path[0]] = resize(children[path[0]], path[1:], weights)
        return layout.model_copy(update={"children": children})
    if len(weights) != len(layout.children):
        raise Invalid(f"That split has {len(layout.children)} children. Give one weight for each.")
    return layout.model_copy(update={"weights": _shares(weights)})


def rebuild(layout: Layout | None, replace: Callable[[str], Layout | None]) -> Layout | None:
    """Replace or drop each pane, in reading order, and tidy what is left."""
    if not isinstance(layout, Split):
        return None if layout is None else replace(layout)
    sound = len(layout.weights) == len(layout.children) and all(0 < weight < 1e12 for weight in layout.weights)
    parts: list[tuple[Layout, float]] = []
    for child, weight in zip(layout.children, layout.weights if sound else [1.0] * len(layout.children), strict=True):
        rebuilt = rebuild(child, replace)
        if isinstance(rebuilt, Split) and rebuilt.direction == "tabs":  # only a damaged file has tabs below the root
            rebuilt = rebuild(rebuilt.model_copy(update={"direction": "row"}), lambda name: name)
        if isinstance(rebuilt, Split) and rebuilt.direction == layout.direction:
            parts += [(inner, weight * share) for inner, share in zip(rebuilt.children, rebuilt.weights, strict=True)]
        elif rebuilt is not None:
            parts.append((rebuilt, weight))
    if len(parts) < 2:
        return parts[0][0] if parts else None
    return Split(direction=layout.direction, children=[c for c, _ in parts], weights=_shares([w for _, w in parts]))


def _roomy_side(width: float, height: float) -> Placing:
    if width / 2 - FRAME_COLUMNS >= FEWEST_COLUMNS:
        return "right"
    return "below" if width - FRAME_COLUMNS >= FEWEST_COLUMNS and height / 2 - FRAME_ROWS >= FEWEST_ROWS else "tab"


def _shares(weights: Sequence[float]) -> list[float]:
    total = sum(weights)
    if math.isclose(total, 1, abs_tol=1e-3) and min(weights) >= SMALLEST_SHARE:
        return list(weights)
    return [max(weight / total, SMALLEST_SHARE) for weight in weights]


def _sizes(layout: Layout, width: float, height: float) -> Iterator[tuple[str, float, float]]:
    if not isinstance(layout, Split):
        yield layout, width, height
        return
    for child, share in zip(layout.children, layout.weights, strict=True):
        across = layout.direction == "row"
        yield from _sizes(child, width * share if across else width, height if across else height * share)


def _depth(layout: Layout) -> int:
    return 1 + max(map(_depth, layout.children)) if isinstance(layout, Split) else 0
