"""Which project and pane the user is in. Each window has its own, and remembers it for the next start."""

from PySide6.QtCore import QObject, QSettings, Signal

from talkak.proto.errors import Refused
from talkak.proto.messages.workspace import Pane, Project, panes_in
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
        shown = panes_in(self.project.zoomed or self.project.layout) if self.project else []
        self.pane = self._model.panes.get(max(shown, key=lambda pane: rank.get(pane, -1), default=""))
        # What was shown by default counts as visited, or a pane that a script opens could take the keyboard.
        self._recent = (
            dict.fromkeys(item.id for item in (self.project, self.pane) if item and item.id not in rank) | self._recent
        )
        if before != (self.project and self.project.id, self.pane and self.pane.id):
            self.changed.emit()
