"""Runs the SDK's server for the relays: `python -m talkak.ui.mcp.host [SOCKET]`.

It exits when it is not used, and when its standard input ends, which is a pipe from supervisord or from a relay.
"""

import asyncio
import contextlib
import json
import os
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, NoReturn, cast

from mcp.server.stdio import stdio_server
from mcp.types import INVALID_REQUEST, PARSE_ERROR

from talkak.proto.host.paths import Home
from talkak.ui.mcp.relay import DONE, KEEP, MAX_LINE_BYTES
from talkak.ui.mcp.server import make_server
from talkak.ui.mcp.tools import Caller

IDLE_SECONDS = 20
ANSWER_SECONDS = 150
_INITIALIZED = '{"jsonrpc":"2.0","method":"notifications/initialized"}'


class _Exchange:
    """Stands in for the stdin and stdout of a session that has one request after its handshake."""

    def __init__(self, handshake: str, request: str) -> None:
        self._handshake, self._request = handshake, request
        self._replies: asyncio.Queue[str] = asyncio.Queue()
        self.reply = ""

    async def __aiter__(self) -> AsyncIterator[str]:
        if self._handshake:
            yield self._handshake
            await self._replies.get()
            yield _INITIALIZED
        yield self._request
        self.reply = await self._replies.get()

    async def write(self, line: str) -> None:
        self._replies.put_nowait(line)

    async def flush(self) -> None:
        """Nothing is buffered."""


async def answer(caller: Caller, handshake: str, line: str) -> bytes:
    if not line:
        return DONE
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return _error(PARSE_ERROR, f"The line is not JSON, or is past the limit of {MAX_LINE_BYTES:,} bytes.")
    if isinstance(message, dict) and not ("id" in message and "method" in message):
        return DONE  # a notification: with one request at a time, there is nothing to cancel or to be told
    if not isinstance(message, dict) or type(message["id"]) not in (int, str):
        return _error(INVALID_REQUEST, "A request is one object, with a number or a string as its id.")
    opening = message["method"] == "initialize"
    exchange, server = _Exchange("" if opening else handshake, line), make_server(caller)
    async with asyncio.timeout(ANSWER_SECONDS), stdio_server(cast("Any", exchange), cast("Any", exchange)) as streams:
        await server.run(streams[0], streams[1], server.create_initialization_options())
    return (KEEP if opening else DONE) + exchange.reply.encode()


def _error(code: int, message: str) -> bytes:
    return (
        DONE + json.dumps({"jsonrpc": "2.0", "id": None, "error": {"code": code, "message": message}}).encode() + b"\n"
    )


async def host(address: Path) -> None:
    used, serving = asyncio.Event(), set[asyncio.StreamWriter]()

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        serving.add(writer)
        try:
            who, handshake, line = [(await reader.readline()).decode(errors="replace").strip("\r\n") for _ in range(3)]
            if who:
                pane, cwd = (bytes.fromhex(part).decode(errors="replace") for part in who.split(" "))
                writer.write(await answer(Caller(pane or None, cwd), handshake, line))
                await writer.drain()
        except ConnectionError:
            pass  # its agent has gone
        finally:
            writer.close()
            serving.remove(writer)
            used.set()

    def leave() -> NoReturn:
        """At once: a relay that connects in this instant tries again, and has the next host started."""
        address.unlink(missing_ok=True)
        os._exit(0)

    await asyncio.start_unix_server(serve, address, limit=2 * MAX_LINE_BYTES)
    asyncio.get_running_loop().add_reader(0, lambda: None if os.read(0, 4096) else leave())
    while True:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(used.wait(), IDLE_SECONDS)
        if not used.is_set() and not serving:
            leave()
        used.clear()


if __name__ == "__main__":
    asyncio.run(host(Path(sys.argv[1]) if sys.argv[1:] else Home.from_environment().socket("mcp")))
