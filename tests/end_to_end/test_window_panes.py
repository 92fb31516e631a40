"""The window over real panes: what the keyboard and the mouse do to them."""

import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from talkak.proto.messages.record import ForgottenList
from talkak.proto.messages.tasks import TaskNew
from talkak.proto.messages.terminal import TerminalList
from talkak.proto.messages.workspace import WorkspaceGet, panes_in
from talkak.ui.desktop.frame.room import RoomReport
from talkak.ui.desktop.kit.controls import LineEdit
from talkak.ui.desktop.kit.dialogs import Sheet
from talkak.ui.desktop.kit.dragging import parcel
from talkak.ui.desktop.kit.page import View
from tests.support.window import open_window

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def window(talkak):
    with open_window(talkak) as driver:
        yield driver


def shape(layout):
    """`a|b` side by side, `a/b` stacked."""
    if isinstance(layout, str):
        return layout
    return "(" + ("|" if layout.direction == "row" else "/").join(map(shape, layout.children)) + ")"


def test_a_pane_of_another_project_is_gone_to_when_it_arrives(talkak, window):
    here, there = talkak.project(), talkak.project()
    window.until(lambda: len(window.api.model.workspace.projects) == 2)
    window.api.navigator.show_project(here.id)
    pane = talkak.pane(there, "cat")  # the window does not run meanwhile, so it has not heard of the pane
    window.api.navigator.show_pane(pane)
    window.until(lambda: pane in window.api.model.panes)
    assert (window.api.place.project.id, window.api.place.pane.id) == (there.id, pane)


def open_pane(window, key):
    before = window.api.place.pane
    window.press(key)
    window.until(lambda: window.api.place.pane and window.api.place.pane.id != (before and before.id))
    window.wait_for_screen(window.api.place.pane.id, "$")
    return window.api.place.pane.id


def test_panes_are_split_resized_moved_and_zoomed_by_key_and_nothing_restarts(talkak, window):
    window.wait_for_text("Add your first project")
    talkak.project()
    window.wait_for_text("No panes yet")
    api, frames = window.api, window.window.project_view.area.frames
    a, b, c = (open_pane(window, key) for key in ("Mod+T", "Mod+D", "Mod+E"))
    assert shape(api.place.project.layout) == f"({a}|({b}/{c}))"
    views, pids = dict(api.terminal_views), {t.pane: t.pid for t in talkak.call(TerminalList()).terminals}

    window.press("Mod+Up")
    window.type("echo in-$((1+1))\r")
    window.wait_for_screen(b, "in-2")

    width = frames[b].width()
    window.press("Mod+]")
    window.until(lambda: frames[b].width() > width)

    window.press("Mod+Alt+Left")
    window.until(lambda: shape(api.place.project.layout) == f"({b}|({a}/{c}))")
    window.press("Mod+Return")
    window.until(lambda: [pane for pane, frame in frames.items() if frame.isVisible()] == [b])
    window.press("Ctrl+Tab")
    window.until(lambda: api.place.pane.id == a and frames[c].isVisible() and api.terminal_views[a].hasFocus())

    assert api.terminal_views == views
    assert {t.pane: t.pid for t in talkak.call(TerminalList()).terminals} == pids
    assert "in-2" in views[b].screen_text()


def test_a_second_window_shows_the_same_layout_and_screens(talkak, window):
    project = talkak.project()
    panes = [talkak.pane(project, "sh", "-c", f"echo screen {number}; exec cat", side="right") for number in range(2)]
    window.wait_for_screen(panes[0], "screen 0")
    with open_window(talkak) as other:
        other.wait_for_screen(panes[1], "screen 1")
        other.type("from the other\r")
        window.wait_for_screen(panes[0], "from the other")
        open_pane(other, "Mod+E")
        window.until(lambda: window.api.place.project == other.api.place.project)
    talkak.run("pane", "send", panes[1], "still here")
    window.wait_for_screen(panes[1], "still here")


def test_a_divider_is_dragged_and_a_double_click_evens_it(talkak, window):
    project = talkak.project()
    talkak.pane(project), talkak.pane(project, side="right")
    divider = window.until(lambda: window.window.project_view.area.dividers)[0]
    QTest.mousePress(divider, LEFT, pos=QPoint(3, 100))
    QTest.mouseMove(divider, QPoint(-200, 100))
    QTest.mouseRelease(divider, LEFT)
    window.until(lambda: 0.25 < talkak.call(WorkspaceGet()).projects[0].layout.weights[0] < 0.35)
    QTest.mouseDClick(divider, LEFT)
    window.until(lambda: window.api.place.project.layout.weights == [0.5, 0.5])


