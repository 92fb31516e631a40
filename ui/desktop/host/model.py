"""The window's copy of one host's projects, panes, states and agents. Ids in it mean nothing on another host."""

import re
from pathlib import PurePath

from PySide6.QtCore import QObject, Signal

from talkak.proto.messages.launch import AgentInfo, AgentList, Agents
from talkak.proto.messages.status import Attention, PaneState, PaneStatus, State, Statuses, StatusList
from talkak.proto.messages.tasks import Task, TaskList, Tasks, TasksChanged
from talkak.proto.messages.terminal import Terminal, TerminalList, Terminals, TerminalsChanged
from talkak.proto.messages.workspace import Pane, Workspace, WorkspaceChanged, WorkspaceGet
from talkak.ui.desktop.host.connection import HostConnection, ignore


def _topic(terminal: Terminal | None) -> str:
    """An agent titles its terminal with a status symbol and then its topic, or just its folder."""
    found = terminal and re.fullmatch(r"[^\w\s] (.+)", terminal.title)
    return found[1] if terminal and found and found[1] not in PurePath(terminal.cwd).parts else ""


class HostModel(QObject):
    workspace_changed = Signal()
    status_changed = Signal(str)  # the pane whose status, terminal or title changed
    panes_closed = Signal(list)  # their ids; `workspace_changed` follows
    agents_changed = Signal()
    tasks_changed = Signal()

    def __init__(self, bus: HostConnection) -> None:
        super().__init__(bus)
        self.bus = bus
        self.loaded = False  # true once the workspace has arrived
        self.workspace = Workspace()
        self.panes: dict[str, Pane] = {}
        self.statuses: dict[str, PaneStatus] = {}
        self.terminals: dict[str, Terminal] = {}
        self.agents: dict[str, AgentInfo] = {}
        self.tasks: list[Task] = []  # the oldest first
        self._task_by_pane: dict[str, Task] = {}
        bus.follow(WorkspaceChanged, lambda event: self._set_workspace(event.workspace), self._ask_workspace)
        bus.follow(PaneState, self._set_status, self._ask_statuses)
        self._terminals = bus.live(self, TerminalList, self._set_terminals, on=[TerminalsChanged], pace=0.3)
        bus.live(self, AgentList, self._set_agents)
        self._tasks = bus.live(self, TaskList, self._set_tasks, on=[TasksChanged], pace=0.2)

    def agent_name(self, agent: str) -> str:
        return self.agents[agent].name if agent in self.agents else agent

    def attention(self, pane: str) -> Attention | None:
        return self.statuses[pane].attention if pane in self.statuses else None

    def state(self, pane: str) -> State:
        if pane in self.terminals and self.terminals[pane].ended:
            return "exited"
        return self.statuses[pane].state if pane in self.statuses else "shell"

    def task_of(self, pane: str) -> Task | None:
        return self._task_by_pane.get(pane)

    def pane_title(self, pane: str) -> str:
        """What the pane is called everywhere in the window. A task's first pane has the task's title."""
        known, task = self.panes.get(pane), self.task_of(pane)
        if not known or not task:
            return (known and not known.name and known.worktree) or self.own_title(pane)
        if pane == task.panes[0] and pane != task.server:
            return known.name or task.title
        return f"{self.own_title(pane)} · {task.title}"

    def own_title(self, pane: str) -> str:
        """What tells it from the other panes of its task."""
        known, status, terminal = self.panes.get(pane), self.statuses.get(pane), self.terminals.get(pane)
        if not known:
            return pane
        agent = status and status.agent and ((not known.worktree and _topic(terminal)) or self.agent_name(status.agent))
        program = (terminal and terminal.program) or PurePath(*known.command[:1]).name
        return known.name or agent or program or "Shell"

    def role(self, pane: str) -> str:
        """What the pane does for its task. Empty for a shell, and outside tasks."""
        if not (task := self.task_of(pane)):
            return ""
        agents = [own for own in task.panes if own in self.statuses and self.statuses[own].agent]
        if pane in agents:
            return "author" if pane == agents[0] else "reviewer"
        return "server" if pane == task.server else ""

    def look_at_tasks(self) -> None:
        """Ask for the tasks again, because no event tells of every edit by hand."""
        self._tasks.changed()

    def project_name(self, project: str | None) -> str:
        return next((known.name for known in self.workspace.projects if known.id == project), "")

    def look_at_terminals(self) -> None:
        """Ask for the terminals again, because no event tells of a new folder, program or title in a pane."""
        self._terminals.changed()

    def _set_workspace(self, workspace: Workspace) -> None:
        changed, self.workspace = not self.loaded or workspace != self.workspace, workspace
        if changed:
            before, self.panes, self.loaded = self.panes, {pane.id: pane for pane in workspace.panes}, True
            closed = list(before.keys() - self.panes.keys())
            for pane in closed:
                self.statuses.pop(pane, None)
            self.panes_closed.emit(closed)
            self.workspace_changed.emit()

    def _ask_workspace(self) -> None:
        """Replies and events come by different sockets, so an event that overtakes the reply wins, here and below."""
        had = self.workspace
        self.bus.ask(
            WorkspaceGet(), lambda reply: self._set_workspace(reply) if self.workspace is had else None, ignore
        )

    def _ask_statuses(self) -> None:
        had = dict(self.statuses)

        def take(reply: Statuses) -> None:
            newer = {pane: status for pane, status in self.statuses.items() if status is not had.get(pane)}
            self.statuses = {status.pane: status for status in reply.statuses} | newer
            for pane in had.keys() | self.statuses.keys():
                self.status_changed.emit(pane)

        self.bus.ask(StatusList(), take, ignore)

    def _set_status(self, status: PaneStatus) -> None:
        self.statuses[status.pane] = status
        self.status_changed.emit(status.pane)
        if status.state == "done":
            self.look_at_terminals()

    def _set_terminals(self, reply: Terminals) -> None:
        before, self.terminals = self.terminals, {terminal.pane: terminal for terminal in reply.terminals}
        for pane in before.keys() | self.terminals.keys():
            if before.get(pane) != self.terminals.get(pane):
                self.status_changed.emit(pane)

    def _set_tasks(self, reply: Tasks) -> None:
        if (tasks := sorted(reply.tasks, key=lambda task: task.created_at)) != self.tasks:
            before = {pane: (self.pane_title(pane), self.role(pane)) for pane in self.panes}
            self.tasks, self._task_by_pane = tasks, {pane: task for task in tasks for pane in task.panes}
            self.tasks_changed.emit()
            for pane, was in before.items():
                if was != (self.pane_title(pane), self.role(pane)):
                    self.status_changed.emit(pane)

    def _set_agents(self, reply: Agents) -> None:
        self.agents = {agent.id: agent for agent in reply.agents}
        self.agents_changed.emit()
        for pane in self.statuses:
            self.status_changed.emit(pane)  # its title may be its agent's name
