"""The programs that run in a task's folder."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

import psutil

from talkak.actors.agents import AGENTS
from talkak.actors.common.masking import mask


def still_running(folder: str, pane_pids: set[int]) -> list[str]:
    """The programs in `folder`, by name and id. Talkak's own, agents and the panes' shells are left out."""
    found = []
    for process in _working_in(folder):
        with contextlib.suppress(psutil.Error):
            name = process.name()
            waits = process.pid in pane_pids and name.endswith("sh")
            words = process.cmdline()
            is_talkaks = any(word.startswith("talkak.ui.") or word.endswith("/ui/mcp/relay.py") for word in words)
            # An agent names its helpers after itself, and npm's start script runs under node.
            is_agents = name.partition("-")[0] in AGENTS or (name == "node" and Path(*words[1:2]).stem in AGENTS)
            if not (waits or is_talkaks or is_agents or name == "talkak" or name.startswith("tmux")):
                found.append(f"{mask(name)} ({process.pid})")
    return found


def open_for_writing(folder: Path) -> set[str]:
    """The files in `folder` that its programs have open for writing. Only Linux tells how a file is open."""
    paths = set()
    for process in _working_in(str(folder)):
        with contextlib.suppress(psutil.Error):
            written = (Path(file.path) for file in process.open_files() if getattr(file, "mode", "r") != "r")
            paths |= {str(path.relative_to(folder)) for path in written if path.is_relative_to(folder)}
    return paths


def with_ancestors(folder: str) -> set[int]:
    """The ids of the processes in `folder`, and of those that started them."""
    pids = set()
    for process in _working_in(folder):
        with contextlib.suppress(psutil.Error):
            pids |= {process.pid, *(parent.pid for parent in process.parents())}
    return pids


def with_descendants(pids: Iterable[int]) -> set[int]:
    found = set()
    for pid in pids:
        with contextlib.suppress(psutil.Error):
            found |= {pid, *(child.pid for child in psutil.Process(pid).children(recursive=True))}
    return found


def listening_ports(pid: int) -> set[int]:
    """The TCP ports on which a process and its descendants listen."""
    ports = set()
    for each in with_descendants([pid]):
        with contextlib.suppress(psutil.Error):
            sockets = psutil.Process(each).net_connections("tcp")
            ports |= {found.laddr[1] for found in sockets if found.status == psutil.CONN_LISTEN and found.laddr}
    return ports


def _working_in(folder: str) -> list[psutil.Process]:
    found = []
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error):
            if Path((process := psutil.Process(pid)).cwd()).is_relative_to(folder):
                found.append(process)
    return found
