"""In: `terminal.*` requests, and views on the byte socket. Out: `terminal.changed`. Owns the tmux server.

It stores nothing, as tmux holds every session. After a crash the views connect again and tmux redraws them.
"""

import asyncio

from talkak.actors.pty_bridge.server import Server
from talkak.actors.pty_bridge.sessions import SessionRequests
from talkak.actors.pty_bridge.stream import Attachment
from talkak.actors.pty_bridge.tmux import Tmux
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.erasures import follow_erasures
from talkak.proto.bus.terminal_stream import stream_socket
from talkak.proto.errors import Unavailable
from talkak.proto.messages import terminal as m
from talkak.proto.messages.actor import Finding


def start(actor: Actor) -> None:
    tmux = Tmux(actor.home)
    server = Server(actor, tmux)
    sessions = SessionRequests(actor, server)

    actor.serve(m.TerminalList, sessions.terminals)
    actor.serve(m.TerminalOpen, sessions.open)
    actor.serve(m.TerminalClose, sessions.close)
    actor.serve(m.TerminalPaste, sessions.paste)
    actor.serve(m.TerminalKeys, sessions.keys)
    actor.serve(m.TerminalRead, sessions.read)
    actor.serve(m.TerminalHistory, sessions.history)
    follow_erasures(actor, lambda erased: _clear_titles(server, erased.panes))
    actor.on_check(lambda: _check(server, tmux))
    actor.on_close(server.stop_if_empty)

    listen = asyncio.get_running_loop().create_unix_server
    actor.run(lambda: listen(lambda: Attachment(actor, tmux, server, sessions), stream_socket(actor.home)))


async def _clear_titles(server: Server, panes: set[str]) -> None:
    """An agent titles its terminal after the session's topic."""
    for pane, session in (await server.look()).items():
        if pane in panes:
            await server.run(("select-pane", "-t", session.target, "-T", ""))


async def _check(server: Server, tmux: Tmux) -> list[Finding]:
    try:
        sessions = await server.look()
    except Unavailable as error:
        remedy = "Install tmux 3.3a or later. If tmux was upgraded while panes ran, end its old server."
        return [Finding(subject="tmux server", level="error", detail=str(error), remedy=remedy)]
    if (installed := await tmux.version_on_disk()) != server.version:
        effect = "Panes work on." if tmux.attaching_argv != tmux.argv else "Panes may stay blank in the window."
        detail = f"It is tmux {server.version}, and {installed} is installed. {effect}"
        remedy = "When no agent is at work, run `talkak down --close-panes` and `talkak up`."
        return [Finding(subject="tmux server", level="warning", detail=detail, remedy=remedy)]
    return [Finding(subject="tmux server", level="ok", detail=f"It answers; panes: {len(sessions)}.")]
