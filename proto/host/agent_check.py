"""The one answer to "is this process run by an agent?", for what only the user may do.

It reads environments, so it guards against accidents. It is no sandbox: an agent that sets out to can get past it.
"""

import contextlib
import os
import sys

from talkak.proto.errors import Refused
from talkak.proto.host.agent_folders import agent_markers

_SHIM_MARKER = "TALKAK_AGENT"  # set for the agent's own process
_USER_PID = "TALKAK_USER_PID"  # names the one process that `restart_as_users_own` made


def run_by_agent(pid: int | None = None) -> bool:
    """True if an agent runs that process, or by default this one. An unreadable process counts as the user's."""
    import psutil  # most processes never ask

    try:
        process = psutil.Process(pid)
        lineage = [process, *process.parents()]
    except psutil.Error:
        return False
    for member in lineage:
        with contextlib.suppress(psutil.Error):
            env = member.environ()
            if env.get(_USER_PID) == str(member.pid):
                return False
            # An agent can clear the environment of its command, but not its own.
            if _SHIM_MARKER in env:
                return True
            # An agent outside Talkak that runs a scratch Talkak under another HOME, as tests do, is that one's user.
            if member is process and env.get("HOME") == os.environ.get("HOME") and env.keys() & agent_markers():
                return True
    return False


def refuse_agent(action: str, pid: int | None = None) -> None:
    """`action` completes the sentence "An agent may not ..."."""
    if run_by_agent(pid):
        raise Refused(f"An agent may not {action}. Ask the user to do it.")


def restart_as_users_own() -> None:
    """If an agent started this process, start it again as the user's. The user operates a window, whoever opened it.

    Other processes see the environment that a process started with, so changing it takes an exec.
    """
    if run_by_agent():
        markers = {_SHIM_MARKER, *agent_markers()}
        env = {name: value for name, value in os.environ.items() if name not in markers}
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], env | {_USER_PID: str(os.getpid())})