def test_no_shortcut_reaches_the_program_even_with_nothing_to_do(talkak, window, tmp_path):
    typed = tmp_path / "typed"
    pane = talkak.pane(talkak.project(), "sh", "-c", f"stty raw; echo ready; exec cat > {typed}")
    window.wait_for_screen(pane, "ready")
    window.press("Mod+3", "Mod+Left", "Mod+Alt+Up", "Mod+]", "Mod+J", "Ctrl+Tab", "Mod+P", "Escape", "Mod+B", "Mod+B")
    window.press("Mod+Alt+R", "Mod+T", "Escape", "Mod+/", "Escape", "Mod+,", "Escape")
    QGuiApplication.clipboard().setText("meant for the palette")
    window.press("Mod+P", "Mod+V")
    assert window.window.focusWidget().text() == "meant for the palette"
    window.press("Escape", "Mod+,", "Mod+V", "Escape")
    window.press("Escape", "Tab", "Ctrl+W", "Alt+F", "Z")
    window.until(lambda: typed.exists() and typed.read_bytes().lower().endswith(b"z"))
    assert typed.read_bytes().lower() == b"\x1b\t\x17\x1bfz"
    assert list(window.api.model.panes) == [pane]


def test_a_pane_that_a_script_opens_does_not_take_the_keyboard(talkak, window):
    project = talkak.project()
    first = talkak.pane(project)
    window.wait_for_screen(first, "$")
    window.wait_for_screen(talkak.pane(project, beside=first, side="left"), "$")
    assert window.api.terminal_views[first].hasFocus()


def test_closing_asks_only_if_a_program_would_be_ended(talkak, window):
    project = talkak.project()
    busy, idle = talkak.pane(project), talkak.pane(project, side="right")
    window.wait_for_screen(idle, "$")
    window.api.navigator.show_pane(busy)
    window.wait_for_screen(busy, "$")
    window.type("sleep 600 &\r")
    window.wait_for_screen(busy, "[1]")
    window.press("Mod+W")
    window.wait_for_text("is still running in it")
    window.press("Escape")

    window.api.navigator.show_pane(idle)
    window.press("Mod+W")
    window.until(lambda: list(window.api.model.panes) == [busy])
    assert not Sheet.over(window.window)

    window.press("Mod+W")
    window.click("Close pane", window.until(lambda: Sheet.over(window.window)))
    window.wait_for_text("No panes yet")


def test_an_ended_program_leaves_its_code_and_the_pane_reopens(talkak, window):
    pane = talkak.pane(talkak.project(), "sh", "-c", "exit 3")
    window.wait_for_text("Exited with code 3")
    window.click("Open a shell")
    window.wait_for_screen(pane, "$")
    window.until(lambda: "Exited" not in window.text())


def test_projects_are_added_renamed_ordered_and_removed(talkak, window):
    api, first = window.api, talkak.project("first")
    window.press("Mod+Alt+N")
    picker = window.until(lambda: window.find(QFileDialog))[0]
    picker.setDirectory(str(talkak.folder("결제 <b>100%")))
    picker.accept()
    window.until(lambda: api.place.pane and api.place.project.name == "결제 <b>100%")
    window.window.activateWindow()
    window.until(window.window.isActiveWindow)

    window.run("rename project")
    window.type("first\r")
    window.wait_for_text("Another project is named")
    window.press("Ctrl+A")
    window.type("second\r")
    window.until(lambda: api.place.project.name == "second" and not Sheet.over(window.window))

    window.press("Mod+Alt+PgUp")
    window.until(lambda: [project.name for project in api.model.workspace.projects] == ["second", "first"])

    window.press("Mod+Alt+R")
    window.type("api\r")
    window.wait_for_text("api: Shell", window.window.sidebar)
    pane = api.place.pane.id
    window.run("move pane to project")
    window.press("Return")
    window.until(lambda: api.place.project.id == first.id and panes_in(api.place.project.layout) == [pane])

    window.run("remove project")
    window.wait_for_text("This closes 1 pane")
    window.click("Erase them for good")
    window.press("Return")
    window.until(lambda: [project.name for project in api.model.workspace.projects] == ["second"])
    window.until(lambda: first.id in [erasure.project for erasure in talkak.call(ForgottenList()).erasures])


