"""Reads the files that tie a checkout to its repo, as gitrepository-layout(5) describes them. It starts no git.

A checkout's *git folder* holds its own state, such as HEAD. Its *common folder* is the one that all worktrees of the
repo share. For a repo's main checkout, both are `.git`.
"""

# ruff: noqa: PTH110, PTH112, PTH118, PTH119, PTH120, PTH121, PTH123, PTH208
# The offline hook imports this module, and pathlib would cost it 3 ms.

import os

MAX_POINTER_CHARACTERS = 8192


def git_folder(checkout: str) -> str:
    """Raises `OSError` or `ValueError` if `checkout` has no readable `.git`."""
    marker = os.path.join(checkout, ".git")
    return marker if os.path.isdir(marker) else os.path.join(checkout, _pointer(marker).removeprefix("gitdir:").strip())


def common_folder(checkout: str) -> str | None:
    """It identifies the repo. None if `checkout` has no readable `.git`."""
    try:
        own = git_folder(checkout)
        pointer = os.path.join(own, "commondir")
        return os.path.realpath(os.path.join(own, _pointer(pointer)) if os.path.exists(pointer) else own)
    except (OSError, ValueError):
        return None


def linked_worktrees(common: str) -> dict[str, str]:
    """The git folder of each worktree that a repo lists, by the worktree's path. A listed worktree may be gone."""
    top = os.path.join(common, "worktrees")
    try:
        folders = [os.path.join(top, name) for name in sorted(os.listdir(top))]
    except OSError:
        return {}
    return {checkout: folder for folder in folders if (checkout := _checkout_named_by(folder))}


def repo_that_lists(worktree: str) -> str | None:
    """The common folder of a linked worktree. Each must name the other, as anyone can write one of the two files."""
    try:
        own = os.path.realpath(git_folder(worktree))
        common, parent = os.path.split(os.path.dirname(own))
        named = _checkout_named_by(own) if parent == "worktrees" else None
        return common if named and os.path.samefile(named, worktree) else None
    except (OSError, ValueError):
        return None


def borrows_repo(checkout: str) -> bool:
    """True if its `.git` leads to the repo of another checkout, whose files git would then show as this one's."""
    try:
        # A submodule's git folder names no checkout, and that of a moved worktree names one that is gone.
        named = _checkout_named_by(os.path.realpath(git_folder(checkout)))
        return named is not None and not os.path.samefile(named, checkout)
    except (OSError, ValueError):
        return False


def checkout_around(path: str) -> str | None:
    """The top of the nearest checkout at or above `path`. None if there is none, or if it borrows its repo."""
    nearest = next((folder for folder in upwards(path) if os.path.lexists(os.path.join(folder, ".git"))), None)
    return None if nearest is None or borrows_repo(nearest) else nearest


def upwards(path: str) -> list[str]:
    """`path` and every folder above it, nearest first."""
    found = [path]
    while (parent := os.path.dirname(found[-1])) != found[-1]:
        found.append(parent)
    return found


def _checkout_named_by(folder: str) -> str | None:
    if os.path.basename(folder) == ".git":
        return os.path.dirname(folder)
    try:
        return os.path.realpath(os.path.dirname(os.path.join(folder, _pointer(os.path.join(folder, "gitdir")))))
    except (OSError, ValueError):
        return None


def _pointer(file: str) -> str:
    with open(file, errors="surrogateescape") as opened:
        return opened.read(MAX_POINTER_CHARACTERS).strip()
