"""Work that brings a store up to date with its source, and may be asked for at any time."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.failures import explain
from talkak.proto.errors import TalkakError, Unavailable

FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.25, 5.0
log = logging.getLogger(__name__)


class SyncTask:
    """Runs one at a time. Wakes during a run make one more run, and a run that fails is retried with a pause."""

    def __init__(self, actor: Actor, name: str, work: Callable[[], Awaitable[object]]) -> None:
        self._actor, self._name, self._work = actor, name, work
        self._woken = asyncio.Event()
        self._waiters: list[asyncio.Future[TalkakError | None]] = []
        self.busy = False

    def wake(self, *_: object) -> None:
        self._woken.set()
        if not self.busy:
            self.busy = True
            self._actor.run(self._run)

    async def finish(self) -> None:
        """Wait for a run that starts after this call, and raise its failure."""
        waiter: asyncio.Future[TalkakError | None] = asyncio.get_running_loop().create_future()
        self._waiters.append(waiter)
        self.wake()
        if failure := await waiter:
            raise failure

    async def _run(self) -> None:
        pause = FIRST_PAUSE_SECONDS
        while self._woken.is_set():
            self._woken.clear()
            waiters, self._waiters = self._waiters, []
            failure = await self._attempt()
            for waiter in waiters:
                if not waiter.done():
                    waiter.set_result(failure)
            if failure:
                cancel = self._actor.after(pause, self._woken.set)
                await self._woken.wait()
                cancel()
                pause = min(pause * 2, LONGEST_PAUSE_SECONDS)
        self.busy = False

    async def _attempt(self) -> TalkakError | None:
        try:
            await self._work()
        except Exception as error:
            failure = explain(error, self._actor.name)
            log.warning("%s will be retried: %s", self._name, failure)
            # Another actor that is away shows as that actor's problem, not this one's.
            if not isinstance(failure, Unavailable):
                self._actor.problems[self._name] = str(failure)
            return failure
        self._actor.problems.pop(self._name, None)
        return None
