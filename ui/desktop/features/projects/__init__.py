"""Commands that add, name, order and remove projects, and go between them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QToolButton

from talkak.proto.messages import workspace as m
from talkak.proto.messages.record import Forget
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.host.connection import ignore
from talkak.ui.desktop.kit.controls import Segmented
from talkak.ui.desktop.kit.dialogs import Dialog, prompt
from talkak.ui.desktop.kit.labels import Text
from talkak.ui.text.reviews import tasks_left
from talkak.ui.text.values import counted, one_line


def install(api: FeatureApi) -> None:
    projects, add, once = ProjectCommands(api), api.add_command, partial(api.add_command, repeats=False)
    once("project.add", "Add project…", projects.add, "Mod+Alt+N", "Project", "folder-simple-plus")
    once("project.add_folder", "Add a folder to this project…", projects.add_folder, (), "Project", "folders")
    once("project.rename", "Rename project…", projects.rename, (), "Project", "pencil-simple")
    add("project.move_up", "Move project up", partial(projects.move, -1), "Mod+Alt+PgUp", "Project")
    add("project.move_down", "Move project down", partial(projects.move, 1), "Mod+Alt+PgDown", "Project")
    once("project.remove", "Remove project…", projects.remove, (), "Project", "trash")
    add("project.open", "Open a folder's project", projects.open, listed=False)
    add("project.next", "Next project", partial(projects.cycle, 1), "Mod+PgDown", "Go")
    add("project.previous", "Previous project", partial(projects.cycle, -1), "Mod+PgUp", "Go")
    for number in range(1, 10):
        add(f"project.{number}", f"Project {number}", partial(projects.go, number - 1), f"Mod+{number}", listed=False)


class ProjectCommands:
    def __init__(self, api: FeatureApi) -> None:
        self._api = api

    def open(self, folder: str) -> None:
        """Go to the project whose grant holds the folder, or add one."""

        def found(owners: m.Owners) -> None:
            self._enter(owners.projects[0]) if owners.projects[0] else self._add(folder)

        self._api.bus.ask(m.GrantFind(paths=[folder]), found)

    def add(self) -> None:
        self._pick("Add a project", self._add)

    def add_folder(self) -> None:
        project = self._api.place.need_project()
        self._pick("Add a folder", lambda folder: self._api.bus.ask(m.ProjectAdd(folder=folder, project=project.id)))

    def rename(self) -> None:
        api, project = self._api, self._api.place.need_project()

        def rename(name: str) -> bool:
            api.bus.ask(
                m.ProjectRename(project=project.id, name=one_line(name)),
                lambda _: dialog.dismiss(),
                dialog.complain,
                owner=dialog,
            )
            return False

        dialog = prompt(api.window, "Rename project", "Rename", rename, project.name)

    def move(self, step: int) -> None:
        self._api.bus.ask(m.ProjectMove(project=self._api.place.need_project().id, index=max(0, self._index() + step)))

    def remove(self) -> None:
        api, project = self._api, self._api.place.need_project()
        panes = len(m.panes_in(project.layout))
        ending = f"This closes {counted(panes, 'pane')} and ends whatever runs there. " if panes else ""
        detail = f"{ending}Your files are not touched. A record that you keep returns if you add the folder again."
        erase = Segmented({False: "Keep its record and graph", True: "Erase them for good"}, lambda _: None)

        def forget(_: object) -> None:
            api.bus.ask(Forget(project=project.id), lambda _: api.toast(f"Erased {project.name}'s record.", "success"))

        def remove() -> None:
            removal = m.ProjectRemove(project=project.id, close_panes=bool(panes))
            api.bus.ask(removal, forget if erase.value else ignore)

        dialog = Dialog(
            api.window,
            f"Remove {project.name}?",
            Text(f"{detail} {tasks_left(project)}".strip(), tone="muted"),
            erase,
            action="Remove project",
            on_accept=remove,
            danger=True,
        )
        dialog.accept_button.setFocus()

    def cycle(self, step: int) -> None:
        self.go((self._index() + step) % len(self._api.model.workspace.projects))

    def go(self, index: int) -> None:
        for project in self._api.model.workspace.projects[index : index + 1]:
            self._api.navigator.show_project(project.id)

    def _index(self) -> int:
        return self._api.model.workspace.projects.index(self._api.place.need_project())

    def _add(self, folder: str) -> None:
        self._api.bus.ask(m.ProjectAdd(folder=folder), lambda project: self._enter(project.id))

    def _enter(self, project: str) -> None:
        """Whoever opens a folder wants a shell there."""

        def ensure_pane(workspace: m.Workspace) -> None:
            if not any(pane.project == project for pane in workspace.panes):
                self._api.run("pane.new", project=project)

        self._api.navigator.show_project(project)
        self._api.bus.ask(m.WorkspaceGet(), ensure_pane)

    def _pick(self, title: str, on_folder: Callable[[str], object]) -> None:
        near = self._api.place.project.folders if self._api.place.project else []
        picker = QFileDialog(self._api.window, title, str(Path(near[0]).parent if near else Path.home()))
        picker.setFileMode(QFileDialog.FileMode.Directory)
        picker.setOption(QFileDialog.Option.ShowDirsOnly)
        picker.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        picker.fileSelected.connect(lambda folder: on_folder(folder))
        picker.open()
        # Where the desktop has no picker, Qt shows its own, whose arrows are black in any theme.
        for name, arrow in (("backButton", "←"), ("forwardButton", "→"), ("toParentButton", "↑")):
            if button := picker.findChild(QToolButton, name):
                button.setText(arrow)
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
