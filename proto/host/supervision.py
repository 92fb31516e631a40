"""Starts, stops and asks supervisord."""

import contextlib
import fcntl
import os
import shlex
import subprocess
import sys
import threading
import time
import xmlrpc.client
from collections.abc import Callable, Iterator
from http.client import HTTPException
from importlib.resources import files
from typing import Any, NamedTuple

from supervisor.xmlrpc import Faults, SupervisorTransport

from talkak.proto.bus.requester import supervisor_running
from talkak.proto.errors import NotFound, Unavailable
from talkak.proto.host.environment import child_environment
from talkak.proto.host.paths import Home

START_SECONDS = 60
MCP_PROGRAM = "mcp"  # runs only while agents use it, and is no actor


class Program(NamedTuple):
    name: str
    state: str
    pid: int


def packaged_conf_file() -> str:
    return str(files("talkak") / "supervisord.conf")


def conf_file() -> str:
    """Users who supervise programs of their own name their copy in TALKAK_SUPERVISORD_CONF."""
    return os.path.abspath(os.environ.get("TALKAK_SUPERVISORD_CONF") or packaged_conf_file())  # noqa: PTH100


def conf_variables(home: Home) -> dict[str, str]:
    variables = {
        "TALKAK_SUPERVISED_PYTHON": shlex.quote(sys.executable),
        "TALKAK_SUPERVISED_RUNTIME": str(home.runtime),
    }
    return variables | ({"TALKAK_HOME": str(home.root)} if home.root else {})


class Supervisor:
    def __init__(self, home: Home) -> None:
        self._home = home

    @property
    def running(self) -> bool:
        return supervisor_running(self._home)

    @contextlib.contextmanager
    def exclusively(self) -> Iterator[None]:
        """Keeps two `talkak up` or `down` from acting at once."""
        self._home.prepare()
        with (self._home.runtime / "supervisor.turn").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def start(self) -> None:
        for restart_count in self._home.runtime.glob("*.lock"):
            os.truncate(restart_count, 0)
        with self._home.log("supervisord").open("ab") as log:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "supervisor.supervisord", "-c", conf_file()],
                cwd=self._home.logs,
                env=child_environment(conf_variables(self._home)),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        threading.Thread(target=process.wait, daemon=True).start()  # a caller that lives on must reap it
        _wait(lambda: self.running or process.poll() is not None)
        if not self.running:
            raise Unavailable("supervisord did not start. See `talkak logs supervisord`.")

    def stop(self) -> None:
        # All at once: left to itself, supervisord stops one program a second.
        self._call("stopAllProcesses", False)
        _wait(lambda: not any(program.pid for program in self.programs()))
        self._call("shutdown")
        _wait(lambda: not self.running)

    def programs(self) -> list[Program]:
        """Asking also wakes supervisord, which otherwise starts and reaps programs only once a second."""
        return [
            Program(info["name"], info["statename"].lower(), info["pid"]) for info in self._call("getAllProcessInfo")
        ]

    def program(self, name: str) -> Program:
        programs = self.programs()
        if found := next((program for program in programs if program.name == name), None):
            return found
        raise NotFound(f"There is no actor {name!r}. Choose from {', '.join(p.name for p in programs)}.")

    def stop_program(self, name: str) -> None:
        self.program(name)
        self._call("stopProcess", name, False)
        _wait(lambda: not self.program(name).pid)

    def start_program(self, name: str) -> None:
        self._call("startProcess", name, False)

    def kill_program(self, name: str) -> None:
        self._call("signalProcess", name, "KILL")

    def _call(self, method: str, *arguments: object) -> Any:
        transport = SupervisorTransport(None, None, f"unix://{self._home.socket('supervisor')}")
        try:
            return getattr(xmlrpc.client.ServerProxy("http://localhost", transport).supervisor, method)(*arguments)
        except xmlrpc.client.Fault as fault:
            if fault.faultCode in (Faults.NOT_RUNNING, Faults.ALREADY_STARTED):
                return None
            raise Unavailable(f"supervisord refused: {fault.faultString}. Try again.") from None
        except (OSError, HTTPException, xmlrpc.client.ProtocolError):
            raise Unavailable("Talkak is not running. Start it with `talkak up`.") from None
        finally:
            transport.close()


def _wait(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + START_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise Unavailable(f"supervisord did not finish within {START_SECONDS} s. See `talkak logs supervisord`.")
        time.sleep(0.02)
