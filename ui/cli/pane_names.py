"""Lets every PANE be a task's name, a pane's name or a start of an id."""

import contextlib
import re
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


def pane_name(workspace: Workspace, pane_id: str) -> str:
    """For lists. It works as a PANE."""
    pane = next((pane for pane in workspace.panes if pane.id == pane_id), None)
    for name in filter(None, (pane.worktree, pane.name) if pane else ()):
        with contextlib.suppress(Invalid, NotFound):
            if find_pane(workspace, name) == pane_id:
                return name
    return pane_id
