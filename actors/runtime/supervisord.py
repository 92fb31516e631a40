"""supervisord as `talkak up` starts it: it loads the libraries that the actors have in common, once.

supervisord starts a program by a fork and an exec. On Linux an actor skips the exec, and so shares those libraries'
pages with the others. Talkak's own code is not loaded here: each start of an actor reads it anew.
"""

import gc
import importlib
import os
import runpy
import signal
import sys
import sysconfig
import traceback
from pathlib import Path
from typing import NoReturn

from talkak.proto import lean

ACTOR_COMMAND = [sys.executable, "-P", "-m", "talkak.actors"]
LIBRARIES = (
    *("asyncio", "concurrent.futures.thread", "json", "logging", "sqlite3", "tomllib"),
    *("psutil", "pydantic.main", "pydantic.fields", "pydantic.types", "setproctitle", "watchdog.observers", "zmq"),
)


def main() -> None:
    lean.without_openssl()
    lean.without_archives()
    from supervisor import options, supervisord

    if sys.platform == "linux":  # macOS's system libraries do not survive a fork without an exec
        lean.without_pydantic_plugins()
        loaded = _last_install()
        for name in LIBRARIES:
            importlib.import_module(name)
        gc.freeze()  # a collection writes to every object, and so would copy every page

        def execve(_: object, program: str, argv: list[str], env: dict[str, str]) -> NoReturn:
            # Only a new interpreter heeds a program's own `environment`, or libraries that were installed since.
            own_variables = [name for name, _ in env.items() - os.environ.items() if not name.startswith("SUPERVISOR_")]
            if argv[:-1] != ACTOR_COMMAND or own_variables or _last_install() != loaded:
                os.execve(program, argv, env)
            _become_actor(argv[-1], env)

        options.ServerOptions.execve = execve
    supervisord.main()


def _last_install() -> int:
    return Path(sysconfig.get_path("platlib")).stat().st_mtime_ns


def _become_actor(name: str, env: dict[str, str]) -> NoReturn:
    import setproctitle

    # Collecting supervisord's objects would close descriptors whose numbers are ours by then.
    gc.freeze()
    for number in signal.valid_signals():
        if callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_DFL)
    os.environ["SPT_NOENV"] = "1"  # or the title is written over what /proc shows of the environment
    setproctitle.setproctitle(f"talkak.actors {name}")
    del os.environ["SPT_NOENV"]
    os.environ.update(env)
    for module in [module for module in sys.modules if module.partition(".")[0] == "talkak"]:
        del sys.modules[module]
    importlib.invalidate_caches()
    sys.argv[1:] = [name]
    try:
        runpy.run_module("talkak.actors", run_name="__main__")
    except Exception:
        traceback.print_exc()
    os._exit(1)


if __name__ == "__main__":
    main()
