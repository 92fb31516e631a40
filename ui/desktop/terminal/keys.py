"""Keys as xterm sends them, which is the one form that every tmux passes on to every program."""

import sys

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

Key, Modifier = Qt.Key, Qt.KeyboardModifier
MAC = sys.platform == "darwin"
# On macOS, Qt calls Cmd Control, and Ctrl Meta.
CONTROL, COMMAND = (Modifier.ControlModifier, Modifier.MetaModifier)[:: -1 if MAC else 1]

_FIRST_NAMED_KEY = int(Key.Key_Escape)
_TYPING = (Modifier.NoModifier, Modifier.ShiftModifier)
_CURSOR_KEYS: dict[int, str] = dict(
    zip((Key.Key_Up, Key.Key_Down, Key.Key_Right, Key.Key_Left, Key.Key_Home, Key.Key_End), "ABCDHF", strict=True)
)
_FUNCTION_KEYS = dict(enumerate("PQRS", Key.Key_F1))
_NUMBERED_KEYS: dict[int, int] = {
    Key.Key_Insert: 2,
    Key.Key_Delete: 3,
    Key.Key_PageUp: 5,
    Key.Key_PageDown: 6,
    **dict(enumerate((15, 17, 18, 19, 20, 21, 23, 24, 25, 26, 28, 29, 31, 32, 33, 34), Key.Key_F5)),
}
# Ctrl+3 would be Esc. It is left out, as a slip of a shortcut must not interrupt an agent.
_CONTROL_DIGITS = dict(zip(b" 2345678/-?", ["\0", "\0", "", *"\x1c\x1d\x1e\x1f\x7f\x1f\x1f\x7f"], strict=True))
_LINE_EDITS: dict[int, str] = {Key.Key_Left: "\x01", Key.Key_Right: "\x05", Key.Key_Backspace: "\x15"}


def cursor_key(letter: str, application: bool) -> str:
    return f"\x1b{'O' if application else '['}{letter}"


def encode_key(event: QKeyEvent, *, application: bool = False, option_as_alt: bool = False) -> bytes:
    key, modifiers, text = event.key(), event.modifiers(), event.text()
    if key < _FIRST_NAMED_KEY and modifiers in _TYPING:
        return text.encode(errors="replace")
    shift, alt, control = (bool(modifiers & held) for held in (Modifier.ShiftModifier, Modifier.AltModifier, CONTROL))
    if modifiers & COMMAND:
        return _LINE_EDITS.get(key, "").encode() if MAC else b""
    number = 1 + shift + 2 * alt + 4 * control
    if letter := _CURSOR_KEYS.get(key) or _FUNCTION_KEYS.get(key):
        plain = cursor_key(letter, application or key in _FUNCTION_KEYS)
        return (f"\x1b[1;{number}{letter}" if number > 1 else plain).encode()
    if code := _NUMBERED_KEYS.get(key):
        return (f"\x1b[{code};{number}~" if number > 1 else f"\x1b[{code}~").encode()
    if key == Key.Key_Backtab or (key == Key.Key_Tab and shift):
        return b"\x1b[Z"
    if MAC and alt and not control and key < _FIRST_NAMED_KEY:
        alt = option_as_alt
        text = (chr(key) if shift else chr(key).lower()) if alt else text
    typed = _typed(key, text, shift, control)
    return (("\x1b" if alt and typed else "") + typed).encode(errors="replace")


def _typed(key: int, text: str, shift: bool, control: bool) -> str:
    if key in (Key.Key_Return, Key.Key_Enter):
        return "\n" if shift else "\r"  # agents take a line feed for "new line, do not submit"
    if key == Key.Key_Backspace:
        return "\x17" if control else "\x7f"  # Ctrl+W deletes a word in shells and agents alike
    if key in (Key.Key_Tab, Key.Key_Escape):
        return "\t" if key == Key.Key_Tab else "\x1b"
    if control and "@" <= chr(min(key, 127)) <= "_":
        return chr(key & 0x1F)
    return _CONTROL_DIGITS.get(key, text.replace("\x1b", "")) if control else text
