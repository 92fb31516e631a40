"""The window's copy of the projects, panes and their states, and where in them the user is."""

from pathlib import Path, PurePath

from PySide6.QtCore import QObject, QSettings, Signal

from talkak.proto.errors import Refused
from talkak.proto.messages.status import PaneState, PaneStatus, State, Statuses, StatusList
from talkak.proto.messages.terminal import Terminal, TerminalList, Terminals, TerminalsChanged
from talkak.proto.messages.workspace import Pane, Project, Workspace, WorkspaceChanged, WorkspaceGet, panes_in
from talkak.proto.paths import Home
from talkak.ui.desktop.connection import Connection, ignore

AGENT_NAMES = {"claude": "Claude Code", "codex": "Codex"}


def short_path(path: str) -> str:
    return f"~{path.removeprefix(str(Path.home()))}" if Path(path).is_relative_to(Path.home()) else path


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
        self.follow(WorkspaceChanged, lambda event: self.set_workspace(event.workspace), self._ask_workspace)
        self.follow(PaneState, self._set_status, lambda: self.ask(StatusList(), self._set_statuses, ignore))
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
        agent = status and status.agent and AGENT_NAMES.get(status.agent, status.agent)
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
        """No event tells of a new folder or program in a pane."""
        self._terminals.changed()

    def set_workspace(self, workspace: Workspace) -> None:
        if self.loaded and workspace == self.workspace:
            return
        self.loaded, self.workspace, self.panes = True, workspace, {pane.id: pane for pane in workspace.panes}
        self._settle(announce=True)

    def close(self) -> None:
        if self.loaded:
            known = {*self.panes, *(project.id for project in self.workspace.projects)}
            self.memory.setValue("recent", " ".join(name for name in self._recent if name in known))
        self.memory.sync()
        super().close()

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
        self.ask(WorkspaceGet(), self.set_workspace, ignore)

    def _set_status(self, status: PaneStatus) -> None:
        self.statuses[status.pane] = status
        self.status_changed.emit(status.pane)

    def _set_statuses(self, reply: Statuses) -> None:
        before, self.statuses = self.statuses, {status.pane: status for status in reply.statuses}
        for pane in before.keys() | self.statuses.keys():
            self.status_changed.emit(pane)

    def _set_terminals(self, reply: Terminals) -> None:
        before, self.terminals = self.terminals, {terminal.pane: terminal for terminal in reply.terminals}
        for pane in before.keys() | self.terminals.keys():
            if before.get(pane) != self.terminals.get(pane):
                self.status_changed.emit(pane)
