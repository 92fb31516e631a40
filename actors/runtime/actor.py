"""What an actor's `start` is handed: the bus, timers and its folder. Everything runs on one asyncio loop."""

import asyncio
import inspect
import logging
import os
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from pathlib import Path
from typing import Any, TypeVar

import zmq

from talkak.actors.runtime.failures import explain
from talkak.actors.runtime.request_socket import RequestSocket
from talkak.proto.bus import wire
from talkak.proto.bus.connection import BusConnection, EventT
from talkak.proto.bus.socket import Callback, Frames, LoopSocket, new_socket
from talkak.proto.errors import Invalid, NotFound, TalkakError, Unavailable
from talkak.proto.host.agent_check import refuse_agent
from talkak.proto.host.build import installed_build
from talkak.proto.host.paths import Home
from talkak.proto.message import Done, Event, Model, ReplyT, Request, new_id
from talkak.proto.messages.actor import Backlog, CatchUp, Check, Finding, Findings, FinishErasing, Hello, Ping, Vitals

RequestT = TypeVar("RequestT", bound=Request[Any])
log = logging.getLogger(__name__)


class AsyncioLoop:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()

    def watch(self, fd: int, readable: Callback) -> Callback:
        self._loop.add_reader(fd, readable)
        return lambda: self._loop.remove_reader(fd)

    def later(self, seconds: float, fire: Callback) -> Callback:
        return (self._loop.call_later(seconds, fire) if seconds else self._loop.call_soon(fire)).cancel


