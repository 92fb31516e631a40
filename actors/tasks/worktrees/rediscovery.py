"""Finds tasks on disk that are not listed: after a restore, when a project returns, and when its folder has moved."""

import logging
import os
from collections.abc import AsyncIterator, Iterator
from pathlib import Path

from talkak.actors.common.checkouts import checkouts_under, common_dir, linked_worktrees, own_dir
from talkak.actors.common.git import git
from talkak.actors.common.grants import GrantedFolders
from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.worktrees.locating import MOVED_REMEDY, is_cut_off, why_cut_off
from talkak.actors.tasks.worktrees.notes import TaskNote, read_note, write_note
from talkak.actors.tasks.worktrees.scratch import SCRATCH
from talkak.proto.errors import TalkakError
from talkak.proto.host.paths import Home
from talkak.proto.messages.actor import Finding
from talkak.proto.messages.workspace import Workspace, Worktree

log = logging.getLogger(__name__)


async def unlisted_tasks(home: Home, workspace: Workspace) -> AsyncIterator[tuple[str, Worktree]]:
    """Each task whose record is missing or out of date, with the id of its project."""
    listed = _listed(workspace)
    for folder, name in _on_disk(home):
        try:
            worktree = await _task_in(workspace, folder, name, listed.get(folder))
        except (TalkakError, OSError, ValueError) as error:
            if _still_there(folder):
                log.warning("Cannot list the task in %s: %s", folder, error)
            continue
        differs = (worktree != listed.get(folder) or not (worktree and worktree.port)) and _still_there(folder)
        if worktree and differs and (project := _owner(workspace, folder, Path(worktree.repo))):
            log.info("Found the task in %s", folder)
            yield project, worktree


def lost_folders(home: Home, workspace: Workspace) -> Iterator[Finding]:
    def warning(subject: str, detail: str, remedy: str) -> Finding:
        return Finding(subject=subject, level="warning", detail=detail, remedy=remedy)

    for project in workspace.projects:
        for missing in (own for own in project.folders if not Path(own).is_dir()):
            remedy = f"{MOVED_REMEDY}, which takes over its tasks, and then remove {project.name}."
            yield warning("projects", f"The folder {missing} of {project.name} is missing.", remedy)
    listed = _listed(workspace)
    for folder, worktree in listed.items():
        if is_cut_off(folder):
            yield warning("tasks", *why_cut_off(worktree))
    for folder, name in _on_disk(home):
        if folder not in listed:
            remedy = "Add its repo with `talkak project add FOLDER`, and it is listed again."
            yield warning("tasks", f"The task {name} in {folder} belongs to no project.", remedy)


def _on_disk(home: Home) -> list[tuple[Path, str]]:
    """Each worktree with its name, which is its path below the folder of its repo and project."""
    top, found = home.worktrees.resolve(), []
    for folder, inner, files in os.walk(top):
        parts = Path(folder).relative_to(top).parts
        if ".git" in files or ".git" in inner or parts == (SCRATCH,):
            inner.clear()
        if ".git" in files and len(parts) > 1:
            found.append((Path(folder), "/".join(parts[1:])))
    return sorted(found)


def _still_there(folder: Path) -> bool:
    """False for a task that is being removed meanwhile, whose folder is emptied before it goes."""
    return (folder / ".git").exists()


def _listed(workspace: Workspace) -> dict[Path, Worktree]:
    return {Path(worktree.path): worktree for project in workspace.projects for worktree in project.worktrees}


async def _task_in(workspace: Workspace, folder: Path, name: str, known: Worktree | None) -> Worktree | None:
    """The record that the folder's own files call for. A listed task that has no note gets one."""
    if is_cut_off(folder) and not await _reconnect(workspace, folder):
        return None
    git_dir, common = own_dir(folder), common_dir(folder)
    if common is None or not (git_dir / "commondir").exists():  # a submodule also has a .git file
        return None
    note = read_note(git_dir)
    if note is None and known:
        write_note(git_dir, note := TaskNote(name=known.name, base=known.base, repo=known.repo, branch=known.branch))
    if note is None and not _owner(workspace, folder, common.parent):
        return None
    # With no note, the base is unknown. A commit stands in, so that no merge goes to a branch that was guessed.
    note = note or TaskNote(name=name, base=await _first_commit(folder), repo=str(common.parent))
    repo = note.repo if common_dir(Path(note.repo)) == common else str(common.parent)
    port = known.port if known else None
    return Worktree(name=note.name, path=str(folder), repo=repo, base=note.base, branch=note.branch, port=port)


def _owner(workspace: Workspace, folder: Path, repo: Path) -> str | None:
    """The project that the task was made in, whose id ends the name of a folder above it, or else the repo's."""
    made_in = (
        project.id
        for project in workspace.projects
        if f"-{project.id}/" in str(folder) and any(Path(own).is_relative_to(repo) for own in project.folders)
    )
    return next(made_in, None) or GrantedFolders.of(workspace).owner(str(repo))


async def _first_commit(folder: Path) -> str:
    visited = (await git(folder, "rev-list", "--walk-reflogs", "HEAD", "--")).split()
    return visited[-1] if visited else (await git(folder, "rev-parse", "HEAD")).strip()


async def _reconnect(workspace: Workspace, folder: Path) -> bool:
    """Point a worktree at its repo's new place, if a granted repo names it as its own."""
    entry = own_dir(folder).name
    for granted in (Path(granted) for project in workspace.projects for granted in project.folders):
        for common in filter(None, map(common_dir, checkouts_under(granted))):
            if (git_dir := linked_worktrees(common).get(folder)) and git_dir.name == entry:
                (folder / ".git").write_text(f"gitdir: {git_dir}\n")
                return await Checkout.at(folder) is not None
    return False
