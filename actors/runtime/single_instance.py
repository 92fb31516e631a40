"""One copy of an actor at a time: a second bind would silently steal the first one's socket."""

import contextlib
import fcntl
import logging
import os
import signal

from talkak.proto.host.paths import Home

GRACE_SECONDS = 3
_PACKAGE, _INSTANCE = "talkak.actors", "TALKAK_SUPERVISED_RUNTIME"
log = logging.getLogger(__name__)


def take_actor_lock(home: Home, name: str) -> int:
    """Wait until no other copy runs. Returns the restart count."""
    lock = os.open(home.runtime / f"{name}.lock", os.O_RDWR | os.O_CREAT, 0o600)
    if "SUPERVISOR_ENABLED" in os.environ:
        signal.signal(signal.SIGALRM, lambda *_: _kill_orphans(name))
        signal.alarm(GRACE_SECONDS)
    fcntl.flock(lock, fcntl.LOCK_EX)
    signal.alarm(0)
    # The count is the file's length, which takes no room on a full disk.
    restarts = os.fstat(lock).st_size
    os.ftruncate(lock, restarts + 1)
    return restarts


def _kill_orphans(name: str) -> None:
    """A copy that hung when its supervisord was killed never leaves by itself, and no supervisord knows it."""
    import psutil

    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            same_actor = process.pid != os.getpid() and process.cmdline()[-2:] == [_PACKAGE, name]
            if same_actor and process.environ().get(_INSTANCE) == os.environ[_INSTANCE]:
                log.error("Process %d outlived its supervisord, and is being killed", process.pid)
                process.kill()
