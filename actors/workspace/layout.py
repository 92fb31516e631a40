"""Pure operations on a project's tree of panes.

Every result is tidy: a split has two children or more, none in its own direction, and weights that add up to 1.
"""

import math
from collections.abc import Callable, Iterator, Sequence

from talkak.proto.errors import Invalid
from talkak.proto.messages.workspace import Layout, Side, Split

MAX_DEPTH = 24
WINDOW_ASPECT = 1.6
SMALLEST_SHARE = 1e-6


def insert(layout: Layout | None, pane: str, beside: str | None = None, side: Side | None = None) -> Layout:
    """Give `pane` half of the room of `beside`: by default the largest pane, cut across its longer side."""
    if layout is None:
        return pane
    sizes = {name: (width, height) for name, width, height in _sizes(layout, WINDOW_ASPECT, 1)}
    target = beside or max(reversed(sizes), key=lambda name: round(math.prod(sizes[name]), 9))
    side = side or ("right" if sizes[target][0] > sizes[target][1] * 1.1 else "below")
    pair = Split(
        direction="row" if side in ("left", "right") else "column",
        children=[pane, target] if side in ("left", "above") else [target, pane],
        weights=[0.5, 0.5],
    )
    grown = rebuild(layout, lambda name: pair if name == target else name)
    assert grown is not None
    if _depth(grown) > MAX_DEPTH:
        raise Invalid(f"Splits nest at most {MAX_DEPTH} deep. Split a larger pane.")
    return grown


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
        if isinstance(rebuilt, Split) and rebuilt.direction == layout.direction:
            parts += [(inner, weight * share) for inner, share in zip(rebuilt.children, rebuilt.weights, strict=True)]
        elif rebuilt is not None:
            parts.append((rebuilt, weight))
    if len(parts) < 2:
        return parts[0][0] if parts else None
    return Split(direction=layout.direction, children=[c for c, _ in parts], weights=_shares([w for _, w in parts]))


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
