"""The byte socket. Each connection is one view, and gets a tmux client of its own on a PTY."""

import asyncio
import contextlib
import logging
import os
import struct
from typing import cast

from talkak.actors.pty_bridge.pty_client import PtyClient
from talkak.actors.pty_bridge.server import Server
from talkak.actors.pty_bridge.sessions import SessionRequests, preamble
from talkak.actors.pty_bridge.tmux import Tmux
from talkak.actors.runtime.actor import Actor
from talkak.proto.bus.terminal_stream import HEADER, MAX_COLUMNS, MAX_PASTE_BYTES, MAX_ROWS, SIZE, Frame
from talkak.proto.messages.terminal import TerminalPaste

# Output held for a view that lags. Past this the PTY is left unread; tmux then skips ahead and redraws.
WINDOW_BYTES = 2**20
READ_BYTES = 2**14
REATTACH_SECONDS = 0.2
SMALL_READ_BYTES, MANY_SMALL_READS, COUNTING_SECONDS, GATHER_SECONDS = 512, 60, 0.25, 0.008
_RECEIVED = memoryview(bytearray(READ_BYTES))
log = logging.getLogger(__name__)


class Attachment(asyncio.BufferedProtocol):
    def __init__(self, actor: Actor, tmux: Tmux, server: Server, sessions: SessionRequests) -> None:
        self._actor, self._tmux, self._server, self._sessions = actor, tmux, server, sessions
        self._loop = asyncio.get_running_loop()
        self._pane = ""
        self._size = (24, 80)
        self._client: PtyClient | None = None
        self._frames = bytearray()
        self._unwritten = b""
        self._counted_since, self._small_reads = 0.0, 0
        self._pasting = self._lagging = self._starting = False

    @property
    def _busy(self) -> bool:
        """Input must wait: for a paste, for room in the PTY, or for tmux to put the PTY in raw mode."""
        return self._pasting or self._starting or bool(self._unwritten)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._view = cast("asyncio.Transport", transport)
        self._view.set_write_buffer_limits(WINDOW_BYTES)
        self._server.listeners.append(self._attach)

    def connection_lost(self, exc: Exception | None) -> None:
        self._server.listeners.remove(self._attach)
        self._detach()

    def pause_writing(self) -> None:
        self._lagging = True
        if self._client:
            self._loop.remove_reader(self._client.fd)

    def resume_writing(self) -> None:
        self._lagging = False
        if self._client:
            self._loop.add_reader(self._client.fd, self._forward, self._client.fd)

    def get_buffer(self, sizehint: int) -> memoryview:
        """A plain protocol would map and unmap 256 KiB for each key."""
        return _RECEIVED

    def buffer_updated(self, nbytes: int) -> None:
        self._frames += _RECEIVED[:nbytes]
        self._take_frames()

    def _take_frames(self) -> None:
        """Handle the received frames in order, so that keys typed after a paste wait for the paste."""
        try:
            while len(self._frames) >= HEADER.size and not self._busy:
                kind, length = HEADER.unpack_from(self._frames)
                if length > MAX_PASTE_BYTES:
                    raise ValueError(f"a frame of {length:,} bytes")
                if len(self._frames) < (end := HEADER.size + length):
                    break
                body = bytes(self._frames[HEADER.size : end])
                del self._frames[:end]
                self._obey(Frame(kind), body)
        except (ValueError, struct.error) as error:
            log.warning("Dropped a view that sent a malformed frame: %s", error)
            self._view.abort()
        if self._busy:
            self._view.pause_reading()
        else:
            self._view.resume_reading()

    def _obey(self, kind: Frame, body: bytes) -> None:
        if kind is Frame.INPUT:
            self._write(body)
            self._small_reads = 0  # an echo must not wait
            self._sessions.input_events.note(self._pane)
        elif kind is Frame.REPORT:
            self._write(body)
        elif kind is Frame.PASTE:
            request = TerminalPaste(pane=self._pane, text=body.decode())
            self._pasting = True
            self._actor.run(lambda: self._paste(request))
        else:
            columns, rows = SIZE.unpack_from(body)
            self._size = (min(max(rows, 1), MAX_ROWS), min(max(columns, 1), MAX_COLUMNS))
            if self._client:
                self._client.resize(self._size)
            elif kind is Frame.ATTACH:
                self._pane = body[SIZE.size :].decode()
                self._attach()

    async def _paste(self, request: TerminalPaste) -> None:
        try:
            await self._sessions.paste(request)
        finally:
            self._pasting = False
            self._take_frames()

    def _write(self, data: bytes) -> None:
        if self._client:
            written = 0
            with contextlib.suppress(OSError):  # full, or the client has just ended, which the reader will see
                written = os.write(self._client.fd, data)
            self._unwritten = data[written:]
            if self._unwritten:
                self._loop.add_writer(self._client.fd, self._write_rest, self._client.fd)

    def _write_rest(self, fd: int) -> None:
        self._loop.remove_writer(fd)
        self._write(self._unwritten)
        self._take_frames()

    def _attach(self) -> None:
        """Start a tmux client if the pane has a session. Runs again after each change of the sessions."""
        session = self._server.sessions.get(self._pane)
        if self._client or not session or self._view.is_closing():
            return
        argv = [*self._tmux.attaching_argv, "-N", "attach-session", "-t", session.target]
        self._client = client = PtyClient(argv, self._tmux.env, self._size)
        self._actor.run(lambda: client.started, f"attaching to pane {self._pane}")
        self._starting = True
        self._view.write(preamble(self._server).encode())
        if not self._lagging:
            self.resume_writing()

    def _forward(self, fd: int) -> None:
        try:
            data = os.read(fd, READ_BYTES)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if data:
            self._view.write(data)
            if self._starting:
                self._starting = False
                self._take_frames()
            if len(data) < SMALL_READ_BYTES:
                self._batch_small_reads(fd)
        else:
            self._detach()
            self._view.write(preamble(self._server).encode())  # wipes tmux's farewell
            self._take_frames()
            self._actor.after(REATTACH_SECONDS, self._attach)

    def _batch_small_reads(self, fd: int) -> None:
        """In a flood tmux sends thousands of cursor moves a second. Waking for each would take CPU from it."""
        if (now := self._loop.time()) > self._counted_since + COUNTING_SECONDS:
            self._counted_since, self._small_reads = now, 0
        self._small_reads += 1
        if self._small_reads > MANY_SMALL_READS:
            self._loop.remove_reader(fd)
            self._loop.call_later(GATHER_SECONDS, lambda: None if self._lagging else self.resume_writing())

    def _detach(self) -> None:
        if client := self._client:
            self._client, self._unwritten, self._starting = None, b"", False
            self._loop.remove_reader(client.fd)
            self._loop.remove_writer(client.fd)
            self._actor.run(client.close)
