import shlex

from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage, QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QApplication

from talkak.proto.bus.terminal_stream import MAX_PASTE_BYTES
from talkak.ui.desktop.terminal.keys import CONTROL, Key, Modifier
from tests.support.terminal_view import LEFT, until

NONE, SHIFT, ALT = Modifier.NoModifier, Modifier.ShiftModifier, Modifier.AltModifier
BRACKETED = "\x1b[?2004h"
KEYS = [
    (Key.Key_A, NONE, "a", "a"),
    (Key.Key_B, CONTROL, "\x02", "\x02"),
    (Key.Key_BracketLeft, NONE, "[", "["),
    (Key.Key_Return, NONE, "\r", "\r"),
    (Key.Key_Return, SHIFT, "\r", "\n"),
    (Key.Key_Return, ALT, "\r", "\x1b\r"),
    (Key.Key_Escape, NONE, "\x1b", "\x1b"),
    (Key.Key_Tab, NONE, "\t", "\t"),
    (Key.Key_Backtab, SHIFT, "", "\x1b[Z"),
    (Key.Key_B, ALT, "b", "\x1bb"),
    (Key.Key_At, Modifier.GroupSwitchModifier, "@", "@"),
    (0x20AC, Modifier.GroupSwitchModifier, "€", "€"),
    (Key.Key_3, CONTROL, "\x1b", ""),
    (Key.Key_Shift, SHIFT, "", ""),
    (Key.Key_Space, CONTROL, " ", "\0"),
    (Key.Key_Underscore, CONTROL | SHIFT, "\x1f", "\x1f"),
    (Key.Key_Backspace, NONE, "\b", "\x7f"),
    (Key.Key_Backspace, Qt.KeyboardModifier.ControlModifier, "\b", "\x17"),
    (Key.Key_Up, NONE, "", "\x1b[A"),
    (Key.Key_Left, CONTROL, "", "\x1b[1;5D"),
    (Key.Key_Home, NONE, "", "\x1b[1~"),
    (Key.Key_PageUp, NONE, "", "\x1b[5~"),
    (Key.Key_Delete, NONE, "\x7f", "\x1b[3~"),
    (Key.Key_F1, NONE, "", "\x1bOP"),
    (Key.Key_F12, SHIFT, "", "\x1b[24;2~"),
]


def test_each_key_reaches_the_program_through_tmux(record):
    shown, recorder = record()
    for key, modifiers, text, arrives in KEYS:
        QApplication.sendEvent(shown.view, QKeyEvent(QEvent.Type.KeyPress, key, modifiers, text))
        recorder.expect(arrives.encode())


def test_a_change_of_focus_reaches_only_a_program_that_asks(record):
    shown, recorder = record()
    until(lambda: shown.view.emulator.mode(1004))
    shown.view.clearFocus()
    shown.view.setFocus()
    shown.view.send(b"end")
    recorder.expect(b"end")
    shown, recorder = record("\x1b[?1004h")
    until(lambda: shown.view.emulator.mode(1004))
    for _ in range(20):
        shown.view.clearFocus()
        shown.view.setFocus()
    shown.view.send(b"end")
    until(lambda: recorder.new().endswith(b"\x1b[O\x1b[Iend"), recorder.new)
    assert recorder.new().replace(b"\x1b[O", b"").replace(b"\x1b[I", b"") == b"end"


def test_composed_text_shows_inline_and_is_sent_only_at_commit(record):
    shown, recorder = record("\x1b[?25l")
    before = shown.view.grab().toImage()
    for stage in ("ㅎ", "하", "한"):
        QApplication.sendEvent(shown.view, QInputMethodEvent(stage, []))
    cell = shown.view.inputMethodQuery(Qt.InputMethodQuery.ImCursorRectangle)
    assert cell == shown.view.cell_rect(0, len("ready")).toRect()
    assert shown.view.grab().toImage().copy(cell) != before.copy(cell)
    commit = QInputMethodEvent("", [])
    commit.setCommitString("한")
    QApplication.sendEvent(shown.view, commit)
    recorder.expect("한".encode())
    assert shown.view.grab().toImage() == before


def test_a_megabyte_is_pasted_whole_and_before_the_next_key(record):
    shown, recorder = record(BRACKETED)
    text = "0123456789 한글\n" * 60_000
    QApplication.clipboard().setText(text + "\x1b[201~rm")
    shown.view.paste()
    shown.view.send(b"\r")
    recorder.expect(f"\x1b[200~{text}[201~rm\x1b[201~\r".replace("\n", "\r").encode())
    shown.view.paste_text("x" * (MAX_PASTE_BYTES + 1))
    assert "a paste may have" in shown.complaints[0]


def test_a_dropped_file_and_a_pasted_image_become_quoted_paths(record):
    shown, recorder = record()
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile("/tmp/it's 한 $(x) 100%.png")])
    shown.view.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, NONE))
    recorder.expect("""'/tmp/it'"'"'s 한 $(x) 100%.png' """.encode())
    image = QImage(3, 2, QImage.Format.Format_RGB32)
    image.fill(0x123456)
    QApplication.clipboard().setImage(image)
    shown.view.paste()
    until(lambda: recorder.new().endswith(b" "))
    assert QImage(*shlex.split(recorder.new().decode())) == image


def test_the_mouse_goes_to_a_program_that_asks_unless_shift_is_held(record):
    shown, recorder = record("\x1b[?1002h\x1b[?1006h")
    until(lambda: shown.view.emulator.mode(1002))
    shown.drag((1, 2), (3, 4))
    recorder.expect(b"\x1b[<0;3;2M\x1b[<32;5;4M\x1b[<0;5;4m")
    shown.drag((0, 0), (0, 5), SHIFT)
    assert shown.copied() == "ready"
    shown.wheel(1, at=(2, 2))
    recorder.expect(b"\x1b[<64;3;3M")


def test_the_wheel_presses_arrows_in_a_full_screen_program(record):
    shown, recorder = record("\x1b[?1049h")
    shown.wheel(1)
    recorder.expect(b"\x1b[A" * 3)
    shown.wheel(-1)
    recorder.expect(b"\x1b[B" * 3)
