"""What a pane's processes tell: a suspended agent, its settings folder, and agents that no shim announced."""

import contextlib
from pathlib import Path

import psutil

from talkak.actors.agents import AGENTS
from talkak.actors.agents.endpoint import Endpoint, hashed, read_endpoint
from talkak.actors.agents.manifest import vendor
from talkak.actors.agents.signals import Start
from talkak.actors.common.masking import mask, mask_arguments
from talkak.actors.runtime.process_exits import lives

SHELLS = ("bash", "zsh", "fish", "sh", "dash", "ksh", "tcsh", "csh", "nu", "elvish", "xonsh", "pwsh")


def is_followed(program: str) -> bool:
    """True for an agent that has the part `live`. To a pane's state, any other agent is an ordinary program."""
    return program in AGENTS and vendor(program).parts.live is not None


def is_stopped(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() == psutil.STATUS_STOPPED
    except psutil.Error:
        return False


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
    if not is_followed(agent) or process.status() == psutil.STATUS_STOPPED:
        return None
    invocation = vendor(agent).launch.read_invocation(words[1:])
    if not invocation or invocation.headless:
        return None
    env = process.environ()
    # What a shim started has Talkak's flags among the user's.
    flags = None if "TALKAK_LAUNCH" in env else tuple(mask_arguments(invocation.flags))
    return Start(agent, process.pid, flags=flags, cwd=process.cwd(), home=env.get(vendor(agent).home_variable, ""))


def running_endpoint(start: Start, alive_at: float) -> Endpoint | None:
    """The endpoint of an agent whose start did not tell it. None once the process has ended."""
    with contextlib.suppress(psutil.Error):
        if lives(start.pid, alive_at) and (env := (process := psutil.Process(start.pid)).environ()):
            return masked_endpoint(read_endpoint(start.agent, env, process.cmdline()[1:], Path(process.cwd())))
    return None


def masked_endpoint(endpoint: Endpoint) -> Endpoint:
    """A value that masking takes for a secret is kept as a hash too."""
    secret = {name for name, value in endpoint.items() if value.startswith("=") and mask(value[1:]) != value[1:]}
    return endpoint | {name: hashed(endpoint[name][1:]) for name in secret}


def vendor_home(start: Start) -> str:
    with contextlib.suppress(psutil.Error):
        return psutil.Process(start.pid).environ().get(vendor(start.agent).home_variable, "")
    return ""
