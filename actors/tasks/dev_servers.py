"""`task.run`: a task's dev server, in a pane of its own."""

import asyncio
import time

from talkak.actors.runtime.actor import Actor
from talkak.actors.tasks.life.listing import TaskListing
from talkak.actors.tasks.task_records import task_settings
from talkak.actors.tasks.worktrees import processes
from talkak.actors.tasks.worktrees.locating import task_checkout
from talkak.proto.errors import Refused, TalkakError
from talkak.proto.messages.task_actions import DevServer, TaskRun
from talkak.proto.messages.tasks import Task
from talkak.proto.messages.terminal import Terminal, TerminalList
from talkak.proto.messages.workspace import PaneNew, PaneReopen

PANE_NAME = "dev server"
WAIT_SECONDS, LOOK_SECONDS = 10, 0.1
OTHER_PORT_SECONDS = 1  # a server may open a debugger's port before its own


class DevServers:
    def __init__(self, actor: Actor, listing: TaskListing) -> None:
        self._actor, self._listing = actor, listing
        self._opening = asyncio.Lock()
        actor.serve(TaskRun, self._run)

    async def _run(self, request: TaskRun) -> DevServer:
        async with self._opening:
            task = await self._listing.find(request.task, request.project)
            pane = await self._pane(task)
        port = await self._await_port(task, pane)
        url = f"http://localhost:{port or task.port}"
        self._listing.store.update(task.project, task.path, url=url)
        return DevServer(task=task.name, pane=pane, url=url, listening=port is not None)

    async def _pane(self, task: Task) -> str:
        await task_checkout(task)
        project, store = await self._listing.records.mirror.project(task.project), self._listing.store
        if not (line := task_settings(self._actor.home, project).run.strip()):
            raise Refused(f"{project.name} has no `run` command. Set one with `talkak task setup --run COMMAND`.")
        pane, command = store.of(task.project, task.path).server_pane, ["bash", "-c", line]
        if pane not in task.panes:
            beside = next(iter(task.panes), None)
            opening = PaneNew(project=task.project, cwd=task.path, name=PANE_NAME, command=command, beside=beside)
            pane = (await self._actor.call(opening)).id
            store.update(task.project, task.path, server_pane=pane, url="")
        elif not await self._terminal(pane):
            await self._actor.call(PaneReopen(pane=pane, command=command))
        return pane

    async def _await_port(self, task: Task, pane: str) -> int | None:
        deadline, ports = time.monotonic() + WAIT_SECONDS, set[int]()
        while task.port not in ports and time.monotonic() < deadline:
            await asyncio.sleep(LOOK_SECONDS)
            if not (terminal := await self._terminal(pane)):
                raise TalkakError(f"The `run` command has ended. See why with `talkak pane read {pane}`.")
            if ports := await asyncio.to_thread(processes.listening_ports, terminal.pid):
                deadline = min(deadline, time.monotonic() + OTHER_PORT_SECONDS)
        return task.port if task.port in ports else min(ports, default=None)

    async def _terminal(self, pane: str) -> Terminal | None:
        terminals = (await self._actor.call(TerminalList())).terminals
        return next((terminal for terminal in terminals if terminal.pane == pane and not terminal.ended), None)
