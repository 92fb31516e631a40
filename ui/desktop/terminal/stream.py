"""A view's end of the byte socket. It never blocks, and connects again by itself."""

import contextlib
import re
import socket
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QSocketNotifier, QTimer

from talkak.proto.bus.terminal_stream import SIZE, Frame, frame

READ_BYTES = 2**16
GATHER_MILLISECONDS = 8
FIRST_RETRY_MILLISECONDS, LAST_RETRY_MILLISECONDS = 50, 1000
# As it attaches, tmux asks what the terminal is, and waits 5 s. It takes a later answer for keys typed in the pane.
IDENTITY_SECONDS = 3
_IDENTITY = re.compile(rb"\x1b\[[?>][\d;]*c|\x1bP>\|")
_RECEIVED = memoryview(bytearray(READ_BYTES))


class TerminalStream(QObject):
    def __init__(self, parent: QObject, path: Path, pane: str, received: Callable[[bytes], object]) -> None:
        super().__init__(parent)
        self._path, self._pane, self._received = path, pane, received
        self._socket: socket.socket | None = None
        self._notifiers: list[QSocketNotifier] = []
        self._size = b""
        self._attached_at = 0.0
        self._unsent = bytearray()
        self._retry = QTimer(self, singleShot=True, interval=FIRST_RETRY_MILLISECONDS)
        self._retry.timeout.connect(self._connect)
        self._drained = False
        self._gathering = QTimer(self, singleShot=True, interval=GATHER_MILLISECONDS)
        self._gathering.timeout.connect(self._resume)

    def set_size(self, columns: int, rows: int) -> None:
        """The first call attaches."""
        self._size = SIZE.pack(columns, rows)
        self.send(Frame.RESIZE, self._size) if self._socket else self._connect()

    def send(self, kind: Frame, body: bytes) -> bool:
        """False while pty_bridge is away. Nothing is kept for later: a late key could answer another question."""
        if not self._socket:
            return False
        self._unsent += frame(kind, body)
        self._flush()
        return True

    def reply(self, answer: bytes) -> None:
        """Send the emulator's answer to a query from tmux, unless tmux may have stopped waiting for it."""
        if not _IDENTITY.match(answer) or time.monotonic() < self._attached_at + IDENTITY_SECONDS:
            self.send(Frame.REPORT, answer)

    def gather(self) -> None:
        """Let output that nobody waits for pile up for a moment: one large read costs far less than many small."""
        if self._notifiers and self._drained:
            self._notifiers[0].setEnabled(False)
            self._gathering.start()

    def close(self) -> None:
        self._retry.stop()
        self._gathering.stop()
        for notifier in self._notifiers:
            notifier.setEnabled(False)
            notifier.deleteLater()
        if self._socket:
            self._socket.close()
        self._socket, self._notifiers, self._unsent = None, [], bytearray()

    def _connect(self) -> None:
        self.close()
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.setblocking(False)
        if self._socket.connect_ex(str(self._path)):
            self.close()
            self._retry.start(min(self._retry.interval() * 5 // 4, LAST_RETRY_MILLISECONDS))
            return
        for kind, ready in ((QSocketNotifier.Type.Read, self._read), (QSocketNotifier.Type.Write, self._flush)):
            self._notifiers.append(QSocketNotifier(self._socket.fileno(), kind, self))
            self._notifiers[-1].activated.connect(ready)
        self._attached_at = time.monotonic()
        self.send(Frame.ATTACH, self._size + self._pane.encode())

    def _resume(self) -> None:
        self._notifiers[0].setEnabled(True)

    def _flush(self) -> None:
        if self._socket:
            with contextlib.suppress(OSError):  # the socket is full, or broken, which the reader will see
                del self._unsent[: self._socket.send(self._unsent)]
            self._notifiers[1].setEnabled(bool(self._unsent))

    def _read(self) -> None:
        try:
            data = bytes(_RECEIVED[: self._socket.recv_into(_RECEIVED)]) if self._socket else b""
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if data:
            self._drained = len(data) < READ_BYTES
            self._received(data)
        else:
            self.close()
            self._retry.start(FIRST_RETRY_MILLISECONDS)
