"""Whether a process that is no child of ours lives, and the moment that it ends."""

import contextlib
import os
import select
import sys

from talkak.actors.runtime.actor import Actor
from talkak.proto.bus.socket import Callback

CLOCK_SLACK_SECONDS = 5
POLL_SECONDS = 0.5
_SYS_PIDFD_OPEN = 434


def lives(pid: int, known_at: float) -> bool:
    """A process that began after `known_at` is another with the same id, as after a reboot."""
    import psutil

    try:
        process = psutil.Process(pid)
        return process.status() != psutil.STATUS_ZOMBIE and process.create_time() < known_at + CLOCK_SLACK_SECONDS
    except (psutil.Error, ValueError, OverflowError):
        return False


class ExitWatch:
    """Calls `ended` once, when the process ends. It polls only where the system cannot tell."""

    def __init__(self, actor: Actor, pid: int, known_at: float, ended: Callback) -> None:
        self._actor, self._pid, self._known_at, self._ended = actor, pid, known_at, ended
        self._cleanup = contextlib.ExitStack()
        try:
            self._cleanup.callback(actor.loop.watch(self._exit_descriptor(), self._fire))
        except OSError:
            self._poll()

    def close(self) -> None:
        self._cleanup.close()

    def _exit_descriptor(self) -> int:
        if sys.platform == "linux":
            descriptor = _pidfd_open(self._pid)
            self._cleanup.callback(os.close, descriptor)
            return descriptor
        else:  # noqa: RET505 (mypy reads one branch for each platform)
            queue = self._cleanup.enter_context(contextlib.closing(select.kqueue()))
            queue.control([select.kevent(self._pid, select.KQ_FILTER_PROC, fflags=select.KQ_NOTE_EXIT)], 0)
            return queue.fileno()

    def _poll(self) -> None:
        self.close()
        after = self._poll if lives(self._pid, self._known_at) else self._fire
        self._cleanup.callback(self._actor.after(POLL_SECONDS, after))

    def _fire(self) -> None:
        self.close()
        self._ended()


def _pidfd_open(pid: int) -> int:
    if hasattr(os, "pidfd_open"):
        return int(os.pidfd_open(pid))
    # WORKAROUND: a Python built to run on old kernels too, as conda's is, lacks the function.
    import ctypes

    descriptor: int = ctypes.CDLL(None, use_errno=True).syscall(_SYS_PIDFD_OPEN, pid, 0)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), "pidfd_open")
    return descriptor
