"""Keeps the tmux server running, and knows its sessions without polling.

One tmux client lists the sessions and then, in the same turn of the server, waits on a channel that hooks signal. It
ends on any change, or with the server.
"""

import asyncio
import contextlib
import os
import re
import signal
import time
from typing import NamedTuple

from talkak.actors.common.masking import mask
from talkak.actors.pty_bridge.options import CHANGED, SETUP
from talkak.actors.pty_bridge.tmux import Command, Tmux, TmuxFailed
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.process_exits import ExitWatch
from talkak.actors.runtime.sync_task import SyncTask
from talkak.proto.bus.socket import Callback
from talkak.proto.errors import NotFound
from talkak.proto.messages.terminal import Terminal, TerminalsChanged

# Names, folders and titles may hold any character, so fields end with a mark that no program can know.
_MARK = os.urandom(8).hex()
_FIELDS = (
    *("session_id", "session_name", "pane_pid", "pane_current_path", "session_path", "pane_current_command"),
    *("pane_dead", "pane_dead_status", "pane_dead_signal", "pane_title", "host"),
)
SESSION_FORMAT = "".join(f"#{{{field}}}{_MARK}" for field in _FIELDS) + "."
_LIST = ("list-sessions", "-F", SESSION_FORMAT)
_END = f"end{_MARK}"


class TmuxSession(NamedTuple):
    target: str  # by tmux's id, as some names cannot be targets
    terminal: Terminal


def split_sessions(output: str) -> tuple[list[TmuxSession], str]:
    """The sessions that were printed in `SESSION_FORMAT`, and whatever follows them."""
    *records, rest = output.split(f"{_MARK}.\n")
    return [_session(record) for record in records], rest


def _session(record: str) -> TmuxSession:
    key, name, pid, cwd, first_cwd, program, dead, status, killer, title, host = record.split(_MARK)
    if killer:  # a number on Linux, a name on macOS
        status = str(128 + int(killer if killer.isdigit() else signal.Signals[f"SIG{killer.upper()}"]))
    terminal = Terminal(
        pane=name,
        pid=int(pid),
        cwd=cwd or first_cwd,
        program="" if dead == "1" else program,
        ended=dead == "1",
        exit_code=int(status) if status and dead == "1" else None,
        title="" if title == host or not title else mask(title),
    )
    return TmuxSession(f"{key}:", terminal)


class Server:
    def __init__(self, actor: Actor, tmux: Tmux) -> None:
        self.sessions: dict[str, TmuxSession] = {}
        self.version = ""
        self.listeners: list[Callback] = []
        self._actor, self._tmux = actor, tmux
        self._ready = False
        self._starting = asyncio.Lock()
        self._announced: object = None
        self._exits: dict[int, ExitWatch] = {}
        self._watching = SyncTask(actor, "watching tmux", self._watch)
        self._watching.wake()

    @property
    def clusters_graphemes(self) -> bool:
        """Whether this tmux gives an emoji sequence the width of one emoji."""
        return tuple(map(int, re.findall(r"\d+", self.version))) >= (3, 4)

    async def run(self, *commands: Command) -> str:
        await self._start()
        return await self._tmux.run(*commands)

    async def look(self) -> dict[str, TmuxSession]:
        try:
            output = await self.run(_LIST)
        except TmuxFailed:
            self._ready = False  # it died a moment ago
            output = await self.run(_LIST)
        self._remember(output)
        return self.sessions

    async def find(self, pane: str) -> TmuxSession:
        if found := self.sessions.get(pane) or (await self.look()).get(pane):
            return found
        raise NotFound(f"No pane {pane!r} has a terminal. See `talkak pane list`.")

    def stop_if_empty(self) -> None:
        """Leave no process behind a Talkak that has no panes."""
        os.spawnve(os.P_WAIT, self._tmux.program, [*self._tmux.argv, "set", "-g", "exit-empty", "on"], self._tmux.env)

    async def _start(self) -> None:
        async with self._starting:
            if not self._ready:
                # The signal frees the client that a killed pty_bridge left waiting.
                commands = [*SETUP, ("wait-for", "-S", CHANGED), ("display-message", "-p", "#{pid} #{version}")]
                pid, self.version = (await self._tmux.run(*commands, start_server=True)).strip().split(" ", 1)
                self._tmux.use_program_of(int(pid))
                self._ready = True

    async def _watch(self) -> None:
        await self._start()
        client = await self._tmux.begin(_LIST, ("display-message", "-p", _END), ("wait-for", CHANGED))
        assert client.stdout
        with contextlib.suppress(asyncio.IncompleteReadError):
            self._remember((await client.stdout.readuntil(_END.encode())).decode(errors="replace"))
            self._actor.problems.pop("watching tmux", None)
            self._announce()
        await client.communicate()
        if client.returncode:
            self._ready = False
            self.sessions = {}
            await asyncio.sleep(0.05)  # a server that is told to end takes a moment to let go of its socket
        self._watching.wake()

    def _remember(self, output: str) -> None:
        self.sessions = {session.terminal.pane: session for session in split_sessions(output)[0]}

    def _announce(self) -> None:
        terminals = [session.terminal for session in self.sessions.values()]
        essence = [(terminal.pane, terminal.pid, terminal.ended, terminal.exit_code) for terminal in terminals]
        if essence != self._announced:
            self._announced = essence
            self._actor.publish(TerminalsChanged(terminals=terminals))
            self._watch_exits({terminal.pid for terminal in terminals if terminal.exit_code is None})
        for listener in list(self.listeners):
            self._actor.run(listener)

    # WORKAROUND: a tmux built with utempter can miss SIGCHLD while it closes a pane's PTY, and then never reports
    # that program's end. The end of any other child makes it look again.
    def _watch_exits(self, pids: set[int]) -> None:
        for pid in self._exits.keys() - pids:
            self._exits.pop(pid).close()
        for pid in pids - self._exits.keys():
            self._exits[pid] = ExitWatch(self._actor, pid, time.time(), self._nudge)

    def _nudge(self) -> None:
        self._actor.run(lambda: self.run(("run-shell", "-b", "true")))
