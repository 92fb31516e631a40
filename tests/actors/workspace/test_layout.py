import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkak.actors.workspace import edits, layout
from talkak.proto.errors import Invalid
from talkak.proto.messages.workspace import RECOVERED, Pane, PaneMove, Project, Split, Workspace, panes_in

names = st.sampled_from("abcdefgh")
sides = st.sampled_from(["left", "right", "above", "below"])
any_layout = st.recursive(
    names,
    lambda inner: st.builds(
        Split,
        direction=st.sampled_from(["row", "column"]),
        children=st.lists(inner, max_size=4),
        weights=st.lists(st.floats(), max_size=4),
    ),
)


def assert_tidy(tree):
    if isinstance(tree, Split):
        assert len(tree.children) == len(tree.weights) >= 2
        assert math.isclose(sum(tree.weights), 1, abs_tol=0.01) and min(tree.weights) > 0
        for child in tree.children:
            assert not isinstance(child, Split) or child.direction != tree.direction
            assert_tidy(child)


def assert_sound(workspace):
    placed = [(pane, project.id) for project in workspace.projects for pane in panes_in(project.layout)]
    assert sorted(placed) == sorted((pane.id, pane.project) for pane in workspace.panes)
    assert len(placed) == len(dict(placed))
    for project in workspace.projects:
        assert_tidy(project.layout)
        assert project.zoomed is None or project.zoomed in panes_in(project.layout)


@given(st.lists(st.tuples(st.sampled_from(["add", "close", "move", "swap"]), names, names, sides), max_size=40))
def test_any_run_of_edits_keeps_each_pane_in_one_place(steps):
    workspace = Workspace(projects=[Project(id=name, name=name, folders=[]) for name in ("one", "two")])
    expected = set()
    for action, pane, other, side in steps:
        if action == "add" and pane not in expected:
            workspace = edits.add_pane(workspace, Pane(id=pane, project="one" if other < "e" else "two", cwd="/"))
            expected.add(pane)
        elif action == "close" and pane in expected:
            workspace = edits.remove_pane(workspace, workspace.pane(pane))
            expected.remove(pane)
        elif pane != other and {pane, other} <= expected:
            swap = action == "swap" and workspace.pane(pane).project == workspace.pane(other).project
            workspace = edits.move_pane(workspace, PaneMove(pane=pane, beside=other, side="swap" if swap else side))
        assert_sound(workspace)
        assert {pane.id for pane in workspace.panes} == expected
    assert edits.repair(workspace).projects == workspace.projects


@given(st.lists(any_layout, min_size=2, max_size=2), st.lists(st.tuples(names, st.sampled_from("012"))), names)
def test_repair_loses_no_pane_whatever_the_layouts_hold(layouts, panes, zoomed):
    damaged = Workspace(
        projects=[
            Project(id=str(n), name=str(n), folders=[], layout=tree, zoomed=zoomed) for n, tree in enumerate(layouts)
        ],
        panes=[Pane(id=pane, project=project, cwd="/") for pane, project in panes],
    )
    repaired = edits.repair(damaged)
    assert_sound(repaired)
    assert {p.id: p.project for p in repaired.panes} == {p: RECOVERED if owner == "2" else owner for p, owner in panes}


def test_new_panes_fill_a_grid():
    tree = None
    for pane in "abcd":
        tree = layout.insert(tree, pane)
    assert tree.direction == "row"
    assert [(column.direction, column.weights) for column in tree.children] == [("column", [0.5, 0.5])] * 2


def test_splitting_and_closing_again_gives_the_room_back():
    tree = layout.resize(layout.insert("a", "b", "a", "right"), [], [3, 1])
    assert layout.remove(layout.insert(tree, "c", "a", "below"), "c") == tree
    assert tree.weights == [0.75, 0.25]


def test_nesting_has_a_limit():
    tree = "0"
    with pytest.raises(Invalid, match="nest at most"):
        for n in range(100):
            tree = layout.insert(tree, str(n + 1), str(n), "right" if n % 2 else "below")
