"""Carries each line of one agent's stdio to the host, and the answer back. Run as `python -I -S relay.py SOCKET`.

A relay lives as long as its agent, so it imports little. The host keeps nothing between lines: each line comes with
who is asking and with the handshake, which the host marks for keeping by starting its answer with `KEEP`.
"""

import os
import socket
import sys
import time

KEEP, DONE = b"k", b"d"
ATTEMPTS = 3
MAX_LINE_BYTES = 2**20
POLL_SECONDS = 0.02


class Hosts:
    """Reaches the shared host or, while Talkak is down, a host that is this relay's child and ends with it."""

    def __init__(self, shared: str) -> None:
        self._shared, self._own = shared, f"{shared}.{os.getpid()}"
        self._child: object = None  # holds the pipe whose end tells the child to exit

    def ask(self, question: bytes) -> bytes:
        """Asking twice does no harm: the tools only read, or file a fact that is kept once."""
        for _ in range(ATTEMPTS):
            try:
                with socket.socket(socket.AF_UNIX) as connection:
                    if connection.connect_ex(self._shared) and connection.connect_ex(self._own):
                        connection.connect(self._start())
                    connection.sendall(question)
                    with connection.makefile("rb") as stream:
                        answer = stream.read()
            except OSError:
                continue
            if answer in (KEEP, DONE) or answer.endswith(b"\n"):
                return answer
        sys.exit("talkak: The MCP host does not answer. See `talkak logs mcp`.")

    def _start(self) -> str:
        """Returns the address of the host that was started."""
        python = [sys.executable, "-P", "-m"]
        if os.spawnv(os.P_WAIT, sys.executable, [*python, "talkak.ui.mcp.summon"]) == 0:
            return self._shared
        from subprocess import DEVNULL, PIPE, Popen

        if os.access(self._own, os.F_OK):  # left by a child that was killed
            os.unlink(self._own)  # noqa: PTH108
        self._child = child = Popen([*python, "talkak.ui.mcp.host", self._own], stdin=PIPE, stdout=DEVNULL)
        while child.poll() is None and not listens(self._own):
            time.sleep(POLL_SECONDS)
        return self._own


def listens(address: str) -> bool:
    """A socket's file exists a moment before it takes connections."""
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(address) == 0


def relay(address: str, caller: bytes = b"", handshake: bytes = b"", unread: bytes = b"") -> None:
    """The last three continue a session that another process began, so that an agent outlives an upgrade."""
    pane = os.environb.get(b"TALKAK_PANE_ID", b"")
    caller = caller or f"{pane.hex()} {os.getcwdb().hex()}".encode()  # noqa: PTH109
    hosts = Hosts(address)
    while line := unread + _read_line():
        unread, line = b"", line.removesuffix(b"\n")
        answer = hosts.ask(b"\n".join([caller, handshake, line, b""]))
        handshake = line if answer.startswith(KEEP) else handshake
        sys.stdout.buffer.write(answer[1:])
        sys.stdout.buffer.flush()


def _read_line() -> bytes:
    """What lies past the limit is read and dropped."""
    line = rest = sys.stdin.buffer.readline(MAX_LINE_BYTES)
    while rest and not rest.endswith(b"\n"):
        rest = sys.stdin.buffer.readline(MAX_LINE_BYTES)
    return line


if __name__ == "__main__":
    relay(sys.argv[1], *map(os.fsencode, sys.argv[2:]))
