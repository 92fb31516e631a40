"""The requests that open, close, type into and read a pane's session."""

import asyncio
import os
import re

from pydantic_core import to_json

from talkak.actors.pty_bridge.input_events import InputEvents
from talkak.actors.pty_bridge.options import CHANGED
from talkak.actors.pty_bridge.server import SESSION_FORMAT, Server, split_sessions
from talkak.actors.pty_bridge.temporary_resize import TemporaryResize
from talkak.actors.pty_bridge.tmux import Command, TmuxFailed, script
from talkak.actors.runtime.actor import Actor
from talkak.proto import config
from talkak.proto.bus.terminal_stream import check_paste
from talkak.proto.bus.wire import MAX_MESSAGE_BYTES
from talkak.proto.errors import Invalid, NotFound, Refused
from talkak.proto.host.environment import child_environment
from talkak.proto.message import Done
from talkak.proto.messages import terminal as m
from talkak.proto.settings.terminal import TerminalSettings

MAX_KEYS = 10_000
# Without ESC and the other controls, text can neither end its bracket nor press a key.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# tmux would type these names as text. Both agents take a line feed for Shift+Enter.
_KEY_NAMES = {"s-enter": "C-j", "s-tab": "BTab"}
_TERMINAL_VARIABLES = {"TERM": "tmux-256color", "COLORTERM": "truecolor"}
# With TMUX set, a `tmux kill-server` in one pane would end them all, and programs would hold back colours.
_HIDDEN_VARIABLES = ("TMUX", "TMUX_PANE", "TERM_PROGRAM", "TERM_PROGRAM_VERSION")


def preamble(server: Server) -> str:
    """Resets a terminal, and has it measure characters as this tmux does."""
    return "\x18\x1bc\x1b[?2027" + ("h" if server.clusters_graphemes else "l")


