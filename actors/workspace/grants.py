"""The one place that decides whether a path is granted, and to which project."""

import contextlib
import os
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from talkak.actors.common.checkouts import borrows_repo, own_dir
from talkak.proto.errors import Invalid, NotFound
from talkak.proto.messages.workspace import Grant, Workspace


def existing_folder(path: str) -> str:
    if not path.startswith("/") or "\0" in path:
        raise Invalid(f"{path[:200]!r} is not an absolute path. Give the whole path.")
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        raise NotFound(f"There is no folder {path[:500]}. Check the path, or create the folder.")
    return os.path.realpath(path)


def grants(workspace: Workspace) -> list[Grant]:
    owners: dict[str, str] = {}
    for project in workspace.projects:
        linked = [path for folder in project.folders for path in _linked_worktrees(Path(folder))]
        owners |= dict.fromkeys([*linked, *(worktree.path for worktree in project.worktrees)], project.id)
    # A worktree that was added as a project of its own belongs to that one.
    owners |= {folder: project.id for project in workspace.projects for folder in project.folders}
    return [Grant(project=project, folder=folder) for folder, project in owners.items()]


def owners(granted: Sequence[Grant], paths: Sequence[str]) -> list[str | None]:
    by_folder = {_comparable(grant.folder): grant.project for grant in granted}

    def owner(path: str) -> str | None:
        if not path.startswith("/") or "\0" in path:
            return None
        real = _comparable(os.path.realpath(path))
        return next((by_folder[folder] for folder in (real, *real.parents) if folder in by_folder), None)

    return [owner(path) for path in paths]


def granted_parts(granted: Sequence[Grant], root: Path, folder: Path | str) -> tuple[str, ...]:
    """What may be read of the checkout at `root`, for someone in `folder`: ".", some of its folders, or nothing."""
    project, whole = owners(granted, [str(folder), str(root)])
    if project and whole:
        return (".",)
    own, top = (Path(grant.folder) for grant in granted if grant.project == project), _comparable(str(root))
    return tuple(str(Path(*p.parts[len(top.parts) :])) for p in own if _comparable(str(p)).is_relative_to(top))


def _comparable(path: str) -> Path:
    # macOS and the agents disagree on how Hangul and accents in a path are composed.
    return Path(unicodedata.normalize("NFC", path))


def _linked_worktrees(checkout: Path) -> Iterator[str]:
    for entry in () if borrows_repo(checkout) else checkout.glob(".git/worktrees/*"):
        with contextlib.suppress(OSError, ValueError):
            marker = entry / (entry / "gitdir").read_text().strip()
            # Only if the worktree points back: a repo's files alone must not widen a grant.
            if own_dir(marker.parent).samefile(entry):
                yield os.path.realpath(marker.parent)
