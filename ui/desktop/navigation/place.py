"""Which project and pane the user is in. Each window has its own, and remembers it for the next start."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, QSettings, Signal

from talkak.proto.errors import Refused
from talkak.proto.messages.workspace import Layout, Pane, Project, panes_in, tab_with, tabs_of
from talkak.ui.desktop.host.model import HostModel


class UserPlace(QObject):
    """Make it before anything else listens to the model, so that every listener finds it up to date."""

    changed = Signal()  # another project or pane is the current one

    def __init__(self, model: HostModel, memory: QSettings) -> None:
        super().__init__(model)
        self._model, self._memory = model, memory
        self.project: Project | None = None
        self.pane: Pane | None = None
        remembered = str(memory.value("recent", "")).split()
        self._recent = dict.fromkeys(remembered)  # ids of projects and panes, the last visited last
        self._selected = ""  # the id that was last selected, unless it is a pane that has arrived
        model.workspace_changed.connect(self._follow_workspace)
        model.panes_closed.connect(self._forget)

    @property
    def tab(self) -> Layout | None:
        return tab_with(self.project.layout, self.pane.id) if self.project and self.pane else None

    @property
    def zoomed(self) -> str | None:
        """The pane that fills the current tab."""
        return self.project.zoomed if self.project and self.pane and self.project.zoomed == self.pane.id else None

    def task_tabs(self) -> list[Layout]:
        """The tabs that hold a pane of the current task, or of the main checkout."""
        if not self.project or not self.pane:
            return []
        own = {pane.id for pane in self._model.workspace.panes if pane.worktree == self.pane.worktree}
        return [tab for tab in tabs_of(self.project.layout) if own.intersection(panes_in(tab))]

    def last_visited(self, panes: Sequence[str]) -> str:
        """Or the first, if the user was in none of them."""
        return next((pane for pane in reversed(self._recent) if pane in panes), panes[0] if panes else "")

    def need_project(self) -> Project:
        if not self.project:
            raise Refused("There is no project yet. Add one first.")
        return self.project

    def need_pane(self, pane: str | None = None) -> Pane:
        """The pane with this id, or the current pane if no id is given."""
        if found := self._model.workspace.pane(pane) if pane else self.pane:
            return found
        raise Refused("There is no pane here. Open one first.")

    def select(self, *names: str) -> None:
        """Visit these projects and panes in order. One that has not arrived yet becomes current when it does."""
        for name in names:
            for visited in (name, *([self._model.panes[name].project] if name in self._model.panes else [])):
                self._recent.pop(visited, None)
                self._recent[visited] = None
            self._selected = "" if name in self._model.panes else name
        self._settle()

    def save(self) -> None:
        if self._model.loaded:
            known = {*self._model.panes, *(project.id for project in self._model.workspace.projects)}
            self._memory.setValue("recent", " ".join(name for name in self._recent if name in known))

    def _forget(self, panes: list[str]) -> None:
        for pane in panes:
            self._recent.pop(pane, None)

    def _follow_workspace(self) -> None:
        if self._selected in self._model.panes:
            self.select(self._selected)  # only now is the pane's project known
        else:
            self._settle()

    def _settle(self) -> None:
        before = (self.project and self.project.id, self.pane and self.pane.id)
        rank = {name: index for index, name in enumerate(self._recent)}
        self.project = max(self._model.workspace.projects, key=lambda project: rank.get(project.id, -1), default=None)
        layout, zoomed = (self.project.layout, self.project.zoomed) if self.project else (None, None)
        current = self.last_visited(panes_in(layout))
        self.pane = self._model.panes.get(
            zoomed if zoomed and zoomed in panes_in(tab_with(layout, current)) else current
        )
        # What was shown by default counts as visited, or a pane that a script opens could take the keyboard.
        self._recent = (
            dict.fromkeys(item.id for item in (self.project, self.pane) if item and item.id not in rank) | self._recent
        )
        if before != (self.project and self.project.id, self.pane and self.pane.id):
            self.changed.emit()
