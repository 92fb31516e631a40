"""Copies ignored files, such as node_modules, to where hooks run. A link would let a hook change the originals."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from talkak.actors.common.git import git_fields

MAX_BYTES = 2 * 10**9  # of one ignored file or folder


async def ignored_in(root: Path) -> list[str]:
    listed = await git_fields(root, "ls-files", "-z", "-o", "-i", "--exclude-standard", "--directory")
    return [path.removesuffix("/") for path in listed]


def copy_missing(root: Path, paths: list[str], target: Path) -> list[str]:
    """Copy the `paths` that `target` lacks from `root`. Returns the paths that are too large to copy."""
    too_large = []
    for path in paths:
        copy = target / path
        if os.path.lexists(copy) or copy.parent.resolve() != copy.parent or target.is_relative_to(root / path):
            continue
        if (entries := _within_limit(root / path)) is None:
            too_large.append(path)
        for entry in entries or ():
            with contextlib.suppress(FileNotFoundError, PermissionError):
                _copy(entry, root, target)
    return too_large


def _within_limit(top: Path) -> list[Path] | None:
    entries, size = [], 0
    for entry in _walk(top):
        with contextlib.suppress(FileNotFoundError, PermissionError):
            size += entry.lstat().st_size
            entries.append(entry)
        if size > MAX_BYTES:
            return None
    return entries


def _walk(top: Path) -> Iterator[Path]:
    yield top
    for parent, folders, files in () if top.is_symlink() else os.walk(top):
        # A copy of a .git file would lead to the user's own worktree.
        yield from (Path(parent, name) for name in (*folders, *(file for file in files if file != ".git")))


def _copy(entry: Path, root: Path, target: Path) -> None:
    copy = target / entry.relative_to(root)
    copy.parent.mkdir(parents=True, exist_ok=True)
    if entry.is_symlink():
        aim = Path(os.path.normpath(entry.parent / entry.readlink()))
        copy.symlink_to(target / aim.relative_to(root) if aim.is_relative_to(root) else aim)
    elif entry.is_dir():
        copy.mkdir(exist_ok=True)
    elif entry.is_file():
        shutil.copy2(entry, copy)
