"""Lets every PANE be a task's name, a pane's name or a start of an id."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

import click

from talkak.proto.client import Client
from talkak.proto.errors import Invalid, NotFound
from talkak.proto.messages.workspace import Workspace, WorkspaceGet
from talkak.ui.cli.task_names import is_current


class _PaneName(click.ParamType[str]):
    name = "pane"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if not value or re.fullmatch(r"p[0-9a-f]{8}", value) or (ctx and ctx.resilient_parsing):
            return str(value)
        with Client() as client:
            return find_pane(client.call(WorkspaceGet()), value)


PANE = _PaneName()


def find_pane(workspace: Workspace, name: str) -> str:
    """A name that fits no pane is returned as it is, as it may be the id of one that is closed."""
    tasks = [task for project in workspace.projects for task in project.worktrees if task.name == name]
    in_tasks = [[pane for pane in workspace.panes if workspace.task_around(pane.cwd) == task] for task in tasks]
    found = (
        [pane for pane in workspace.panes if pane.id == name]
        or [panes[0] for panes in in_tasks if panes]
        or [workspace.pane(pane) for pane, own in _own_names(workspace).items() if own == name]
        or [pane for pane in workspace.panes if pane.name == name]
    )
    if tasks and not found:
        raise NotFound(f"The task {name} has no pane. Open one with `talkak pane new --cwd {tasks[0].path}`.")
    if len(found) > 1:
        found = [pane for pane in found if is_current(workspace.project(pane.project))] or found
    found = found or [pane for pane in workspace.panes if pane.id.startswith(name)]
    if len(found) > 1:
        raise Invalid(f"{name!r} fits several panes: {', '.join(pane.id for pane in found[:10])}. Use one id.")
    return found[0].id if found else name


def pane_namer(workspace: Workspace) -> Callable[[str], str]:
    """For lists. Each name works as a PANE, and a pane that has none of its own goes by its id."""
    names = _own_names(workspace)
    return lambda pane: names.get(pane, pane)


def _own_names(workspace: Workspace) -> dict[str, str]:
    """A task's first pane has the task's name, and its second is `NAME:2`. No branch's name has a colon."""
    tasks = Counter(task.name for project in workspace.projects for task in project.worktrees)
    taken = Counter(name for pane in workspace.panes for name in (pane.id, pane.name)) + tasks
    names, counts = {}, Counter[str]()
    for pane in workspace.panes:
        if pane.worktree and tasks[pane.worktree] == 1:
            counts[pane.worktree] += 1
            names[pane.id] = pane.worktree + f":{counts[pane.worktree]}" * (counts[pane.worktree] > 1)
        elif pane.name and taken[pane.name] == 1:
            names[pane.id] = pane.name
    return names
