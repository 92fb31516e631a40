from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from talkak.ui.desktop.features.graph.map import arrange
from talkak.ui.desktop.features.graph.page import GraphPage
from tests.support.graph import Work, commit, nodes, settle
from tests.support.window import open_window


def test_the_graph_view_follows_filters_and_corrects_the_graph_live(talkak):
    project = talkak.project(git=True)
    folder = project.folders[0]
    work = Work(talkak, folder).prompt("Add tax to refunds").write("billing/refund.py", "tax = total * rate\n")
    work.shell("git add -A && git commit -m 'Tax <b>refunds</b>'").file(node_type="change", title="Mine")
    work.file(node_type="issue", title="Rounding is off", provenance="confirmed", evidence={"path": "nope.py"})
    settle(talkak)
    made = next(node for node in nodes(talkak, project, "change") if node.title.startswith("Tax"))
    with open_window(talkak) as window:
        window.api.run("graph.open", project=project.id, node=made.node_id)
        (page,) = window.find(GraphPage)
        timeline, focus = page.timeline, page.focus

        def listed():
            return [row.title for row in timeline.list.rows if not row.heading]

        window.wait_for_text("made in Add tax to refunds", focus)
        window.until(lambda: "Tax <b>refunds</b>" in listed() and timeline.list.current.key == made.node_id)
        window.click("Evidence")
        window.wait_for_text("tax = total * rate", focus)
        window.click("Map")
        QTest.mouseClick(focus.map, Qt.MouseButton.LeftButton, pos=focus.map.boxes["file:billing/refund.py"].center())
        window.wait_for_text("edited for Add tax to refunds", focus)
        focus.map.setFocus()
        window.press("Right", "Return")
        window.until(lambda: focus.map.centre != "file:billing/refund.py")

        commit(talkak, folder, "Made meanwhile")
        window.until(lambda: "Made meanwhile" in listed())
        timeline.provenance.choose("hypothesis")
        window.until(lambda: listed() == ["Rounding is off"])
        window.wait_for_text("The path nope.py does not exist", focus)
        timeline.provenance.choose("")
        timeline.type.choose("issue")
        window.click("Correct")
        window.press("End")
        window.type(" by a cent")
        window.press("Return")
        window.until(lambda: listed() == ["Rounding is off by a cent"])
        window.wait_for_text("from you", focus)
        window.click("Retire")
        window.wait_for_text("Nothing matches")

        window.click("1 rejected")
        window.wait_for_text("comes from git alone")
        window.click("Close")
        window.click("Why…")
        window.type("billing/refund.py:9")
        window.press("Return")
        window.wait_for_text("no line 9")
        window.press("Backspace", "1", "Return")
        window.wait_for_text("Prompt   Add tax to refunds")
        window.click("Close")

        window.click("Add a fact")
        window.type("Refunds are slow")
        window.press("Return")
        window.until(lambda: listed() == ["Refunds are slow"])


@given(st.lists(st.integers(0, 20), max_size=25), st.booleans())
def test_no_two_things_on_the_map_overlap(parents, both_sides):
    children = {}
    for child, parent in enumerate(parents, 1):
        children.setdefault(str(parent % child), []).append(str(child))
    spots = sorted(arrange("0", children, both_sides).values())
    assert len(spots) == len(parents) + 1
    assert all(one[0] != other[0] or other[1] - one[1] >= 1 for one, other in pairwise(spots))
