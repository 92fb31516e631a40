"""The life of an actor's process: one copy at a time, start, serve, and leave with the supervisor."""

import asyncio
import faulthandler
import importlib
import logging
import os
import signal
import sys
from typing import NoReturn

from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.claim import claim
from talkak.actors.runtime.failures import explain
from talkak.proto.paths import Home

RETRY_PAUSE_SECONDS = 3
SHOW_STACKS = signal.SIGUSR1  # writes to the log where each thread is, even one that hangs
log = logging.getLogger(__name__)


def run(name: str) -> NoReturn:
    """Run `start(actor)` from the `main` module of the actor's package, then serve until told to stop."""
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    logging.raiseExceptions = False
    faulthandler.register(SHOW_STACKS)
    home = Home.from_environment()
    home.prepare()
    exit_code = asyncio.new_event_loop().run_until_complete(_live(name, home, claim(home, name)))
    # Stores survive SIGKILL, so there is nothing to wait for in worker threads.
    os._exit(exit_code)


async def _live(name: str, home: Home, restarts: int) -> int:
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stop.set)
    if "SUPERVISOR_ENABLED" in os.environ:
        # Standard input is a pipe from supervisord, and ends when that is killed.
        loop.add_reader(sys.stdin, lambda: None if os.read(0, 4096) else stop.set())
    actor = Actor(name, home, restarts)
    exit_code = 0
    try:
        importlib.import_module(f"talkak.actors.{name}.main").start(actor)
    except Exception as error:
        # Until the retry, every request is answered with the cause.
        actor.refuse_everything(explain(error, name))
        loop.call_later(RETRY_PAUSE_SECONDS, stop.set)
        exit_code = 1
    else:
        log.info("%s started as process %d", name, os.getpid())
    actor.open()
    await stop.wait()
    actor.close()
    return exit_code
