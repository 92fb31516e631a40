"""The window's copy of the projects, panes and their states, and where in them the user is."""

import contextlib
import re
from pathlib import Path, PurePath

from PySide6.QtCore import QObject, QSettings, Signal

from talkak.proto.errors import Refused
from talkak.proto.host.paths import Home
from talkak.proto.messages.status import PaneState, PaneStatus, State, Statuses, StatusList
from talkak.proto.messages.terminal import Terminal, TerminalList, Terminals, TerminalsChanged
from talkak.proto.messages.workspace import Pane, Project, Workspace, WorkspaceChanged, WorkspaceGet, panes_in
from talkak.ui.desktop.connection import Connection, ignore

AGENT_NAMES = {"claude": "Claude Code", "codex": "Codex"}


def short_path(path: str) -> str:
    return f"~{path.removeprefix(str(Path.home()))}" if Path(path).is_relative_to(Path.home()) else path


def _topic(terminal: Terminal | None) -> str:
    """An agent titles its terminal with a status symbol and then its topic, or just its folder."""
    found = terminal and re.fullmatch(r"[^\w\s] (.+)", terminal.title)
    return found[1] if terminal and found and found[1] not in PurePath(terminal.cwd).parts else ""


class Scene(Connection):
    workspace_changed = Signal()
    status_changed = Signal(str)  # the pane whose status, terminal or title changed
    current_changed = Signal()  # another project or pane is the current one

    def __init__(self, home: Home, parent: QObject) -> None:
        super().__init__(home, parent)
        # Only where the user left off is kept here, so of two windows the last to write may win.
        self.memory = QSettings(str(home.store("window") / "view.ini"), QSettings.Format.IniFormat, self)
        self.loaded = False
        self.workspace = Workspace()
        self.panes: dict[str, Pane] = {}
        self.statuses: dict[str, PaneStatus] = {}
        self.terminals: dict[str, Terminal] = {}
        self.project: Project | None = None
        self.pane: Pane | None = None
        remembered = str(self.memory.value("recent", "")).split()
        self._recent = dict.fromkeys(remembered)  # ids of projects and panes, the last visited last
        self.follow(WorkspaceChanged, lambda event: self._set_workspace(event.workspace), self._ask_workspace)
        self.follow(PaneState, self._set_status, self._ask_statuses)
        self._terminals = self.live(self, TerminalList, self._set_terminals, on=[TerminalsChanged], pace=0.3)

    def state(self, pane: str) -> State:
        if pane in self.terminals and self.terminals[pane].ended:
            return "exited"
        return self.statuses[pane].state if pane in self.statuses else "shell"

    def pane_title(self, pane: str) -> str:
        """What the pane is called everywhere in the window."""
        known, status, terminal = self.panes.get(pane), self.statuses.get(pane), self.terminals.get(pane)
        if not known:
            return pane
        agent = status and status.agent and (_topic(terminal) or AGENT_NAMES.get(status.agent, status.agent))
        program = (terminal and terminal.program) or PurePath(*known.command[:1]).name
        return known.name or known.worktree or agent or program or "Shell"

    def need_project(self) -> Project:
        if not self.project:
            raise Refused("There is no project yet. Add one first.")
        return self.project

    def need_pane(self, pane: str | None = None) -> Pane:
        """That pane, or else the current one."""
        if found := self.workspace.pane(pane) if pane else self.pane:
            return found
        raise Refused("There is no pane here. Open one first.")

    def project_name(self, project: str | None) -> str:
        return next((known.name for known in self.workspace.projects if known.id == project), "")

    def select(self, *names: str) -> None:
        """Visit these projects and panes in order. One that has not arrived yet becomes current when it does."""
        for name in names:
            for visited in (name, *([self.panes[name].project] if name in self.panes else [])):
                self._recent.pop(visited, None)
                self._recent[visited] = None
        self._settle()

    def look_at_terminals(self) -> None:
        """No event tells of a new folder, program or title in a pane."""
        self._terminals.changed()

    def close(self) -> None:
        if self.loaded:
            known = {*self.panes, *(project.id for project in self.workspace.projects)}
            self.memory.setValue("recent", " ".join(name for name in self._recent if name in known))
        self.memory.setValue("format", 1)
        self.memory.sync()
        with contextlib.suppress(OSError):
            Path(self.memory.fileName()).chmod(0o600)
        super().close()

    def _set_workspace(self, workspace: Workspace) -> None:
        changed, self.workspace = not self.loaded or workspace != self.workspace, workspace
        if changed:
            before, self.panes, self.loaded = self.panes, {pane.id: pane for pane in workspace.panes}, True
            for closed in before.keys() - self.panes.keys():
                self.statuses.pop(closed, None)
                self._recent.pop(closed, None)
            self._settle(announce=True)

    def _settle(self, *, announce: bool = False) -> None:
        before = (self.project and self.project.id, self.pane and self.pane.id)
        rank = {name: index for index, name in enumerate(self._recent)}
        self.project = max(self.workspace.projects, key=lambda project: rank.get(project.id, -1), default=None)
        shown = panes_in(self.project.zoomed or self.project.layout) if self.project else []
        self.pane = self.panes.get(max(shown, key=lambda pane: rank.get(pane, -1), default=""))
        # What was shown by default counts as visited, or a pane that a script opens could take the keyboard.
        self._recent = (
            dict.fromkeys(item.id for item in (self.project, self.pane) if item and item.id not in rank) | self._recent
        )
        if announce:
            self.workspace_changed.emit()
        if before != (self.project and self.project.id, self.pane and self.pane.id):
            self.current_changed.emit()

    def _ask_workspace(self) -> None:
        """Replies and events come by different sockets, so an event that overtakes the reply wins, here and below."""
        had = self.workspace
        self.ask(WorkspaceGet(), lambda reply: self._set_workspace(reply) if self.workspace is had else None, ignore)

    def _ask_statuses(self) -> None:
        had = dict(self.statuses)

        def take(reply: Statuses) -> None:
            newer = {pane: status for pane, status in self.statuses.items() if status is not had.get(pane)}
            self.statuses = {status.pane: status for status in reply.statuses} | newer
            for pane in had.keys() | self.statuses.keys():
                self.status_changed.emit(pane)

        self.ask(StatusList(), take, ignore)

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
