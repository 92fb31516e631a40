import shlex
import time

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from talkak.proto.messages.terminal import TerminalKeys
from talkak.ui.desktop.terminal.cells import DIRECT, Shape
from talkak.ui.desktop.terminal.engine.emulator import Emulator
from tests.support.terminal_view import Shown, until
from tests.support.terminals import open_terminal, tmux

SAMPLE = "plain 한글 日本語 😀|e\u0301 a\u0308\u0301|❤️|👍🏽|🇰🇷|👨‍👩‍👧|⏺ ╭─╮▛█|\n"


def printing(text):
    return f"printf %s {shlex.quote(text)}"


def test_wide_and_combined_characters_lie_where_tmux_has_them(show, bridge):
    shown = show(f"{printing(SAMPLE)}; read; {printing(SAMPLE[:-1])}; cat")
    shown.wait_for_text("plain")
    shown.wait_until_like_tmux()
    shown.view.send(b"\r")
    until(lambda: shown.view.screen_text().count("▛█|") == 2)
    shown.wait_until_like_tmux()
    column = int(tmux(bridge, "display", "-pt", shown.pane, "#{cursor_x}"))
    assert (shown.view.cursor_at.column, len(shown.view.grid[0].glyphs)) == (column, column)


@pytest.mark.parametrize(
    ("program", "ready", "keys", "then"),
    [
        ("vim -u NONE -N -c 'syntax on' -c 'set nu' sample.py", "def line_1(", "Govim 끝\x1b", "vim 끝"),
        ("less sample.py", "def line_1(", " /line_150\r", "line_150"),
        ("htop -d 1000", "Mem", "h", "Press any key"),
    ],
)
def test_full_screen_programs_look_as_in_tmux_also_after_a_resize(show, bridge, program, ready, keys, then):
    (bridge.user / "sample.py").write_text("".join(f"def line_{n}():\treturn '한글 {'x' * n}'\n" for n in range(200)))
    # A program can miss a resize that comes while it starts, so it starts once the pane has the view's size.
    shown = show(f"read _; {program}", size=(800, 760))
    shown.wait_for_size()
    shown.view.send(b"\r")
    shown.wait_for_text(ready)
    shown.wait_until_like_tmux()
    shown.view.resize(700, 720)
    shown.wait_for_size()
    shown.wait_until_like_tmux()
    shown.view.send(keys.encode())
    shown.wait_for_text(then)
    shown.wait_until_like_tmux()


def test_styles_truecolor_and_the_cursor_shape_come_through(show):
    shown = show(printing("\x1b[1;3;9;4:3;38;2;1;2;3;48;2;200;100;50mX\x1b[0;2;7;31mY\x1b[m\x1b[6 q") + "; cat")
    shown.wait_for_text("XY")
    x, y = shown.view.grid[0].styles[:2]
    assert (x.bold, x.italic, x.strikethrough, x.underline, x.foreground) == (True, True, True, 3, DIRECT | 0x010203)
    assert (y.faint, y.inverse, y.foreground) == (True, True, 1)
    until(lambda: shown.view.cursor_at.shape is Shape.BAR)
    assert shown.view.grab().toImage().pixel(shown.view.cell_rect(0, 0).topLeft().toPoint()) == 0xFFC86432


def test_only_the_row_that_changed_is_painted_and_nothing_while_hidden(show, monkeypatch):
    shown = show("seq 10; cat")
    shown.wait_for_text("10")
    drawn, draw = [], shown.view.painter.draw
    shown.view.repaint()
    monkeypatch.setattr(shown.view.painter, "draw", lambda *args: drawn.append(args[2]) or draw(*args))
    QTest.keyClicks(shown.view, "a")
    shown.wait_for_text("10\na")
    assert set(drawn) == {shown.view.cell_rect(10, 0).y()}
    shown.view.hide()
    drawn.clear()
    shown.view.send(b"\x1b[6n hidden")
    until(lambda: "hidden" in shown.instance.screen(shown.pane))
    assert not drawn
    shown.view.show()
    shown.wait_for_text("hidden")


def test_a_drag_of_the_edge_resizes_the_program_once(show):
    shown = show("read line; trap 'stty size' WINCH; echo got $line; while :; do sleep 0.02; done")
    shown.view.send(b"1\r")
    shown.wait_for_text("got 1")
    for width in range(600, 400, -10):
        shown.view.resize(width, 300)
    shown.wait_for_size()
    columns, rows = shown.view.fitting_size()
    shown.wait_for_text(f"{rows} {columns}")
    assert shown.view.screen_text().endswith(f"got 1\n{rows} {columns}")


def test_a_window_that_stalls_as_it_attaches_types_nothing_in_the_pane(show, monkeypatch):
    feed, stalls = Emulator.feed, [5.5]  # longer than tmux waits for the answers to its queries

    def stalled(emulator, data):
        if b"\x1b[>c" in data and stalls:
            time.sleep(stalls.pop())
        feed(emulator, data)

    monkeypatch.setattr(Emulator, "feed", stalled)
    shown = show("cat")
    until(lambda: not stalls)
    shown.view.send(b"typed")
    shown.wait_for_text("typed")
    assert shown.view.screen_text() == "typed"


def test_two_views_show_one_pane(show):
    first = show("cat")
    second = show(pane=first.pane)
    first.view.send(b"one ")
    second.wait_for_text("one")
    second.view.send(b"two")
    first.wait_for_text("one two")


def test_a_program_may_write_the_clipboard_but_not_read_it(show, record, bridge):
    show("read; " + printing("\x1b]52;c;7ZWcIHNlY3JldA==\x07") + "; cat").view.send(b"\r")
    until(lambda: QApplication.clipboard().text() == "한 secret")
    shown, recorder = record("\x1b]52;c;?\x07")
    shown.view.emulator.feed(b"\x1b]52;c;?\x07")
    shown.view.send(b"end")
    until(lambda: recorder.new().endswith(b"end"))
    assert b"7ZWc" not in recorder.new()


def test_the_screen_comes_back_after_the_bridge_is_killed(instance):
    pane = open_terminal(instance.up("pty_bridge"), "cat")
    shown = Shown(instance, pane)
    shown.view.send(b"before ")
    shown.wait_for_text("before")
    instance.kill("pty_bridge")
    instance.call(TerminalKeys(pane=pane, keys=["meanwhile "]))
    shown.wait_for_text("before meanwhile")
    shown.view.send(b"after")
    shown.wait_for_text("before meanwhile after")
    assert len(tmux(instance, "list-clients").splitlines()) == 1
    shown.close()
