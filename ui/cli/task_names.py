"""Lets a task's name mean the task of the project that the user is in."""

from pathlib import Path

from talkak.proto.client import Client
from talkak.proto.messages.workspace import Project, WorkspaceGet


def project_of(client: Client, given: str | None, *tasks: str) -> str | None:
    """The project to look for `tasks` in: the one that was given, or else the current one if it has them all."""
    if given:
        return given
    projects = client.call(WorkspaceGet()).projects
    owners = [p.id for p in projects if is_current(p) and {task.name for task in p.worktrees}.issuperset(tasks)]
    return owners[0] if len(owners) == 1 else None


def is_current(project: Project) -> bool:
    return any(map(Path.cwd().is_relative_to, (*project.folders, *(task.path for task in project.worktrees))))
