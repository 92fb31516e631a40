"""Requests that change projects and how their panes are arranged."""

import contextlib
from collections.abc import Iterator

from talkak.actors.common.masking import mask
from talkak.actors.workspace import edits, layout
from talkak.actors.workspace.disk import Disk
from talkak.actors.workspace.panes import Panes
from talkak.actors.workspace.store import WorkspaceStore
from talkak.proto import config
from talkak.proto.errors import Invalid, Refused
from talkak.proto.host.paths import Home
from talkak.proto.message import Done
from talkak.proto.messages import workspace as m
from talkak.proto.messages.actor import Finding
from talkak.proto.messages.workspace import Workspace


class ProjectRequests:
    def __init__(self, store: WorkspaceStore, panes: Panes) -> None:
        self._store, self._disk, self._panes = store, Disk(), panes

    async def add(self, request: m.ProjectAdd) -> m.Project:
        folder = await self._disk.existing_folder(request.folder)
        now = self._store.current
        owner = next((project for project in now.projects if folder in project.folders), None)
        if request.project:
            project = now.project(request.project)
            if owner and owner.id != project.id:
                raise Refused(f"{folder} belongs to {owner.name}. Remove that project first.")
            if project.id == m.RECOVERED:
                raise Refused("Recovered holds only unlisted sessions. Add the folder to another project.")
            self._store.commit(
                edits.with_project(now, project, folders=list(dict.fromkeys([*project.folders, folder])))
            )
        elif not owner:
            self._store.commit(edits.add_project(now, folder, request.name))
        return next(project for project in self._store.current.projects if folder in project.folders)

    def rename(self, request: m.ProjectRename) -> m.Project:
        project = self._store.current.project(request.project)
        self._store.commit(edits.rename_project(self._store.current, project, request.name))
        return self._store.current.project(project.id)

    def move(self, request: m.ProjectMove) -> Done:
        now = self._store.current
        self._store.commit(edits.move_project(now, now.project(request.project), request.index))
        return Done()

    async def remove(self, request: m.ProjectRemove) -> Done:
        project = self._store.current.project(request.project)
        while panes := [pane for pane in self._store.current.panes if pane.project == project.id]:
            if not request.close_panes:
                raise Refused(f"{project.name} still has panes. Close them first, or pass --close-panes.")
            await self._panes.close(m.PaneClose(pane=panes[0].id))
        self._store.commit(edits.remove_project(self._store.current, project.id))
        return Done()

    def rename_pane(self, request: m.PaneRename) -> m.Pane:
        now = self._store.current
        self._store.commit(edits.with_pane(now, now.pane(request.pane), name=mask(request.name)))
        return self._store.current.pane(request.pane)

    def move_pane(self, request: m.PaneMove) -> Done:
        self._store.commit(edits.move_pane(self._store.current, request))
        return Done()

    def zoom(self, request: m.PaneZoom) -> Done:
        now = self._store.current
        project = now.project(now.pane(request.pane).project)
        self._store.commit(edits.with_project(now, project, zoomed=request.pane if request.zoomed else None))
        return Done()

    def set_room(self, request: m.RoomSet) -> Done:
        self._store.room = request
        return Done()

    def resize(self, request: m.LayoutResize) -> Done:
        now = self._store.current
        project = now.project(request.project)
        self._store.commit(
            edits.with_project(now, project, layout=layout.resize(project.layout, request.path, request.weights))
        )
        return Done()


def stray_settings(home: Home, workspace: Workspace) -> Iterator[Finding]:
    """A table for a misspelt or renamed project applies to nothing, and its rules may be safeguards."""
    known = {name for project in workspace.projects for name in (project.id, project.name)}
    with contextlib.suppress(Invalid):  # `talkak doctor` tells of a broken file itself
        for name in (name for name in config.named_projects(home) if name not in known):
            remedy = "Use a name or an id from `talkak project list`."
            yield Finding(subject="settings", level="warning", detail=f"No project is named {name!r}.", remedy=remedy)
