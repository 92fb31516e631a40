"""Pure changes to the workspace. Each takes one workspace and returns the next."""

import hashlib
import itertools
import unicodedata
from pathlib import PurePath

from talkak.actors.common.masking import mask, mask_arguments
from talkak.actors.workspace import layout
from talkak.proto.errors import Invalid, Refused
from talkak.proto.messages.workspace import (
    RECOVERED,
    Pane,
    PaneMove,
    Placing,
    Project,
    Room,
    Workspace,
    Worktree,
    panes_in,
    tab_with,
)

MAX_PANES = 500


def with_project(workspace: Workspace, project: Project, **changes: object) -> Workspace:
    changed = project.model_copy(update=changes)
    return workspace.model_copy(update={"projects": [changed if p.id == project.id else p for p in workspace.projects]})


def with_pane(workspace: Workspace, pane: Pane, **changes: object) -> Workspace:
    changed = pane.model_copy(update=changes)
    return workspace.model_copy(update={"panes": [changed if p.id == pane.id else p for p in workspace.panes]})


def add_project(workspace: Workspace, folder: str, name: str) -> Workspace:
    # The id comes from the folder, so that adding it again finds the record and the graph that it had.
    identifier = hashlib.sha256(folder.encode()).hexdigest()[:8]
    base = mask(unicodedata.normalize("NFC", PurePath(folder).name or folder))
    taken = {project.name for project in workspace.projects}
    candidates = itertools.chain([base], (f"{base}-{number}" for number in itertools.count(2)))
    project = Project(id=identifier, name=next(c for c in candidates if c not in taken), folders=[folder])
    grown = workspace.model_copy(update={"projects": [*workspace.projects, project]})
    return rename_project(grown, project, name) if name else grown


def rename_project(workspace: Workspace, project: Project, name: str) -> Workspace:
    name = mask(unicodedata.normalize("NFC", name))
    if not name:
        raise Invalid("A project needs a name. Give one.")
    if any(name in (other.name, other.id) for other in workspace.projects if other.id != project.id):
        raise Refused(f"Another project is named {name!r}. Choose another name.")
    return with_project(workspace, project, name=name)


def move_project(workspace: Workspace, project: Project, index: int) -> Workspace:
    others = [other for other in workspace.projects if other.id != project.id]
    return workspace.model_copy(update={"projects": [*others[:index], project, *others[index:]]})


def remove_project(workspace: Workspace, project_id: str) -> Workspace:
    return workspace.model_copy(update={"projects": [p for p in workspace.projects if p.id != project_id]})


def add_worktree(workspace: Workspace, project_id: str, worktree: Worktree) -> Workspace:
    """The new record replaces any of the same folder, in whichever project."""
    workspace = remove_worktree(workspace, worktree.path)
    project = workspace.project(project_id)
    return with_project(workspace, project, worktrees=[*project.worktrees, worktree])


def remove_worktree(workspace: Workspace, path: str) -> Workspace:
    for project in workspace.projects:
        workspace = with_project(workspace, project, worktrees=[w for w in project.worktrees if w.path != path])
    return workspace


def mask_names(workspace: Workspace) -> Workspace:
    projects = [project.model_copy(update={"name": mask(project.name)}) for project in workspace.projects]
    panes = [p.model_copy(update={"name": mask(p.name), "command": mask_arguments(p.command)}) for p in workspace.panes]
    return Workspace(projects=projects, panes=panes)


def add_pane(
    workspace: Workspace, pane: Pane, beside: str | None = None, side: Placing | None = None, room: Room | None = None
) -> Workspace:
    """Unless `beside` says otherwise, it joins only the panes of its own task, or those of the main checkout."""
    if len(workspace.panes) >= MAX_PANES and pane.project != RECOVERED:
        raise Refused(f"There are {MAX_PANES} panes, which is the limit. Close one.")
    if pane.project == RECOVERED and all(project.id != RECOVERED for project in workspace.projects):
        recovered = Project(id=RECOVERED, name="Recovered", folders=[])
        workspace = workspace.model_copy(update={"projects": [*workspace.projects, recovered]})
    project = workspace.project(pane.project)
    if beside and workspace.pane(beside).project != project.id:
        raise Invalid(f"Pane {beside} is not in {project.name}. Name one of that project's panes.")
    among = {beside} if beside else {other.id for other in workspace.panes if other.worktree == pane.worktree}
    tree = layout.place(project.layout, pane.id, among, side, room or Room())
    covered = project.zoomed in panes_in(tab_with(tree, pane.id))
    placed = with_project(workspace, project, layout=tree, zoomed=None if covered else project.zoomed)
    return placed.model_copy(update={"panes": [*placed.panes, pane]})


def remove_pane(workspace: Workspace, pane: Pane) -> Workspace:
    project = workspace.project(pane.project)
    rest = layout.remove(project.layout, pane.id)
    workspace = with_project(
        workspace, project, layout=rest, zoomed=None if project.zoomed == pane.id else project.zoomed
    )
    workspace = workspace.model_copy(update={"panes": [other for other in workspace.panes if other.id != pane.id]})
    return remove_project(workspace, RECOVERED) if project.id == RECOVERED and rest is None else workspace


def move_pane(workspace: Workspace, move: PaneMove) -> Workspace:
    pane = workspace.pane(move.pane)
    if move.beside == pane.id or not (move.beside or move.project or move.side == "tab"):
        raise Invalid("Name another pane or a project to move the pane to.")
    target = workspace.project(workspace.pane(move.beside).project if move.beside else move.project or pane.project)
    if move.side == "swap":
        if not move.beside or target.id != pane.project:
            raise Invalid("Only two panes of one project can be swapped. Choose a side instead.")
        return with_project(workspace, target, layout=layout.swap(target.layout, pane.id, move.beside))
    moved = pane.model_copy(update={"project": target.id})
    return add_pane(
        remove_pane(workspace, pane), moved, move.beside, move.side if move.beside or move.side == "tab" else None
    )


def part_tasks(workspace: Workspace) -> Workspace:
    """Give each task, and each main checkout, a tab in which its panes keep their places among themselves."""
    tasks = {pane.id: pane.worktree for pane in workspace.panes}
    for project in workspace.projects:
        groups: dict[str | None, set[str]] = {}
        for pane in panes_in(project.layout):
            groups.setdefault(tasks.get(pane), set()).add(pane)
        if len(groups) > 1:
            tabs = [tab for panes in groups.values() if (tab := layout.only(project.layout, panes))]
            workspace = with_project(workspace, project, layout=layout.as_tabs(tabs))
    return workspace


def repair(workspace: Workspace) -> Workspace:
    """Leave every pane in exactly one place, in its own project, and nothing else in any layout."""
    panes = {pane.id: pane for pane in workspace.panes}
    projects = {project.id: project for project in workspace.projects}
    unplaced = dict(panes)
    repaired = Workspace()
    for project in projects.values():

        def keep_first(name: str, owner: str = project.id) -> str | None:
            return unplaced.pop(name).id if name in unplaced and unplaced[name].project == owner else None

        tree = layout.rebuild(project.layout, keep_first)
        zoomed = project.zoomed if project.zoomed in panes_in(tree) else None
        repaired.projects.append(project.model_copy(update={"layout": tree, "zoomed": zoomed}))
    repaired.panes.extend(pane for pane in panes.values() if pane.id not in unplaced)
    for pane in unplaced.values():
        repaired = add_pane(
            repaired, pane if pane.project in projects else pane.model_copy(update={"project": RECOVERED})
        )
    return repaired
