"""Lends room to a pane that is too small to show an agent's dialog. Meanwhile its view shows the part at the cursor."""

import contextlib
from functools import partial

from talkak.actors.pty_bridge.options import COLUMNS, ROWS
from talkak.actors.pty_bridge.server import Server
from talkak.actors.pty_bridge.tmux import TmuxFailed
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.sync_task import SyncTask
from talkak.proto.bus.socket import Callback

LOAN_SECONDS = 2


class TemporaryResize:
    def __init__(self, actor: Actor, server: Server) -> None:
        self._actor, self._server = actor, server
        self._loans: dict[str, Callback] = {}  # tmux's target -> the function that cancels its timer
        SyncTask(actor, "taking back lent room", self._take_back_all).wake()

    async def lend(self, target: str) -> None:
        """Enlarge the pane. It gets its own size back `LOAN_SECONDS` after the last call."""
        if cancel := self._loans.get(target):
            cancel()
        self._loans[target] = self._actor.after(LOAN_SECONDS, partial(self._take_back, target))
        with contextlib.suppress(TmuxFailed):  # the pane was closed, which the read that follows will say
            size = ("display-message", "-p", "-t", target, "#{window_width} #{window_height}")
            columns, rows = map(int, (await self._server.run(("has-session", "-t", target), size)).split())
            larger = ("-x", str(max(columns, COLUMNS)), "-y", str(max(rows, ROWS)))
            # The size is read each time, because the end of one loan can overtake the start of the next.
            if columns < COLUMNS or rows < ROWS:
                await self._server.run(("resize-window", "-t", target, *larger))

    async def _take_back(self, target: str) -> None:
        self._loans.pop(target, None)
        with contextlib.suppress(TmuxFailed):
            await self._server.run(("set-option", "-wu", "-t", target, "window-size"))

    async def _take_back_all(self) -> None:
        """Restore the panes that an earlier pty_bridge had enlarged when it was killed."""
        fixed = ("list-windows", "-a", "-f", "#{==:#{window-size},manual}", "-F", "#{session_id}:")
        with contextlib.suppress(TmuxFailed):  # there is no session
            for target in set((await self._server.run(fixed)).split()) - self._loans.keys():
                await self._take_back(target)
