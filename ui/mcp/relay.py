"""Carries each line of one agent's stdio to the host, and the answer back. Run as `python -I -S relay.py SOCKET`.

It lives as long as its agent, so it imports next to nothing, and while it is not used it gives way to a shell. The host
keeps nothing between lines: each comes with who is asking and the handshake, which the host marks for keeping by
starting its answer with `KEEP`.
"""

import _socket
import os
import select
import sys

TYPE_CHECKING = False  # `collections` would take longer to import than all the rest
if TYPE_CHECKING:
    from collections.abc import Iterator

KEEP, DONE = b"k", b"d"
ATTEMPTS = 3
MAX_LINE_BYTES = 2**20
IDLE_SECONDS = 5
# Waits for one byte, in a tenth of Python's memory, then starts the relay again with that byte as its last argument.
_NAP = 'exec "$@" "$(dd bs=1 count=1 2>/dev/null)"'
_MAX_ARGUMENT_BYTES = 2**16


def relay(address: str, caller: bytes = b"", handshake: bytes = b"", unread: bytes = b"") -> None:
    pane = os.environb.get(b"TALKAK_PANE_ID", b"")
    caller = caller or f"{pane.hex()} {os.getcwdb().hex()}".encode()  # noqa: PTH109
    for line in _lines(unread):
        if line is not None:
            answer = _ask(address, b"\n".join([caller, handshake, line, b""]))
            handshake = line if answer.startswith(KEEP) else handshake
            sys.stdout.buffer.write(answer[1:])
            sys.stdout.buffer.flush()
        elif len(handshake) < _MAX_ARGUMENT_BYTES:
            again = (sys.executable, "-I", "-S", __file__, address, caller, handshake)
            os.execv("/bin/sh", ("sh", "-c", _NAP, "sh", *again))


def _lines(unread: bytes) -> "Iterator[bytes | None]":
    """Each line, cut off at the limit; and None after each quiet while between two lines."""
    while True:
        if not unread and not select.select([0], [], [], IDLE_SECONDS)[0]:
            yield None
            continue
        if not (more := os.read(0, 2**16)):
            yield from [unread] if unread else []
            return
        *whole, unread = [part[:MAX_LINE_BYTES] for part in (unread + more).split(b"\n")]
        yield from whole


def _ask(address: str, question: bytes) -> bytes:
    """Asking twice does no harm: the tools only read, or file a fact that is kept once."""
    for _ in range(ATTEMPTS):
        connection, answer = _socket.socket(_socket.AF_UNIX), b""
        try:
            if connection.connect_ex(address):
                os.spawnv(os.P_WAIT, sys.executable, [sys.executable, "-P", "-m", "talkak.ui.mcp.summon"])
                connection.connect(address)
            connection.sendall(question)
            while received := connection.recv(2**16):
                answer += received
        except OSError:
            continue
        finally:
            connection.close()
        if answer in (KEEP, DONE) or answer.endswith(b"\n"):
            return answer
    sys.exit("talkak: The MCP host does not answer. See mcp.log in Talkak's log folder.")


if __name__ == "__main__":
    relay(sys.argv[1], *map(os.fsencode, sys.argv[2:]))
