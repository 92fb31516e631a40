"""Carries each line of one agent's stdio to the host, and the answer back. Run as `python -I -S relay.py SOCKET`.

It lives as long as its agent, so it imports next to nothing. The host keeps nothing between lines: each comes with
who is asking and the handshake, which the host marks for keeping by starting its answer with `KEEP`.
"""

import _socket
import os
import sys

KEEP, DONE = b"k", b"d"
ATTEMPTS = 3
MAX_LINE_BYTES = 2**20


def relay(address: str) -> None:
    pane, cwd = os.environb.get(b"TALKAK_PANE_ID", b""), os.getcwdb()  # noqa: PTH109
    caller = f"{pane.hex()} {cwd.hex()}\n".encode()
    handshake = b"\n"
    while line := sys.stdin.buffer.readline(MAX_LINE_BYTES):
        while len(line) == MAX_LINE_BYTES and not line.endswith(b"\n"):
            rest = sys.stdin.buffer.readline(MAX_LINE_BYTES)
            line = line[:-1] + (rest[-1:] if len(rest) == MAX_LINE_BYTES else b"\n")
        line = line.rstrip(b"\n") + b"\n"
        answer = _ask(address, caller + handshake + line)
        if answer.startswith(KEEP):
            handshake = line
        sys.stdout.buffer.write(answer[1:])
        sys.stdout.buffer.flush()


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
    relay(sys.argv[1])
