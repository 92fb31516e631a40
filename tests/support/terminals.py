"""Panes made straight on pty_bridge, and its tmux server as an outsider sees it."""

import contextlib
import socket
import subprocess
import sys

from talkak.proto.bus.terminal_stream import SIZE, Frame, frame, stream_socket
from talkak.proto.message import new_id
from talkak.proto.messages.terminal import TerminalOpen
from tests.support.instance import Instance
from tests.support.waiting import PATIENCE, eventually

RECORDER = """
import os, sys, tty
tty.setraw(0)
with open(sys.argv[1], "wb", buffering=0) as log:
    os.write(1, sys.argv[2].encode() + b"ready")
    while True:
        log.write(os.read(0, 65536))
"""


def running_bridge(root):
    with Instance(root) as instance:
        yield instance.up("pty_bridge")
        assert "Traceback" not in instance.logs(), instance.logs()


def open_terminal(instance, *argv, cwd=None, **options):
    request = TerminalOpen(pane=new_id("p"), cwd=str(cwd or instance.user), argv=list(map(str, argv)), **options)
    return instance.call(request).pane


def tmux(instance, *arguments):
    command = [instance.bin / "tmux", "-u", "-S", instance.home.socket("tmux"), *arguments]
    return subprocess.run(command, env=instance.env, capture_output=True, text=True, check=True).stdout


@contextlib.contextmanager
def viewed(instance, pane, columns=80, rows=24):
    """Yield a view's end of the byte socket."""
    with socket.socket(socket.AF_UNIX) as view:
        view.settimeout(PATIENCE)
        view.connect(str(stream_socket(instance.home)))
        view.sendall(frame(Frame.ATTACH, SIZE.pack(columns, rows) + pane.encode()))
        yield view


class Recorder:
    """A pane whose program prints `modes` and then logs every byte that it gets."""

    def __init__(self, instance, modes="", wait=eventually):
        self._log = instance.root / new_id("typed")
        self._taken, self._wait = 0, wait
        self.pane = open_terminal(instance, sys.executable, "-IS", "-c", RECORDER, self._log, modes)
        instance.wait_for_text(self.pane, "ready")

    def expect(self, wanted):
        """Wait until exactly these bytes have come since the last call."""
        self._wait(lambda: len(self.new()) >= len(wanted), lambda: f"{self.new()[:300]!r} is not {wanted[:300]!r}")
        assert self.new() == wanted, f"{self.new()[:300]!r} is not {wanted[:300]!r}"
        self._taken += len(wanted)

    def new(self):
        return self._log.read_bytes()[self._taken :]
