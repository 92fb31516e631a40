"""agentsview and ccusage, installed into the cache and run with a scratch HOME and no network."""

import contextlib
import fcntl
import json
import os
import resource
import shutil
import socket
import struct
import subprocess
import sys
import time

import psutil

from tests.support.programs import CACHE

AGENTSVIEW, CCUSAGE = "agentsview==0.46.1", "ccusage@20.0.24"
FOLDER = CACHE / "peers" / f"{AGENTSVIEW}-{CCUSAGE}".replace("=", "")
_OFFLINE = "TALKAK_BENCHMARK_OFFLINE"
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


def install_and_go_offline(module):
    """Starts `module` again in a network namespace that has only loopback. Linux only."""
    if _OFFLINE in os.environ:
        with socket.socket() as handle:
            fcntl.ioctl(handle, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
        return
    if not (FOLDER / "installed").exists():
        subprocess.run(["uv", "pip", "install", "--quiet", "--target", FOLDER, AGENTSVIEW], check=True)
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", FOLDER, CCUSAGE], check=True)
        for program in (_agentsview(), _ccusage()):
            program.chmod(0o755)
        (FOLDER / "installed").touch()
    command = ["unshare", "--net", "--map-root-user", sys.executable, "-m", module, *sys.argv[1:]]
    os.execvpe(command[0], command, os.environ | {_OFFLINE: "1"})


# The native programs, without the Python and Node launchers that the packages put in front of them.
def _agentsview():
    return FOLDER / "agentsview/bin/agentsview"


def _ccusage():
    return min(FOLDER.glob("node_modules/@ccusage/*/bin/ccusage"))


class Peers:
    def __init__(self, home, claude_dir):
        self._home = home
        if not home.exists():
            home.mkdir()
            (home / ".claude").symlink_to(claude_dir)
        self._env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "DO_NOT_TRACK": "1"}

    def _run(self, *command, **env):
        return subprocess.run(command, env=self._env | env, cwd=self._home, capture_output=True, check=True).stdout

    def first_import(self):
        """Wall seconds, CPU seconds, and the peak of memory in bytes."""
        shutil.rmtree(self._home / ".agentsview", ignore_errors=True)
        started = time.perf_counter()
        env, quiet = self._env | {"AGENTSVIEW_NO_DAEMON": "1"}, subprocess.DEVNULL
        process = subprocess.Popen([_agentsview(), "sync"], env=env, cwd=self._home, stdout=quiet, stderr=quiet)
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = status
        assert status == 0, "agentsview sync failed"
        return time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024

    def store_bytes(self):
        return sum(file.stat().st_size for file in (self._home / ".agentsview").glob("sessions.db*"))

    @contextlib.contextmanager
    def serving(self):
        """Its searches go through a daemon, which is given time to fall quiet first."""
        self._run(_agentsview(), "daemon", "start")
        try:
            daemons = [
                p
                for p in psutil.process_iter(["environ"])
                if (p.info["environ"] or {}).get("HOME") == self._env["HOME"]
            ]
            while any(daemon.cpu_percent(1) > 5 for daemon in daemons):
                pass
            yield
        finally:
            self._run(_agentsview(), "daemon", "stop")

    def search(self, word, *options):
        return self._run(_agentsview(), "session", "search", word, "--json", *options)

    def usage(self):
        totals = json.loads(self._run(_ccusage(), "claude", "daily", "--json", "--offline"))["totals"]
        return [totals[name] for name in ("inputTokens", "outputTokens", "cacheReadTokens", "cacheCreationTokens")]


def children_cpu():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime
