"""Decides which project owns a path: the one with the nearest granted folder, or git worktree of one, around it."""

# ruff: noqa: PTH113, PTH118, PTH119, PTH120 (the offline hook imports this, and pathlib would cost it 3 ms)

import os
import unicodedata
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from talkak.actors.common.git_files import borrows_repo, linked_worktrees, repo_that_lists, upwards

if TYPE_CHECKING:
    from talkak.proto.messages.workspace import Workspace


class GrantedFolders:
    """It remembers what it saw on disk, so make one for each request or batch of work."""

    def __init__(self, projects: Mapping[str, str]) -> None:
        """`projects` holds the project of each granted folder. Links in the folders' paths are resolved already."""
        self.projects = projects
        self._by_comparable = {comparable(folder): project for folder, project in projects.items()}
        self._by_worktree: dict[str, str | None] = {}

    @staticmethod
    def of(workspace: "Workspace") -> "GrantedFolders":
        tasks = {worktree.path: project.id for project in workspace.projects for worktree in project.worktrees}
        # A task's worktree that was added as a project of its own belongs to that project.
        return GrantedFolders(tasks | {own: project.id for project in workspace.projects for own in project.folders})

    @staticmethod
    def of_one_project(folders: Iterable[str]) -> "GrantedFolders":
        """For callers that ask only whether, and where, a path is granted."""
        return GrantedFolders(dict.fromkeys(folders, "project"))

    def owner(self, path: str) -> str | None:
        root = self.root(path)
        return None if root is None else self._project_at(root)

    def root(self, path: str) -> str | None:
        """The nearest granted folder, or git worktree of one, at or above `path`."""
        if not path.startswith("/") or "\0" in path:
            return None
        return next((up for up in upwards(os.path.realpath(path)) if self._project_at(up) is not None), None)

    def readable_parts(self, checkout: str, folder: str) -> tuple[str, ...]:
        """What may be read of a checkout, for someone in `folder`: ".", some of its folders, or nothing."""
        project = self.owner(folder)
        if project is not None and self.owner(checkout) is not None:
            return (".",)
        top = comparable(checkout).rstrip("/") + "/"
        inside = (own for own, owner in self.projects.items() if owner == project and comparable(own).startswith(top))
        return tuple(own.split("/", top.count("/"))[-1] for own in inside)

    def _project_at(self, folder: str) -> str | None:
        if (project := self._by_comparable.get(comparable(folder))) is not None:
            return project
        if folder not in self._by_worktree:
            self._by_worktree[folder] = self._project_of_worktree(folder)
        return self._by_worktree[folder]

    def _project_of_worktree(self, folder: str) -> str | None:
        if not os.path.isfile(os.path.join(folder, ".git")) or (common := repo_that_lists(folder)) is None:
            return None
        if os.path.basename(common) == ".git":
            return self._by_comparable.get(comparable(os.path.dirname(common)))
        # The repo is kept elsewhere, and a granted folder's `.git` may be a link to it.
        return next((owner for own, owner in self.projects.items() if os.path.realpath(f"{own}/.git") == common), None)


def worktrees_granted_with(folder: str) -> list[str]:
    """The git worktrees that a grant of `folder` takes in."""
    common = os.path.realpath(os.path.join(folder, ".git"))
    listed = {} if borrows_repo(folder) else linked_worktrees(common)
    return [worktree for worktree in listed if repo_that_lists(worktree) == common]


def comparable(path: str) -> str:
    # macOS and the agents disagree on how Hangul and accents in a path are composed.
    return unicodedata.normalize("NFC", path)
