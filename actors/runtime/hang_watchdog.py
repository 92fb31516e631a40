"""supervisord sees only exits. This also finds actors that hang, and kills them so that they are restarted."""

import asyncio
import contextlib
import logging
import os
import time
from collections.abc import Sequence

from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.runner import SHOW_STACKS
from talkak.proto import config
from talkak.proto.errors import Invalid, TalkakError
from talkak.proto.messages.actor import Ping
from talkak.proto.settings.health import HealthSettings

# A process that runs may only be busy, or on a machine that is swapping. A stopped one will never answer.
SILENT_SECONDS = 45
STACKS_SECONDS = 0.2
log = logging.getLogger(__name__)


class HangWatchdog:
    def __init__(self, actor: Actor, watched: Sequence[str]) -> None:
        self._actor, self._watched = actor, list(watched)
        self._silent_since: dict[str, tuple[int, float]] = {}
        actor.run(self._check_forever)

    async def _check_forever(self) -> None:
        while True:
            try:
                pause = config.load(self._actor.home, HealthSettings).check_seconds
            except Invalid:
                pause = HealthSettings().check_seconds
            await asyncio.sleep(pause)
            await asyncio.gather(*(self._check(name, min(pause, Ping.patience)) for name in self._watched))

    async def _check(self, name: str, patience: float) -> None:
        try:
            await self._actor.call(Ping(), to=name, seconds=patience)
            self._silent_since.pop(name, None)
        except TalkakError:
            try:
                await asyncio.to_thread(self._kill_if_hung, name)
            except TalkakError as error:
                log.debug("Cannot look at %s: %s", name, error)

    def _kill_if_hung(self, name: str) -> None:
        import psutil

        from talkak.proto.host.supervision import Supervisor

        supervisor = Supervisor(self._actor.home)
        pid = supervisor.program(name).pid
        if self._silent_since.get(name, (0, 0))[0] != pid:
            self._silent_since[name] = (pid, time.monotonic())
        try:
            stopped = pid and psutil.Process(pid).status() == psutil.STATUS_STOPPED
        except psutil.Error:
            return
        if pid and (stopped or time.monotonic() - self._silent_since[name][1] > SILENT_SECONDS):
            log.error("%s (process %d) does not answer, and is being restarted", name, pid)
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, SHOW_STACKS)
            time.sleep(STACKS_SECONDS)
            supervisor.kill_program(name)