class SessionRequests:
    def __init__(self, actor: Actor, server: Server) -> None:
        self.input_events = InputEvents(actor)
        self._home, self._server = actor.home, server
        self._resizes = TemporaryResize(actor, server)
        self._opening = asyncio.Lock()
        self._typing = asyncio.Lock()

    async def terminals(self, _: m.TerminalList) -> m.Terminals:
        return m.Terminals(terminals=[session.terminal for session in (await self._server.look()).values()])

    async def open(self, request: m.TerminalOpen) -> m.Terminal:
        async with self._opening:
            known = (await self._server.look()).get(request.pane)
            if known and not (request.revive and known.terminal.ended):
                return known.terminal
            if not os.path.isdir(request.cwd):  # noqa: PTH112 (Path.is_dir raises for some bad paths)
                raise NotFound(f"There is no folder {request.cwd}. Choose another.")
            if not known and not re.fullmatch(r"[^\x00-\x1f#$.:\\]+", request.pane):
                raise Invalid(f"{request.pane!r} cannot name a pane. Use letters, digits and dashes.")
            start = ("respawn-pane", "-t", known.target) if known else ("new-session", "-d", "-s", request.pane)
            await self._server.run(
                ("set-option", "-g", "history-limit", str(self._history_lines())),
                # tmux expands formats in a folder's name, but not in the value of an option.
                ("set-option", "-g", "@folder", request.cwd),
                (*start, "-c", "#{@folder}", *_launch(request)),
                ("wait-for", "-S", CHANGED),
            )
            await self._server.look()
            return (await self._server.find(request.pane)).terminal

    async def close(self, request: m.TerminalClose) -> Done:
        async with self._opening:
            if known := (await self._server.look()).get(request.pane):
                await self._server.run(("kill-session", "-t", known.target))
        return Done()

    async def paste(self, request: m.TerminalPaste) -> Done:
        check_paste(len(request.text.encode()))
        text = _CONTROLS.sub("", request.text.replace("\r\n", "\n").replace("\r", "\n"))
        async with self._typing:
            target = (await self._server.find(request.pane)).target
            commands: list[Command] = [("send-keys", "-t", target, "Enter")] if request.enter else []
            if text:
                commands[:0] = [
                    ("set-buffer", "-b", "paste", "--", text),
                    ("paste-buffer", "-dp", "-b", "paste", "-t", target),
                ]
            return await self._type(request.pane, target, commands)

    async def keys(self, request: m.TerminalKeys) -> Done:
        if len(request.keys) > MAX_KEYS:
            raise Invalid(f"At most {MAX_KEYS:,} keys can be pressed at once. Send text with `talkak pane send`.")
        keys = [_KEY_NAMES.get(key.lower(), key) for key in request.keys]
        async with self._typing:
            target = (await self._server.find(request.pane)).target
            return await self._type(request.pane, target, [("send-keys", "-t", target, "--", *keys)] if keys else [])

    async def read(self, request: m.TerminalRead) -> m.Screen:
        target = (await self._server.find(request.pane)).target
        if request.roomy:
            await self._resizes.lend(target)
        first = str(-min(request.history, 2**31 - 1))
        capture = ("capture-pane", "-pe" if request.styled else "-p", "-S", first, "-t", target)
        terminal, screen = await self._in_session(request.pane, target, capture)
        lines = [screen.rstrip("\n"), terminal.epitaph if terminal.ended else ""]
        return m.Screen(text="\n".join(filter(None, lines)), title=terminal.title)

    async def history(self, request: m.TerminalHistory) -> m.History:
        target = (await self._server.find(request.pane)).target
        sizes = "#{pane_width} #{pane_height} #{history_size} #{alternate_on}"
        commands: list[Command] = [("display-message", "-p", "-t", target, sizes)]
        if request.text:
            capture = ("capture-pane", "-peJ", "-t", target)
            screen, everything = script(capture), script((*capture, "-S", "-"))
            commands.append(("if-shell", "-F", "-t", target, "#{alternate_on}", screen, everything))
        heading, _, text = (await self._in_session(request.pane, target, *commands))[1].partition("\n")
        columns, rows, lines, alternate = map(int, heading.split())
        while len(to_json(text)) > MAX_MESSAGE_BYTES * 0.9:  # the oldest lines give way
            text = text[len(text) // 4 :].partition("\n")[2]
        # tmux marks line-drawing characters with Shift Out, which selects the second character set.
        text = text and preamble(self._server) + "\x1b)0" + text.removesuffix("\n").replace("\n", "\r\n")
        return m.History(
            text=text, columns=columns, rows=rows, lines=0 if alternate else lines, full_screen=alternate > 0
        )

    async def _type(self, pane: str, target: str, commands: list[Command]) -> Done:
        # Tested within tmux: 3.3 crashes on a paste into a pane that has ended, and takes every session with it.
        guarded = (
            "if-shell",
            "-F",
            "-t",
            target,
            "#{pane_dead}",
            "",
            script(("copy-mode", "-q", "-t", target), *commands),
        )
        terminal, _ = await self._in_session(pane, target, guarded)
        if terminal.ended:
            raise Refused(f"The program in pane {pane} has ended. Start another with `talkak pane reopen {pane}`.")
        self.input_events.note(pane)
        return Done()

    async def _in_session(self, pane: str, target: str, *commands: Command) -> tuple[m.Terminal, str]:
        """The session as it was when the commands ran, and their output."""
        try:
            output = await self._server.run(
                ("has-session", "-t", target), ("display-message", "-p", "-t", target, SESSION_FORMAT), *commands
            )
        except TmuxFailed:
            await self._server.look()
            await self._server.find(pane)
            raise
        sessions, rest = split_sessions(output)
        return sessions[0].terminal, rest

    def _history_lines(self) -> int:
        try:
            return config.load(self._home, TerminalSettings).history_lines
        except Invalid:  # a slip in config.toml must not keep the user from the pane in which to mend it
            return TerminalSettings().history_lines


def _launch(request: m.TerminalOpen) -> list[str]:
    """The end of a `new-session` command: the environment, and an argv that no shell reads."""
    own = {"TALKAK_PANE_ID": request.pane, "TALKAK_FOLDER": request.cwd}
    env = child_environment(_TERMINAL_VARIABLES | request.env | own)
    hidden = [word for name in _HIDDEN_VARIABLES if name not in env for word in ("-u", name)]
    overwritten_by_tmux = [f"{name}={env[name]}" for name in ("PATH", "SHELL", "TERM") if name in env]
    # `env` would take a program with `=` in its name for a variable.
    argv = ["/bin/sh", "-c", 'exec "$@"', "sh", *request.argv] if "=" in request.argv[0] else request.argv
    variables = [word for name, value in env.items() for word in ("-e", f"{name}={value}")]
    return [*variables, "--", "/usr/bin/env", *hidden, *overwritten_by_tmux, *argv]
