"""Keeps the panes on record and the sessions on the tmux server the same set."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Collection
from pathlib import Path

from talkak.actors.common.masking import MASK, mask, mask_arguments
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.process_exits import lives
from talkak.actors.workspace import edits
from talkak.actors.workspace.grants import existing_folder, grants
from talkak.actors.workspace.store import WorkspaceStore
from talkak.actors.workspace.tasks.checkout import Checkout
from talkak.proto.errors import Invalid, Refused, TalkakError
from talkak.proto.message import Done
from talkak.proto.messages.launch import LaunchPlan
from talkak.proto.messages.terminal import TerminalClose, TerminalList, TerminalOpen
from talkak.proto.messages.workspace import RECOVERED, Pane, PaneClose, PaneNew, PaneReopen, Workspace

ENDING_SECONDS = 3
log = logging.getLogger(__name__)


class Panes:
    def __init__(self, actor: Actor, store: WorkspaceStore) -> None:
        self._actor, self._store = actor, store
        # Reconciling must not see a pane that is half opened or half closed.
        self._turn = asyncio.Lock()

    async def new(self, request: PaneNew, run: list[str] | None = None) -> Pane:
        """`run` is what really starts, if that is more than the command on record."""
        if any("\0" in word for word in request.command):
            raise Invalid("A command cannot hold a NUL character. Remove it.")
        async with self._turn:
            if known := next((pane for pane in self._store.current.panes if pane.id == request.id), None):
                return known
            project = self._store.current.project(request.project)
            cwd = request.cwd or (await self.folder_of(request.beside) if request.beside else _first(project.folders))
            cwd = existing_folder(cwd)
            start_commit = await _head(cwd, self._store.current)
            inside = (tree.name for tree in project.worktrees if Path(cwd).is_relative_to(tree.path))
            pane = Pane(
                id=request.id,
                project=project.id,
                cwd=cwd,
                name=mask(request.name),
                command=mask_arguments(request.command),  # it may hold an agent's first prompt
                worktree=next(inside, None),
                start_commit=start_commit,
                created_at=time.time(),
            )
            self._store.commit(edits.add_pane(self._store.current, pane, request.beside, request.side))
            try:
                await self._open(pane, run or request.command)
            except TalkakError:
                self._store.commit(edits.remove_pane(self._store.current, self._store.current.pane(pane.id)))
                raise
            return pane

    async def reopen(self, request: PaneReopen) -> Done:
        async with self._turn:
            pane = self._store.current.pane(request.pane)
            if any(t.pane == pane.id and not t.ended for t in (await self._actor.call(TerminalList())).terminals):
                raise Refused(f"Pane {pane.id} is still running. End its program first.")
            if request.command == pane.command and any(MASK in word for word in pane.command):
                raise Refused("Its command held a secret, which Talkak does not keep. Open a shell, and type it again.")
            await self._open(pane, request.command, revive=True)
        return Done()

    async def close(self, request: PaneClose) -> Done:
        async with self._turn:
            await self._actor.call(TerminalClose(pane=self._store.current.pane(request.pane).id))
            self._store.commit(edits.remove_pane(self._store.current, self._store.current.pane(request.pane)))
        return Done()

    async def close_and_wait(self, panes: Collection[str]) -> None:
        """Close them, and give their programs a moment to write what they write as they end."""
        import psutil

        now, pids = time.time(), []
        for terminal in (await self._actor.call(TerminalList())).terminals:
            if terminal.pane in panes and not terminal.ended:
                with contextlib.suppress(psutil.Error):
                    pids += [
                        terminal.pid,
                        *(child.pid for child in psutil.Process(terminal.pid).children(recursive=True)),
                    ]
        for pane in panes:
            await self.close(PaneClose(pane=pane))
        while time.time() < now + ENDING_SECONDS and any(lives(pid, now) for pid in pids):
            await asyncio.sleep(0.02)

    async def reconcile(self, *, reopen: bool) -> None:
        """Adopt sessions that nothing lists. With `reopen`, give a shell to each pane that has lost its session.

        A shell, not the pane's command: running that again is for the user to ask.
        """
        async with self._turn:
            sessions = {terminal.pane: terminal for terminal in (await self._actor.call(TerminalList())).terminals}
            for name in sorted(sessions.keys() - {pane.id for pane in self._store.current.panes}):
                log.warning("Recovered the unlisted session %r", name)
                adopted = Pane(id=name, project=RECOVERED, cwd=sessions[name].cwd, created_at=time.time())
                self._store.commit(edits.add_pane(self._store.current, adopted))
            for pane in self._store.current.panes if reopen else ():
                if pane.id not in sessions:
                    await self._open(pane, [])

    async def folder_of(self, pane_id: str) -> str:
        """Where the user is in that pane now."""
        pane, terminals = self._store.current.pane(pane_id), (await self._actor.call(TerminalList())).terminals
        return _first([*(terminal.cwd for terminal in terminals if terminal.pane == pane.id), pane.cwd], existing=True)

    async def _open(self, pane: Pane, command: list[str], *, revive: bool = False) -> None:
        launch = await self._actor.call(LaunchPlan(pane=pane.id, project=pane.project, command=command))
        cwd = _first([pane.cwd, *self._store.current.project(pane.project).folders], existing=True)
        await self._actor.call(TerminalOpen(pane=pane.id, cwd=cwd, argv=launch.argv, env=launch.env, revive=revive))


async def _head(folder: str, workspace: Workspace) -> str | None:
    try:
        checkout = await Checkout.granted(folder, grants(workspace))
        return await checkout.commit() if checkout else None
    except TalkakError:  # a pane needs neither git nor a sound repo
        return None


def _first(folders: list[str], *, existing: bool = False) -> str:
    return next((folder for folder in folders if folder and (not existing or Path(folder).is_dir())), str(Path.home()))
