"""The files and repos that would be lost with a worktree. Each file on disk counts, unless it is known to be safe."""

import asyncio
import filecmp
import os
from collections.abc import Collection, Mapping
from pathlib import Path

from talkak.actors.common.checkouts import own_dir
from talkak.actors.common.git import git, git_fields, nul_separated
from talkak.actors.tasks.git.checkout import GITLINK, Checkout
from talkak.actors.tasks.worktrees.removing.commits import has_own_commits

# Folders that only a build or an install writes. Not `build`, `dist` or `vendor`, in which people also work by hand.
_REMADE_FOLDERS = {
    *("node_modules", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".tox", ".nox", ".gradle"),
    *(".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".angular", ".dart_tool"),
}
_VENV_PARTS = {"pyvenv.cfg", "bin", "lib", "lib64", "include", "share", "etc", "CACHEDIR.TAG", ".gitignore", ".lock"}


async def only_here(checkout: Checkout, index: Mapping[str, str], original: Path | None) -> dict[str, Path]:
    """By its path in the checkout, each file, folder or repo that is neither in `index` nor the same in `original`."""
    safe = await _held_by_git(checkout, index)
    for path, inner in (await checkout.submodules()).items():
        if not await _has_own_work(inner, await Checkout.at(original / path) if original else None):
            safe.add(f"{path}/")
    paths = await asyncio.to_thread(_Walk(checkout.root, safe, original).unsafe)
    return {path: checkout.root / path for path in paths}


async def submodules_not_checked_out(git_dir: Path, repo: Path) -> dict[str, Path]:
    """The git folders of a worktree's submodules that are not checked out, if they have commits of their own."""
    found = {}
    for head in git_dir.glob("modules/**/HEAD"):
        folder, name = head.parent, head.parent.relative_to(git_dir)
        original = repo / name if (repo / name).is_dir() else None
        if (folder / "objects").is_dir() and not await _in_use(folder) and await has_own_commits(folder, original):
            found[f"{name}.git"] = folder
    return found


async def _in_use(git_dir: Path) -> bool:
    files = await git(git_dir.parent, "config", f"--file={git_dir / 'config'}", "core.worktree", ok=(0, 1))
    try:
        return bool(files) and own_dir(git_dir / files.removesuffix("\n")).samefile(git_dir)
    except OSError:
        return False


async def _has_own_work(submodule: Checkout, original: Checkout | None) -> bool:
    return (
        await submodule.is_dirty()
        or await has_own_commits(submodule.git_dir, original.git_dir if original else None)
        or bool(await only_here(submodule, {}, original.root if original else None))
        or bool(await submodules_not_checked_out(submodule.git_dir, (original or submodule).repo))
    )


async def _held_by_git(checkout: Checkout, index: Mapping[str, str]) -> set[str]:
    entries = await git_fields(checkout.root, "ls-files", "-z", "-v", "--stage", env=index)
    # Any tag but H is for a file that git was told not to look at: skip-worktree or assume-unchanged.
    paths = {entry.partition("\t")[2] for entry in entries if entry[0] == "H" and not entry.startswith(GITLINK, 2)}
    asked = ("check-attr", "-z", "--stdin", "filter")
    env = {**index, "GIT_FLUSH": "0"}
    answer = await git(checkout.root, *asked, stdin=nul_separated(paths), env=env, errors="surrogateescape")
    fields = answer.split("\0")
    # A filter may keep part of a file from git, such as a notebook's output.
    lossless = ("unspecified", "unset", "lfs")
    return {path for path, driver in zip(fields[::3], fields[2::3], strict=False) if driver in lossless}


class _Walk:
    """In `safe`, a path that ends with a slash stands for a whole folder."""

    def __init__(self, root: Path, safe: Collection[str], original: Path | None) -> None:
        self._root, self._safe, self._original = root, safe, original
        parents = {path.rpartition("/")[0] for path in safe}
        self._tracked_folders = {"", *parents, *(str(above) for parent in parents for above in Path(parent).parents)}
        self._remade_seen = 0

    def unsafe(self, folder: str = "", *, remade: bool = False) -> list[str]:
        with os.scandir(self._root / folder) as listing:
            entries = {entry.name: entry for entry in listing}
        if folder and ".git" in entries:
            return [folder]
        tracked, seen_before = folder in self._tracked_folders, self._remade_seen
        remade_names = set() if tracked else set(entries) if remade else _remade_in(folder, entries.keys())
        self._remade_seen += bool(remade_names)
        found = []
        for name, entry in entries.items():
            path = f"{folder}/{name}" if folder else name
            if path == ".git" or path in self._safe or f"{path}/" in self._safe:
                continue
            if entry.is_dir(follow_symlinks=False):
                # Even a remade folder is searched: `pip install -e git+...` clones into one.
                found += self.unsafe(path, remade=name in remade_names)
            elif name not in remade_names and (entry.is_symlink() or entry.is_file()) and not self._is_copy(path):
                found.append(path)
        # The files of a folder belong together, as a database's do. It is split only to leave out a remade part.
        return [folder] if found and not tracked and self._remade_seen == seen_before else found

    def _is_copy(self, path: str) -> bool:
        ours = self._root / path
        if self._original is None or os.path.lexists(f"{ours}-wal"):  # SQLite's log is of no use without its database
            return False
        theirs = self._original / path
        try:
            if ours.is_symlink() or theirs.is_symlink():
                return ours.readlink() == theirs.readlink()
            filecmp.clear_cache()
            return theirs.resolve() == theirs and filecmp.cmp(ours, theirs, shallow=False)
        except OSError:
            return False


def _remade_in(folder: str, names: Collection[str]) -> set[str]:
    if "pyvenv.cfg" in names:  # `python -m venv .` puts its parts among the user's own files
        return _VENV_PARTS
    return set(names) if Path(folder).name in _REMADE_FOLDERS or "CACHEDIR.TAG" in names else set()
