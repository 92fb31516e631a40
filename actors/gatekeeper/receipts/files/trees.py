"""Working trees on disk: which one a folder is in, and which others a run there speaks for."""

import os
import re
from collections.abc import Iterable

from talkak.actors.common.git_files import checkout_around, repo_that_lists
from talkak.actors.common.grants import GrantedFolders


def top_of(folder: str, granted: Iterable[str] = ()) -> str:
    """The checkout around a folder, unless that begins above its grant; or else the grant; or else the folder."""
    return Trees(granted).top(folder) or os.path.realpath(folder)


def within(tree: str, path: str) -> str | None:
    """The path from the top of the tree. None if it is outside, or in a worktree that is kept inside."""
    relative = path.removeprefix(f"{tree.rstrip('/')}/")
    return None if relative == path or re.match(r"(?:\.\w+/)?\.?worktrees/|\.git/", relative) else relative


def holds(outer: str, tree: str) -> bool:
    """True for the same tree, and for a repo or submodule inside it. A worktree inside is another copy of the code."""
    return outer == tree or (within(outer, f"{tree}/") is not None and repo_that_lists(tree) is None)


class Trees:
    """It remembers what it saw on disk, so make one for each request or batch of work."""

    def __init__(self, granted: Iterable[str]) -> None:
        self._grants = GrantedFolders.of_one_project(granted)
        self._tops: dict[str, str | None] = {}

    def granted(self, folder: str) -> bool:
        return self._grants.root(folder) is not None

    def top(self, folder: str) -> str | None:
        """As `top_of`, but None outside every checkout and grant."""
        if "\0" in folder:
            return None
        if folder not in self._tops:
            real = os.path.realpath(folder)
            checkout, grant = checkout_around(real), self._grants.root(real)
            self._tops[folder] = checkout if checkout and (grant is None or self.granted(checkout)) else grant
        return self._tops[folder]
