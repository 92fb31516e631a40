"""Whether an agent's process lives, the moment that it ends, and agents that no shim announced."""

import contextlib
import os
import select
import sys
from pathlib import Path

import psutil

from talkak.actors.agents import AGENTS
from talkak.actors.agents.launching import launcher
from talkak.actors.agents.signals import Start
from talkak.actors.runtime.actor import Actor
from talkak.proto.port import Callback

SHELLS = ("bash", "zsh", "fish", "sh", "dash", "ksh", "tcsh", "csh", "nu", "elvish", "xonsh", "pwsh")
CLOCK_SLACK_SECONDS = 5
POLL_SECONDS = 0.5


def lives(pid: int, known_at: float) -> bool:
    """A process that began after `known_at` is another with the same id, as after a reboot."""
    try:
        process = psutil.Process(pid)
        return process.status() != psutil.STATUS_ZOMBIE and process.create_time() < known_at + CLOCK_SLACK_SECONDS
    except (psutil.Error, ValueError, OverflowError):
        return False


def is_stopped(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_STOPPED
    except psutil.Error:
        return False


class ExitWatch:
    """Calls `ended` once, when the process ends. It polls only where the system cannot tell."""

    def __init__(self, actor: Actor, pid: int, known_at: float, ended: Callback) -> None:
        self._actor, self._pid, self._known_at, self._ended = actor, pid, known_at, ended
        self._cleanup = contextlib.ExitStack()
        try:
            self._cleanup.callback(actor.loop.watch(self._exit_descriptor(), self._fire))
        except (OSError, AttributeError):
            self._poll()

    def close(self) -> None:
        self._cleanup.close()

    def _exit_descriptor(self) -> int:
        if sys.platform == "linux":
            descriptor = os.pidfd_open(self._pid)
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


def find_agent(pane_pid: int) -> tuple[Start, float] | None:
    """The outermost interactive agent under a pane's first process, and when it began."""
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pane_pid)
        for process in (root, *root.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                if start := _as_agent(process):
                    return start, process.create_time()
    return None


def _as_agent(process: psutil.Process) -> Start | None:
    words = process.cmdline() or [""]
    if Path(words[0]).name in ("node", "bun"):
        words = words[1:] or [""]
    agent = Path(words[0]).name.removesuffix(".js").removesuffix(".exe")
    if agent not in AGENTS or process.status() == psutil.STATUS_STOPPED:
        return None
    invocation = launcher(agent).read_invocation(words[1:])
    if not invocation or invocation.headless:
        return None
    env = process.environ()
    # What a shim started has Talkak's flags among the user's.
    flags = None if "TALKAK_LAUNCH" in env else tuple(invocation.flags)
    return Start(agent, process.pid, flags=flags, cwd=process.cwd(), home=env.get(launcher(agent).HOME_VARIABLE, ""))


def vendor_home(start: Start) -> str:
    with contextlib.suppress(psutil.Error):
        return psutil.Process(start.pid).environ().get(launcher(start.agent).HOME_VARIABLE, "")
    return ""
