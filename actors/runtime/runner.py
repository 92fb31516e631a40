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
from talkak.actors.runtime.failures import explain
from talkak.actors.runtime.single_instance import take_actor_lock
from talkak.actors.runtime.upkeep import damaged_databases, repair_databases, upkeep_of
from talkak.proto.host.paths import Home
from talkak.proto.host.restore_journal import undo_interrupted_restore
from talkak.proto.host.stores import is_damage

LOG_FORMAT = "%(asctime)s %(levelname)s %(message)s"
RETRY_PAUSE_SECONDS = 3
CHECKED_AT_START_BYTES = 32 * 2**20  # reading a larger database through would delay every start
SHOW_STACKS = signal.SIGUSR1  # writes to the log where each thread is, even one that hangs
log = logging.getLogger(__name__)


def run(name: str) -> NoReturn:
    """Run `start(actor)` from the `main` module of the actor's package, then serve until told to stop."""
    logging.basicConfig(level=logging.INFO, format=LOG_FORMAT)
    logging.raiseExceptions = False
    faulthandler.register(SHOW_STACKS)
    home = Home.from_environment()
    home.prepare()
    exit_code = asyncio.new_event_loop().run_until_complete(_live(name, home, take_actor_lock(home, name)))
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
        await _start(actor)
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


async def _start(actor: Actor) -> None:
    """Repair what is damaged, and start. A large database is checked only after its damage has stopped a start."""
    undo_interrupted_restore(actor.home)
    folder, mark = actor.home.store(actor.name), actor.home.runtime / f"{actor.name}.damaged"
    kinds = [kind for kind in upkeep_of(actor.name).databases if kind.checked_at_start]
    if (marked := mark.exists()) or damaged_databases(folder, kinds, up_to_bytes=CHECKED_AT_START_BYTES):
        await actor.repair(lambda: repair_databases(folder, kinds, thorough=marked))
        mark.unlink(missing_ok=True)
    try:
        importlib.import_module(f"talkak.actors.{actor.name}.main").start(actor)
    except Exception as error:
        if is_damage(error) and not marked:
            mark.touch()
            os._exit(1)  # the repair needs a process that has no database open
        raise
