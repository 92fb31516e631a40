"""A tmux client on a PTY of its own."""

import asyncio
import os
import signal
import subprocess
import termios
from collections.abc import Mapping, Sequence


class PtyClient:
    """`fd` can be used at once. It reaches its end when the client exits, or if the client cannot start.

    The PTY is not the client's controlling terminal, as that would take Python code between fork and exec, which is
    unsafe in a process with threads. So `resize` sends the signal that the kernel otherwise would.
    """

    def __init__(self, argv: Sequence[str], env: Mapping[str, str], size: tuple[int, int]) -> None:
        self.fd, terminal = os.openpty()
        os.set_blocking(self.fd, False)
        termios.tcsetwinsize(self.fd, size)
        modes = termios.tcgetattr(terminal)
        modes[3] &= ~termios.ECHO
        termios.tcsetattr(terminal, termios.TCSANOW, modes)
        self.started = asyncio.ensure_future(asyncio.to_thread(_start, argv, env, terminal))

    def resize(self, size: tuple[int, int]) -> None:
        """Takes rows and columns."""
        termios.tcsetwinsize(self.fd, size)
        self.started.add_done_callback(lambda _: self._signal(signal.SIGWINCH))

    async def close(self) -> None:
        await asyncio.wait([self.started])
        self._signal(signal.SIGKILL)  # the client holds no state: the tmux server does the drawing
        os.close(self.fd)
        if not self.started.exception():
            await asyncio.to_thread(self.started.result().wait)

    def _signal(self, number: signal.Signals) -> None:
        if not self.started.exception():
            self.started.result().send_signal(number)


def _start(argv: Sequence[str], env: Mapping[str, str], terminal: int) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            argv, stdin=terminal, stdout=terminal, stderr=terminal, cwd="/", env=env, start_new_session=True
        )
    finally:
        os.close(terminal)