class Actor:
    """Any callback given to an actor may be a plain or an `async` function. No exception in one ends the process."""

    def __init__(self, name: str, home: Home, restarts: int = 0) -> None:
        self.name, self.home = name, home
        self.loop, self.build = AsyncioLoop(), installed_build()
        self.problems: dict[str, str] = {}  # what keeps it from its job now, shown by `talkak status`
        self._link = BusConnection(self.loop, home)
        self._vitals = Vitals(
            pid=os.getpid(), boot=new_id(""), started_at=time.time(), restarts=restarts, build=self.build
        )
        self._handlers: dict[bytes, tuple[type[Request[Any]], Callable[[Any], Any]]] = {}
        self._checks: list[Callable[[], Iterable[Finding] | Awaitable[Iterable[Finding]]]] = []
        self._on_close: list[Callback] = []
        self._counts: Counter[str] = Counter()
        self._tasks: set[asyncio.Future[Any]] = set()
        self._refusal: TalkakError | None = None
        self._greeting = self._listening = self._repairing = False
        self._publisher = LoopSocket(
            self.loop, new_socket(zmq.XPUB, immediate=1, sndhwm=100_000, xpub_verbose=1), self._subscribed
        )
        self._router = RequestSocket(
            self.loop, new_socket(zmq.ROUTER, maxmsgsize=4 * wire.MAX_MESSAGE_BYTES), self._requested
        )
        self.serve(Ping, self._ping)
        self.serve(Check, self._check)
        self.serve(CatchUp, lambda _: Backlog())
        self.serve(FinishErasing, lambda _: Done())

    @property
    def store(self) -> Path:
        folder = self.home.store(self.name)
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder

    def serve(self, kind: type[RequestT], handler: Callable[[RequestT], Model | Awaitable[Model]]) -> None:
        """A `TalkakError` that the handler raises is the reply. An `async` handler holds up no other request."""
        self._handlers[kind.route.encode()] = (kind, handler)

    def on_check(self, check: Callable[[], Iterable[Finding] | Awaitable[Iterable[Finding]]]) -> None:
        """Add findings to `talkak doctor`."""
        self._checks.append(check)

    def on_close(self, callback: Callback) -> None:
        self._on_close.append(callback)

    def publish(self, event: Event) -> None:
        self._counts[event.topic] += 1
        envelope = {"sender": self.name, "boot": self._vitals.boot, "seq": self._counts[event.topic]}
        stamped = event.model_copy(update=envelope | {"sent_at": time.time()})
        self._publisher.send([event.topic.encode(), wire.encode(stamped)])

    def follow(
        self, kind: type[EventT], on_event: Callable[[EventT], object], resync: Callback | None = None
    ) -> Callback:
        """`resync` runs once the sender is heard, and after its restart or any gap: take a snapshot there."""
        return self._link.follow(
            kind,
            lambda event: self.run(lambda: on_event(event), f"handling {kind.topic}"),
            (lambda: self.run(resync, f"taking a snapshot for {kind.topic}")) if resync else None,
        )

    async def call(self, request: Request[ReplyT], *, to: str = "", seconds: float | None = None) -> ReplyT:
        reply: asyncio.Future[ReplyT] = asyncio.get_running_loop().create_future()

        def answered(value: ReplyT) -> None:
            if not reply.done():
                reply.set_result(value)

        def failed(error: TalkakError) -> None:
            if not reply.done():
                reply.set_exception(error)

        self._link.ask(request, answered, failed, to=to, seconds=seconds)
        return await reply

    def after(self, seconds: float, callback: Callback) -> Callback:
        """Returns a function that cancels."""
        return self.loop.later(seconds, lambda: self.run(callback))

    def run(self, callback: Callback, doing: str = "") -> None:
        """Call `callback` now, and go on in the background if it is `async`.

        A failure is logged with `doing`, or else with the callback's name.
        """
        context = doing or getattr(callback, "__qualname__", type(callback).__name__)
        self._settle(callback, lambda _: None, lambda error: log.warning("%s failed: %s", context, error))

    def refuse_everything(self, cause: TalkakError) -> None:
        log.error("%s cannot start: %s", self.name, cause)
        self._refusal, self.problems["start"] = Unavailable(str(cause)), str(cause)

    async def repair(self, work: Callback) -> None:
        """Run it in a thread before the actor starts. Pings are answered meanwhile, or it would be killed as hung."""
        self._refusal, self._repairing = Unavailable(f"{self.name} is repairing a damaged store. Try again."), True
        self._listen()
        try:
            await asyncio.to_thread(work)
        except Exception as error:
            log.error("The repair failed: %s", explain(error, self.name))
        self._refusal, self._repairing = None, False

    def open(self) -> None:
        self._listen()
        if not self._refusal:
            self._publisher.socket.connect(self.home.publish_address)
        self._publisher.look_again()

    def close(self) -> None:
        for callback in self._on_close:
            self.run(callback)

    def _listen(self) -> None:
        if not self._listening:
            self._listening = True
            self._router.socket.bind(self.home.address(self.name))
            self._router.look_again()

    def _ping(self, _: Ping) -> Vitals:
        problem = next(iter(self.problems.values()), None)
        return self._vitals.model_copy(update={"problem": problem, "repairing": self._repairing})

    def _requested(self, frames: Frames) -> None:
        # Whatever precedes the empty frame is the sender's own envelope, as with any REP socket.
        split = frames.index(b"", 1) + 1 if b"" in frames[1:] else 1
        envelope, body = frames[:split], frames[split:]
        self._settle(
            lambda: self._dispatch(body),
            lambda reply: self._router.send([*envelope, wire.OK, wire.encode(reply)]),
            lambda error: self._router.send([*envelope, *wire.error_frames(error)]),
        )

    def _dispatch(self, body: Frames) -> object:
        if len(body) != 2:
            raise Invalid(f"A request has two frames, its route and its JSON; this one has {len(body)}.")
        if self._refusal and body[0] != Ping.route.encode():
            raise self._refusal
        if body[0] not in self._handlers:
            route = body[0][:80].decode(errors="replace")
            raise NotFound(f"{self.name} serves no request {route!r}. See `talkak bus schema`.")
        kind, handler = self._handlers[body[0]]
        request, sender = wire.decode(kind, body[1]), self._router.sender_pid
        return _serve_user(handler, request, sender) if sender and request.needs_user() else handler(request)

    def _settle(self, work: Callback, done: Callable[[Any], object], failed: Callable[[TalkakError], object]) -> None:
        async def finish(pending: Awaitable[object]) -> None:
            try:
                done(await pending)
            except Exception as error:
                failed(explain(error, self.name))

        try:
            result = work()
            if inspect.isawaitable(result):
                self._keep(finish(result))
            else:
                done(result)
        except Exception as error:
            failed(explain(error, self.name))

    def _keep(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _subscribed(self, frames: Frames) -> None:
        if frames[0] in (b"\x01", b"\x01" + Hello.topic.encode()) and not self._greeting:
            self._greeting = True
            self.loop.later(0, self._greet)

    def _greet(self) -> None:
        self._greeting = False
        self.publish(Hello(counts=dict(self._counts)))

    async def _check(self, _: Check) -> Findings:
        findings: list[Finding] = []
        for check in self._checks:
            found = check()
            findings += await found if inspect.isawaitable(found) else found
        return Findings(findings=findings)


async def _serve_user(handler: Callable[[Any], object], request: Request[Any], sender_pid: int) -> object:
    await asyncio.to_thread(refuse_agent, request.user_only, sender_pid)
    reply = handler(request)
    return await reply if inspect.isawaitable(reply) else reply
