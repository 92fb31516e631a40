"""Working trees on disk. No agent reports which files a shell command changed, so their times are read."""

import asyncio
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from talkak.actors.common.git import GitFailed, git
from talkak.actors.common.git_files import checkout_around
from talkak.actors.common.grants import GrantedFolders

MAX_FILES = 100_000
MAX_FILES_WITHOUT_GIT = 10_000

# A file that git does not track may be any program's output, unless it is code.
_CODE = re.compile(
    r".*\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|rs|go|java|kts?|c|h|cc|[ch]pp|cs|rb|php|swift|exs?|sh|sql|toml)"
)
_GENERATED = {"node_modules", "__pycache__", "venv", "target", "build", "dist", "coverage", "htmlcov"}


def top_of(folder: str, granted: Iterable[str] = ()) -> str:
    """The checkout around a folder, unless that begins above its grant; or else the grant; or else the folder."""
    real, grants = os.path.realpath(folder), GrantedFolders.of_one_project(granted)
    checkout, grant = checkout_around(real), grants.root(real)
    if checkout and (grant is None or grants.root(checkout)):
        return checkout
    return grant or real


def within(tree: str, path: str) -> str | None:
    """The path from the top of the tree. None if it is outside, or in a worktree that is kept inside."""
    relative = path.removeprefix(f"{tree.rstrip('/')}/")
    return None if relative == path or re.match(r"(?:\.\w+/)?\.?worktrees/|\.git/", relative) else relative


async def touched(tree: str, since: float) -> dict[str, float]:
    """The files that were written, moved or deleted from `since` on, each with the time of that."""
    try:
        # Unlike `git status`, this runs no filter of the repo's.
        listing = await git(tree, "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard", seconds=10)
    except GitFailed:
        return await asyncio.to_thread(_stamps, tree, _walk(tree), since)
    return await asyncio.to_thread(_stamps, tree, _listed(listing.split("\0", MAX_FILES)[:-1]), since)


def _listed(entries: Sequence[str]) -> Iterator[str]:
    for entry in entries:
        status, name = entry[0], entry[2:]
        if status in "HM" or (status == "?" and _CODE.fullmatch(name) and _GENERATED.isdisjoint(name.split("/"))):
            yield name


def _walk(tree: str) -> Iterator[str]:
    def names() -> Iterator[str]:
        for folder, folders, files in os.walk(tree):
            folders[:] = [name for name in folders if name not in _GENERATED and not name.startswith(".")]
            yield from (f"{folder}/{name}"[len(tree) + 1 :] for name in ("", *files))

    return filter(_CODE.fullmatch, islice(names(), MAX_FILES_WITHOUT_GIT))


def _stamps(tree: str, names: Iterable[str], since: float) -> dict[str, float]:
    found = {}
    for name in names:
        path = nearest = f"{tree}/{name}"
        while nearest:
            try:
                stamp = os.lstat(nearest).st_ctime
            except OSError:
                nearest = nearest.rpartition("/")[0]  # a deletion shows in the time of the folder
                continue
            if stamp >= since:
                found[path] = stamp
            break
    return found