def test_settings_are_saved_and_a_saved_file_takes_effect(talkak, window):
    talkak.project()
    talkak.home.config_file.write_text('# mine\n[window.keys]\n"pane.new" = "F7"\n')
    window.until(lambda: window.api.commands.keys("pane.new") == "F7")
    open_pane(window, "F7")

    window.press("Mod+,")
    window.click("Light")
    window.press("Escape")
    window.until(lambda: window.window.grab().toImage().pixelColor(1, 1).lightness() > 200)
    assert "# mine" in talkak.home.config_file.read_text()

    talkak.home.config_file.write_text("[window]\nfont_size = 900\n")
    window.wait_for_text("line 2: window.font_size")
    talkak.home.config_file.write_text('[window.keys]\n"pane.nwe" = "F7"\n')
    window.wait_for_text("there is no command 'pane.nwe'")


def test_no_two_commands_share_a_default_key(window):
    assert window.api.commands.bind({}) == []


def test_the_keyboard_stays_in_a_panel_whose_content_goes_and_comes_back(talkak, window):
    project = talkak.project()
    first, second = talkak.pane(project), talkak.pane(project, side="right")
    window.wait_for_screen(second, "$")
    view, field = View("Notes"), LineEdit()
    view.set_content(field)
    view.setFocusProxy(field)
    window.api.add_panel("notes", "Notes", lambda: view, "note")
    window.api.run("notes.open")
    view.show_empty("note", "Nothing")
    assert window.api.navigator.panels.isAncestorOf(window.window.focusWidget())
    view.show_content()
    assert field.hasFocus()
    field.hide()
    assert window.api.navigator.panels.hasFocus()
    window.press("Escape")
    assert window.api.terminal_views[first].hasFocus()


def test_the_sidebar_works_by_keyboard_and_takes_drops(talkak, window):
    api, outline = window.api, window.window.sidebar.outline
    one, two = talkak.project("one"), talkak.project("two")
    first, second = talkak.pane(one), talkak.pane(two)
    window.until(lambda: len(api.model.panes) == 2)
    window.press("Mod+Alt+B", "Up", "Left", "Down", "Down")
    assert first not in [line.name for line in outline.lines]
    window.press("Return")
    assert api.terminal_views[second].hasFocus()

    def drop(kind, name, onto):
        point, data = outline.rect_of(onto).center().toPointF(), parcel(kind, name)
        outline.dropEvent(QDropEvent(point, Qt.DropAction.MoveAction, data, LEFT, Qt.KeyboardModifier.NoModifier))

    drop("project", two.id, one.id)
    window.until(lambda: [project.name for project in api.model.workspace.projects] == ["two", "one"])
    drop("pane", first, two.id)
    window.until(lambda: api.model.panes[first].project == two.id)


def test_each_task_fills_the_screen_and_a_pane_splits_only_in_a_window_that_has_room(talkak, window):
    api, project = window.api, talkak.project(git=True)
    shell = talkak.pane(project)
    task = talkak.call(TaskNew(project=project.id, name="cart", command=["cat"]))
    window.wait_for_text("cart: Shell", window.window.sidebar)
    assert api.navigator.panes_in_sight() == [shell]

    window.press("Ctrl+PgDown")
    assert api.navigator.panes_in_sight() == [task.id]
    tab = open_pane(window, "Mod+T")
    assert (api.navigator.panes_in_sight(), api.model.panes[tab].worktree) == ([tab], "cart")
    assert "cart:2" in talkak.run("pane", "list").stdout and talkak.json("pane", "explain", "cart:2")["pane"] == tab
    window.click("cat")
    assert api.navigator.panes_in_sight() == [task.id]

    window.window.resize(2560, 1440)
    window.until(lambda: not window.window.findChild(RoomReport).findChild(QTimer).isActive())
    window.press("Ctrl+PgUp")
    beside = open_pane(window, "Mod+T")
    assert api.navigator.panes_in_sight() == [shell, beside]
    window.press("Mod+Alt+D")
    window.type("cart\r")
    window.until(lambda: api.navigator.panes_in_sight() == [shell, beside, task.id])
    window.window.resize(1280, 800)
    window.until(lambda: not window.window.findChild(RoomReport).findChild(QTimer).isActive())
