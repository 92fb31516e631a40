"""Finds git checkouts from their files alone, without starting git."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

NESTING = 2  # how far below a granted folder repos are looked for
_DEPENDENCIES = {"node_modules", "venv", "vendor", "target", "build", "dist", "__pycache__"}


def checkout_of(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if os.path.lexists(folder / ".git")), None)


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
    if os.path.lexists(folder / ".git"):
        yield folder
    if depth:
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
            for name in sorted(names):
                if not name.startswith(".") and name not in _DEPENDENCIES:
                    yield from checkouts_under(folder / name, depth - 1)


def no_climbing(checkout: Path | str) -> dict[str, str]:
    """Variables that keep git from taking a repo further up, outside the grant, for a broken one here."""
    return {"GIT_CEILING_DIRECTORIES": str(Path(checkout).parent)}


def shallow_boundary(common: Path) -> list[str]:
    """The commits at which a shallow clone's history is cut."""
    try:
        return sorted((common / "shallow").read_text(errors="replace").split())
    except OSError:
        return []
