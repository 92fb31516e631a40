"""A program that runs its arguments as a command, and ends all that the command started.

It does so when the command exits, or when its own standard input closes. The actor holds the other end of that pipe,
so a cancel and the actor's death look alike. As in a shell, a command that a signal ended gives 128 plus its number.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time

import psutil

GRACE_SECONDS = 2


def main(argv: list[str]) -> int:
    over = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: over.set())
    child = subprocess.Popen(argv, stdin=subprocess.DEVNULL, start_new_session=True)

    def await_exit() -> None:
        child.wait()
        over.set()

    def await_hangup() -> None:
        os.read(0, 1)
        over.set()

    for watch in (await_exit, await_hangup):
        threading.Thread(target=watch, daemon=True).start()
    over.wait()
    code = child.returncode if child.returncode is not None else -signal.SIGTERM
    _end_session(child.pid)
    return code if code >= 0 else 128 - code


def _end_session(session: int) -> None:
    members = _members(session)
    _send(members, signal.SIGTERM)
    deadline = time.monotonic() + GRACE_SECONDS
    while any(map(_runs, members)) and time.monotonic() < deadline:
        time.sleep(0.02)
    if members:
        _send(members | _members(session), signal.SIGKILL)
        with contextlib.suppress(OSError):
            os.killpg(session, signal.SIGKILL)  # also those that began since the last look


def _members(session: int) -> set[psutil.Process]:
    """The session's processes, and their descendants that have made a session of their own."""
    found: set[psutil.Process] = set()
    for pid in psutil.pids():
        with contextlib.suppress(OSError, psutil.Error):
            if os.getsid(pid) == session and (process := psutil.Process(pid)) not in found:
                found.add(process)
                found.update(process.children(recursive=True))
    return found


def _send(processes: set[psutil.Process], number: int) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.send_signal(number)


def _runs(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
