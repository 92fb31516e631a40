"""Finds git checkouts from their files alone, without starting git."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

NESTING = 2  # how far below a granted folder repos are looked for
_DEPENDENCIES = {"node_modules", "venv", "vendor", "target", "build", "dist", "__pycache__"}


def checkout_of(path: Path) -> Path | None:
    nearest = next((folder for folder in (path, *path.parents) if os.path.lexists(folder / ".git")), None)
    return None if nearest is None or borrows_repo(nearest) else nearest


def borrows_repo(checkout: Path) -> bool:
    """Whether its `.git` leads to the repo of another checkout, whose files git would then show as this one's."""
    try:
        own = Path(os.path.realpath(own_dir(checkout)))
        marker = own if own.name == ".git" else own / (own / "gitdir").read_text().strip()
        return not marker.parent.samefile(checkout)
    except (OSError, ValueError):  # a git folder that names no checkout, as a submodule's, or one that has moved
        return False


def own_dir(checkout: Path) -> Path:
    """Where git keeps this one checkout's state. Raises `OSError` or `ValueError` if it is no checkout."""
    marker = checkout / ".git"
    return marker if marker.is_dir() else checkout / marker.read_text().removeprefix("gitdir:").strip()


def common_dir(checkout: Path) -> Path | None:
    """The folder that all worktrees of a repo share, and so the repo's identity. None if this is no checkout."""
    try:
        own = own_dir(checkout)
        with contextlib.suppress(FileNotFoundError):
            own /= (own / "commondir").read_text().strip()
        return Path(os.path.realpath(own))
    except (OSError, ValueError):
        return None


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
