"""Keeps the panes on record and the sessions on the tmux server the same set."""

import asyncio
import logging
import time
from pathlib import Path

from talkak.actors.common.git import git
from talkak.actors.common.grants import GrantedFolders
from talkak.actors.common.masking import MASK, mask, mask_arguments
from talkak.actors.runtime.actor import Actor
from talkak.actors.workspace import edits
from talkak.actors.workspace.disk import Disk
from talkak.actors.workspace.start_commit import NeedsGit, read_start_commit
from talkak.actors.workspace.store import WorkspaceStore
from talkak.proto.errors import Invalid, Refused, TalkakError
from talkak.proto.message import Done
from talkak.proto.messages.launch import LaunchPlan
from talkak.proto.messages.terminal import TerminalClose, TerminalList, TerminalOpen
from talkak.proto.messages.workspace import RECOVERED, Pane, PaneClose, PaneNew, PaneNewWithSetup, PaneReopen

# $1 is the set-up command, and $2 a file that tells of its failure. The rest is what the pane runs after it.
_SET_UP_THEN_RUN = """\
printf '$ %s\\n' "$1"
sh -c "$1" || {
    printf '\\nSet-up failed with exit code %s. Press Enter to go on anyway. ' $?
    if [ -n "$2" ]; then : >"$2"; read -r _; rm -f "$2"; else read -r _; fi
}
shift 2
exec "$@"
"""
log = logging.getLogger(__name__)


class Panes:
    def __init__(self, actor: Actor, store: WorkspaceStore) -> None:
        self._actor, self._store = actor, store
        self._folders, self._repos = Disk(), Disk()
        # Reconciling must not see a pane that is half opened or half closed.
        self._turn = asyncio.Lock()

    async def new(self, request: PaneNew) -> Pane:
        if any("\0" in word for word in request.command):
            raise Invalid("A command cannot hold a NUL character. Remove it.")
        pane = self._known(request.id) or await self._describe(request)
        async with self._turn:
            if known := self._known(request.id):
                return known
            self._store.commit(
                edits.add_pane(self._store.current, pane, request.beside, request.side, self._store.room)
            )
            try:
                await self._open(pane, await self._after_setup(pane, request), pane.cwd)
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
            await self._open(pane, request.command, await self._folder_to_reopen(pane), revive=True)
        return Done()

    async def close(self, request: PaneClose) -> Done:
        async with self._turn:
            await self._actor.call(TerminalClose(pane=self._store.current.pane(request.pane).id))
            self._store.commit(edits.remove_pane(self._store.current, self._store.current.pane(request.pane)))
        return Done()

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
                    await self._open(pane, [], await self._folder_to_reopen(pane))

    def _known(self, pane_id: str) -> Pane | None:
        return next((pane for pane in self._store.current.panes if pane.id == pane_id), None)

    async def _describe(self, request: PaneNew) -> Pane:
        """The record of the pane that `request` asks for."""
        project = self._store.current.project(request.project)
        default = next(iter(project.folders), str(Path.home()))
        asked = request.cwd or (await self._present_folder(request.beside) if request.beside else default)
        cwd = await self._folders.existing_folder(asked)
        return Pane(
            id=request.id,
            project=project.id,
            cwd=cwd,
            name=mask(request.name),
            command=mask_arguments(request.command),  # it may hold an agent's first prompt
            worktree=next((tree.name for tree in project.worktrees if Path(cwd).is_relative_to(tree.path)), None),
            start_commit=await self._start_commit(request.id, cwd),
            created_at=time.time(),
        )

    async def _start_commit(self, pane_id: str, cwd: str) -> str | None:
        granted = GrantedFolders.of(self._store.current)
        try:
            return (await self._repos.read_each(lambda folder: read_start_commit(granted, folder), [cwd])).get(cwd)
        except NeedsGit:
            self._actor.run(lambda: self._add_start_commit_later(pane_id, cwd))
            return None

    async def _add_start_commit_later(self, pane_id: str, cwd: str) -> None:
        commit = (await git(cwd, "rev-parse", "--verify", "--quiet", "HEAD", ok=(0, 1))).strip()
        async with self._turn:
            if commit and (pane := self._known(pane_id)):
                self._store.commit(edits.with_pane(self._store.current, pane, start_commit=commit))

    async def _present_folder(self, pane_id: str) -> str:
        """Where the user is in that pane now."""
        pane, terminals = self._store.current.pane(pane_id), (await self._actor.call(TerminalList())).terminals
        folders = [*(terminal.cwd for terminal in terminals if terminal.pane == pane.id), pane.cwd]
        return await self._folders.first_folder(folders) or str(Path.home())

    async def _folder_to_reopen(self, pane: Pane) -> str:
        folders = [pane.cwd, *self._store.current.project(pane.project).folders]
        return await self._folders.first_folder(folders) or str(Path.home())

    async def _after_setup(self, pane: Pane, request: PaneNew) -> list[str]:
        """A command that runs the request's set-up, if it has one, and then its command."""
        if not isinstance(request, PaneNewWithSetup) or not request.setup:
            return request.command
        launch = await self._actor.call(LaunchPlan(pane=pane.id, project=pane.project, command=request.command))
        assignments = [f"{name}={value}" for name, value in launch.env.items()]
        return [
            "sh",
            "-c",
            _SET_UP_THEN_RUN,
            "set-up",
            request.setup,
            request.failure_file,
            "env",
            *assignments,
            *launch.argv,
        ]

    async def _open(self, pane: Pane, command: list[str], cwd: str, *, revive: bool = False) -> None:
        launch = await self._actor.call(LaunchPlan(pane=pane.id, project=pane.project, command=command))
        task = self._store.current.task_around(cwd)
        env = launch.env | (task.variables if task else {})
        await self._actor.call(TerminalOpen(pane=pane.id, cwd=cwd, argv=launch.argv, env=env, revive=revive))
