"""One emulated terminal: bytes in; rows, modes and replies out."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from talkak.ui.desktop.terminal.cells import CellRow, Cursor
from talkak.ui.desktop.terminal.engine.binding import check, ffi, lib, scroll_viewport, sized, string
from talkak.ui.desktop.terminal.engine.handles import new_handle
from talkak.ui.desktop.terminal.engine.rows import RowReader

APPLICATION_CURSOR, FOCUS_REPORTS, SYNCHRONIZED, SCHEME_REPORTS = 1, 1004, 2026, 2031
MOUSE_CLICKS, MOUSE_DRAGS, MOUSE_MOVES = 1000, 1002, 1003
_CLUSTERS = 2027
_JOINER, _FLAG_LETTER_START = "\u200d".encode(), b"\xf0\x9f\x87"
_FLAG_LETTER = _FLAG_LETTER_START + rb"[\xa6-\xbf]"
_SEQUENCES = re.compile(_JOINER + rb"[\xc2-\xf4][\x80-\xbf]+|" + _FLAG_LETTER * 2)
_AFTER_CLUSTER_MODE = re.compile(rb"(?<=\x1b\[\?2027[hl])")
_HALF_FLAG = re.compile(_FLAG_LETTER + b"\b")


class Emulator:
    def __init__(self, columns: int, rows: int, *, history: bool = False) -> None:
        self.columns, self.rows = columns, rows
        self.terminal = new_handle("GhosttyTerminal", "terminal", columns, rows)
        self._reader = RowReader()
        self._mode = ffi.new("GhosttyTerminalModeConfig*")
        self._callbacks: list[object] = []
        self._set("SCROLLBACK_MAX_BYTES", ffi.NULL if history else ffi.new("size_t*", 0))
        self._set("KITTY_IMAGE_STORAGE_LIMIT", ffi.new("uint64_t*", 0))

    def listen(
        self, reply: Callable[[bytes], object], copy: Callable[[str], object], bell: Callable[[], object]
    ) -> None:
        """No callback reads the clipboard, so no program can."""

        def write_clipboard(write: Any) -> None:
            if write.contents_len:
                copy(string(write.contents[0].data).decode(errors="replace"))
            write.reply(write, sized("GhosttyClipboardWriteReply"))

        self._on("WRITE_PTY", "WritePty", lambda data, size: reply(bytes(ffi.buffer(data, size))))
        self._on("CLIPBOARD_WRITE", "ClipboardWrite", write_clipboard)
        self._on("BELL", "Bell", bell)

    def set_colours(self, foreground: int, background: int) -> None:
        """Programs ask for these to suit their theme, and tmux 3.6 holds back Esc until it has an answer."""
        for name, rgb in (("COLOR_FOREGROUND", foreground), ("COLOR_BACKGROUND", background)):
            self._set(name, ffi.new("GhosttyColorRgb*", list(rgb.to_bytes(3, "big"))))

    def feed(self, data: bytes) -> None:
        if data.isascii() or not (_JOINER in data or _FLAG_LETTER_START in data):
            return self._write(data)
        # The sequence that says how this tmux measures can arrive in one read with the text that it applies to.
        for part in _AFTER_CLUSTER_MODE.split(data):
            self._write(self._measured_as_tmux_does(part))
        return None

    def _write(self, data: bytes) -> None:
        lib.ghostty_terminal_vt_write(self.terminal, data, len(data))

    def resize(self, columns: int, rows: int) -> None:
        self.columns, self.rows = columns, rows
        check(lib.ghostty_terminal_resize(self.terminal, columns, rows, 8, 16))

    def mode(self, number: int) -> bool:
        self._mode.mode = number
        lib.ghostty_terminal_get(self.terminal, lib.GHOSTTY_TERMINAL_DATA_MODE, self._mode)
        return bool(self._mode.value)

    def changes(self, *, everything: bool = False) -> Iterator[tuple[int, CellRow]]:
        """The rows in view that were touched since the last call."""
        return self._reader.changes(self.terminal, everything)

    def cursor(self) -> Cursor | None:
        return self._reader.cursor()

    @property
    def history_rows(self) -> int:
        count = ffi.new("size_t*")
        check(lib.ghostty_terminal_get(self.terminal, lib.GHOSTTY_TERMINAL_DATA_SCROLLBACK_ROWS, count))
        return int(count[0])

    def scroll_to(self, top: int) -> None:
        """Put this row, which is 0 or one of the history, at the top of the view."""
        scroll_viewport(self.terminal, [lib.GHOSTTY_SCROLL_VIEWPORT_ROW, self.history_rows + top, 0])

    def _measured_as_tmux_does(self, data: bytes) -> bytes:
        """WORKAROUND: tmux moves the cursor by its own idea of a width, and what follows would land elsewhere."""
        if self.mode(_CLUSTERS):  # this tmux draws half a flag, steps back one cell, and draws the whole
            return _HALF_FLAG.sub(b"", data)
        return _SEQUENCES.sub(b"\x1b[?2027h\\g<0>\x1b[?2027l", data)  # 3.3 clusters these alone

    def _set(self, option: str, value: object) -> None:
        check(lib.ghostty_terminal_set(self.terminal, getattr(lib, f"GHOSTTY_TERMINAL_OPT_{option}"), value))

    def _on(self, option: str, kind: str, callback: Callable[..., object]) -> None:
        def call(_terminal: object, _user_data: object, *arguments: object) -> None:
            callback(*arguments)

        self._callbacks.append(ffi.callback(f"GhosttyTerminal{kind}Fn", call))
        self._set(option, self._callbacks[-1])
