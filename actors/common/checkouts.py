"""Finds git checkouts from their files alone, without starting git. `git_files` has the terms and the rules."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from talkak.actors.common import git_files

NESTING = 2  # how far below a granted folder repos are looked for
_DEPENDENCIES = {"node_modules", "venv", "vendor", "target", "build", "dist", "__pycache__"}


def checkout_of(path: Path) -> Path | None:
    found = git_files.checkout_around(str(path))
    return Path(found) if found else None


def borrows_repo(checkout: Path) -> bool:
    return git_files.borrows_repo(str(checkout))


def own_dir(checkout: Path) -> Path:
    """The checkout's git folder. Raises `OSError` or `ValueError` if it is no checkout."""
    return Path(git_files.git_folder(str(checkout)))


def common_dir(checkout: Path) -> Path | None:
    found = git_files.common_folder(str(checkout))
    return Path(found) if found else None


def linked_worktrees(common: Path) -> dict[Path, Path]:
    """The git folder of each worktree that a repo lists, by the worktree's path."""
    return {Path(checkout): Path(folder) for checkout, folder in git_files.linked_worktrees(str(common)).items()}


def checkouts_under(folder: Path, depth: int = NESTING) -> Iterator[Path]:
    if os.path.lexists(folder / ".git") and not borrows_repo(folder):
        yield folder
    if depth:
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
            for name in sorted(names):
                if not name.startswith(".") and name not in _DEPENDENCIES:
                    yield from checkouts_under(folder / name, depth - 1)


def no_climbing(checkout: Path | str) -> dict[str, str]:
    """Variables that keep git from taking a repo further up, outside the grant, for a broken one here."""
    above = str(Path(checkout).parent)
    # The ceiling is a list, with no way to escape its separator.
    return {"GIT_DIR": str(Path(checkout, ".git"))} if os.pathsep in above else {"GIT_CEILING_DIRECTORIES": above}


def shallow_boundary(common: Path) -> list[str]:
    """The commits at which a shallow clone's history is cut."""
    try:
        return sorted((common / "shallow").read_text(errors="replace").split())
    except OSError:
        return []
