from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QScrollBar

from talkak.proto.messages.terminal import TerminalKeys
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.labels import Label
from tests.support.terminal_view import LEFT, NO_MODIFIER, until
from tests.support.terminals import open_terminal, tmux

LONG = "".join(f"{n:03}한 " for n in range(40)).strip()


def with_history(bridge, show, line):
    """The output is there before any view is."""
    pane = open_terminal(bridge, "bash", "-c", f"{line}; echo end; cat")
    bridge.wait_for_text(pane, "end")
    shown = show(pane=pane)
    shown.wait_for_text("end")
    return shown


def top_line(shown):
    return shown.view.screen_text().split("\n")[0]


def test_the_wheel_and_the_scrollbar_reach_old_history_which_stands_still(bridge, show):
    shown = with_history(bridge, show, r"printf '\e[31mred\e[m\n'; seq 5000")
    first = int(top_line(shown))
    shown.wheel(2)
    until(lambda: top_line(shown) == str(first - 6), shown.view.screen_text)
    bridge.call(TerminalKeys(pane=shown.pane, keys=["news", "Enter"]))
    until(lambda: shown.view.findChild(Button).text() == "New output")
    assert top_line(shown) == str(first - 6)
    bar = shown.view.findChild(QScrollBar)
    bar.setValue(bar.minimum())
    assert (top_line(shown), shown.view.grid[0].styles[0].foreground) == ("red", 1)
    assert tmux(bridge, "display", "-pt", shown.pane, "#{pane_in_mode}") == "0\n"
    QTest.keyClicks(shown.view, "x")
    shown.wait_for_text("news\nx")
    assert not bar.isVisible()


def test_copied_text_has_no_padding_or_wrap_breaks(show):
    shown = show(f"read; clear; echo 'see src/a.py:3 now    '; echo '  {LONG}'; echo end; cat")
    shown.view.send(b"\r")
    shown.drag((0, 4), shown.locate("end"))
    assert shown.copied() == f"src/a.py:3 now\n  {LONG}"
    shown.click(0, 6, times=2)
    assert shown.copied() == "src/a.py:3"
    shown.click(2, 9, times=3)
    assert shown.copied() == f"  {LONG}"
    shown.view.select_all()
    assert shown.copied() == f"see src/a.py:3 now\n  {LONG}\nend"


def test_output_goes_on_after_a_selection_whose_text_can_still_be_copied(bridge, show):
    shown = with_history(bridge, show, "seq 100")
    shown.click(*shown.locate("99"), times=2)
    assert shown.copied() == "99"
    assert until(lambda: not shown.view.scrollback.in_use and shown.view.marks())
    bridge.call(TerminalKeys(pane=shown.pane, keys=["more", "Enter"]))
    shown.wait_for_text("more\nmore")
    assert (shown.view.marks(), shown.copied()) == ([], "99")


def test_a_drag_above_the_pane_selects_into_the_history(bridge, show):
    shown = with_history(bridge, show, "seq 200")
    QTest.mousePress(shown.view, LEFT, NO_MODIFIER, shown.point(*shown.locate("end")))
    QTest.mouseMove(shown.view, QPoint(1, -900))
    until(lambda: top_line(shown) == "1")
    QTest.mouseRelease(shown.view, LEFT, NO_MODIFIER, QPoint(1, -900))
    assert shown.copied().split() == [str(n) for n in range(1, 201)]


def test_find_walks_up_the_history_and_esc_stays_out_of_the_pane(bridge, show):
    shown = with_history(bridge, show, "echo 한글 NEEDLE one; seq 3000; echo needle two; seq 100")
    shown.view.find_text()
    field, count = shown.frame.focusWidget(), shown.view.findChild(Label)
    QTest.keyClicks(field, "needle")
    shown.wait_for_text("needle two")
    QTest.keyClick(field, Qt.Key.Key_Return)
    assert (top_line(shown), count.text()) == ("한글 NEEDLE one", "2 of 2")
    assert [span.columns(shown.view.top, 80) for span, _ in shown.view.marks()] == [range(5, 11)]
    QTest.keyClicks(field, "(")
    assert count.text() == "No matches"
    QTest.keyClick(field, Qt.Key.Key_Escape)
    QTest.keyClicks(shown.frame.focusWidget(), "x")
    shown.wait_for_text("end\nx")
