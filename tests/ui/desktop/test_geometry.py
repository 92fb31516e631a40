from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, QRect

from talkak.actors.workspace import layout
from talkak.proto.messages.workspace import Split, panes_in
from talkak.ui.desktop.panes import geometry

SIDES = ("left", "right", "above", "below")
ROOM = QRect(3, 5, 4000, 3000)
# a | b
#   | c
TREE = Split(
    direction="row",
    children=["a", Split(direction="column", children=["b", "c"], weights=[0.3, 0.7])],
    weights=[0.5, 0.5],
)


@st.composite
def trees(draw):
    tree = "0"
    for number in range(1, draw(st.integers(1, 8))):
        tree = layout.insert(tree, str(number), draw(st.sampled_from(panes_in(tree))), draw(st.sampled_from(SIDES)))
    return tree


@given(trees())
def test_panes_and_gaps_tile_the_room(tree):
    panes, gaps = geometry.arrange(tree, ROOM, 6)
    rects = [*panes.values(), *(gap.rect for gap in gaps)]
    assert list(panes) == panes_in(tree)
    assert all(ROOM.contains(rect) for rect in rects)
    assert not any(first.intersects(second) for first, second in combinations(rects, 2))
    assert sum(rect.width() * rect.height() for rect in rects) == ROOM.width() * ROOM.height()


@given(trees())
def test_a_pane_has_a_neighbour_on_each_side_that_is_not_the_edge(tree):
    for pane, rect in geometry.arrange(tree, ROOM).panes.items():
        inside = (
            rect.left() > ROOM.left(),
            rect.right() < ROOM.right(),
            rect.top() > ROOM.top(),
            rect.bottom() < ROOM.bottom(),
        )
        assert tuple(bool(geometry.neighbour(tree, pane, side)) for side in SIDES) == inside


def test_the_neighbour_is_the_one_that_shares_most_of_the_edge():
    assert geometry.neighbour(TREE, "a", "right") == "c"


def test_growing_takes_from_the_innermost_split_in_that_direction():
    assert geometry.grown(TREE, "c", "column", 0.1) == ((1,), pytest.approx([0.2, 0.8]))
    assert geometry.grown(TREE, "c", "row", 0.1) == ((), pytest.approx([0.4, 0.6]))
    assert geometry.grown(TREE, "a", "column", 0.1) is None


def test_no_drag_makes_a_pane_vanish():
    assert geometry.shifted([0.2, 0.3, 0.5], 0, -9) == pytest.approx([0.06, 0.44, 0.5])
    assert geometry.shifted([0.2, 0.3, 0.5], 1, 9) == pytest.approx([0.2, 0.74, 0.06])


def test_a_drop_near_an_edge_splits_and_one_in_the_middle_swaps():
    rect = QRect(100, 100, 400, 200)
    assert geometry.drop_at(rect, QPoint(490, 200)) == ("right", QRect(300, 100, 200, 200))
    assert geometry.drop_at(rect, QPoint(300, 110)) == ("above", QRect(100, 100, 400, 100))
    assert geometry.drop_at(rect, QPoint(300, 200)) == ("swap", rect)
