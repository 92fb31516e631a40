import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkak.actors.runtime.document import Document
from talkak.actors.workspace import edits, layout
from talkak.actors.workspace.store import document_in
from talkak.proto.errors import Invalid
from talkak.proto.messages.workspace import RECOVERED, Pane, PaneMove, Project, Room, Split, Workspace, panes_in

names = st.sampled_from("abcdefgh")
sides = st.sampled_from(["left", "right", "above", "below", "tab"])
any_layout = st.recursive(
    names,
    lambda inner: st.builds(
        Split,
        direction=st.sampled_from(["row", "column", "tabs"]),
        children=st.lists(inner, max_size=4),
        weights=st.lists(st.floats(), max_size=4),
    ),
)


def assert_tidy(tree):
    if isinstance(tree, Split):
        assert len(tree.children) == len(tree.weights) >= 2
        assert math.isclose(sum(tree.weights), 1, abs_tol=0.01) and min(tree.weights) > 0
        for child in tree.children:
            assert not isinstance(child, Split) or child.direction not in (tree.direction, "tabs")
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


def shape(tree):
    joint = {"row": "|", "column": "/", "tabs": " "}
    return tree if isinstance(tree, str) else f"({joint[tree.direction].join(map(shape, tree.children))})"


def opened(tasks, room=None):
    """Each letter is a pane. A capital is in the task of that letter, and any other in the main checkout."""
    workspace = Workspace(projects=[Project(id="p", name="p", folders=[])])
    for name in tasks.split():
        pane = Pane(id=name, project="p", cwd="/", worktree=name[0] if name.isupper() else None)
        workspace = edits.add_pane(workspace, pane, room=room)
    return workspace


@pytest.mark.parametrize(
    ("columns", "rows", "expected"),
    [
        (163, 46, "(a b A1 A2 B1)"),
        (164, 46, "((a|b) (A1|A2) B1)"),
        (120, 60, "((a/b) (A1/A2) B1)"),
        (79, 90, "(a b A1 A2 B1)"),
    ],
)
def test_a_new_pane_splits_only_its_own_task_and_only_where_80_columns_remain(columns, rows, expected):
    assert shape(opened("a A1 B1 b A2", Room(columns=columns, rows=rows)).projects[0].layout) == expected


def test_any_panes_can_be_put_side_by_side_and_apart_again():
    together = edits.move_pane(opened("a A1 B1"), PaneMove(pane="B1", beside="A1"))
    assert shape(together.projects[0].layout) == "(a (A1|B1))"
    assert shape(edits.move_pane(together, PaneMove(pane="B1", side="tab")).projects[0].layout) == "(a A1 B1)"


def test_one_grid_of_format_1_becomes_a_tab_for_each_task_once(tmp_path):
    workspace = opened("a A1 b A2 B1")
    columns = [
        Split(direction="column", children=pair, weights=[0.5, 0.5])
        for pair in (
            [
                "a",
                "A1",
            ],
            ["b", "A2"],
        )
    ]
    workspace = edits.with_project(
        workspace,
        workspace.projects[0],
        layout=Split(direction="row", children=[*columns, "B1"], weights=[0.6, 0.2, 0.2]),
    )
    Document(tmp_path / "workspace.json", Workspace, 1).save(workspace)
    tree = document_in(tmp_path).load().projects[0].layout
    assert (shape(tree), tree.children[0].weights) == ("((a|b) (A1|A2) B1)", pytest.approx([0.75, 0.25]))
    document_in(tmp_path).save(workspace)
    assert document_in(tmp_path).load() == workspace


def test_splitting_and_closing_again_gives_the_room_back():
    tree = layout.resize(layout.insert("a", "b", "a", "right"), [], [3, 1])
    assert layout.remove(layout.insert(tree, "c", "a", "below"), "c") == tree
    assert tree.weights == [0.75, 0.25]


def test_nesting_has_a_limit():
    tree = "0"
    with pytest.raises(Invalid, match="nest at most"):
        for n in range(100):
            tree = layout.insert(tree, str(n + 1), str(n), "right" if n % 2 else "below")
