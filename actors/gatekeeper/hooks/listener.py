"""The socket that hook programs connect to."""

import asyncio
import contextlib
import logging
import socket
from collections.abc import Awaitable, Callable

from talkak.actors.gatekeeper.hooks.call import HookInvocation
from talkak.actors.gatekeeper.hooks.install import hook_socket
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.failures import explain

MAX_REQUEST_BYTES = 64 * 2**20
log = logging.getLogger(__name__)


class WaitingHook:
    """A hook program that runs now. It leaves when it has its answer, or when the agent ends it."""

    def __init__(self, call: HookInvocation, writer: asyncio.StreamWriter) -> None:
        self.call, self._writer = call, writer
        self.left = False
        self.on_leave: Callable[[], object] = lambda: None

    def send(self, line: bytes) -> None:
        if not self.left:
            self._writer.write(line + b"\n")


def listen(actor: Actor, handle: Callable[[WaitingHook], Awaitable[None]]) -> None:
    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # A hook whose connection closes with no answer applies the rules by itself.
        with contextlib.closing(writer):
            try:
                size = int(await reader.readline())
                if size > MAX_REQUEST_BYTES:
                    raise ValueError("the request is too large")
                hook = WaitingHook(HookInvocation.decode(await reader.readexactly(size)), writer)
                await handle(hook)
            except (ValueError, LookupError, EOFError, ConnectionError) as error:
                return log.warning("A hook's request was not understood: %s", type(error).__name__)
            except Exception as error:
                return log.warning("%s", explain(error, actor.name))
            with contextlib.suppress(ConnectionError):
                await reader.read(1)
            hook.left = True
            return actor.run(hook.on_leave)

    # Bound before the actor answers its first ping, so that `talkak up` means that hooks are served.
    path, server = hook_socket(actor.home), socket.socket(socket.AF_UNIX)
    path.unlink(missing_ok=True)
    server.bind(str(path))
    server.listen(512)
    actor.run(lambda: asyncio.start_unix_server(serve, sock=server, backlog=512))
