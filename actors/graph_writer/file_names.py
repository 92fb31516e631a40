"""Gives a file one name in all of a project's worktrees: its path from the first folder, or else its whole path."""

import os
from collections.abc import Sequence
from pathlib import Path

from talkak.actors.common.checkouts import checkout_of, common_dir
from talkak.actors.common.grants import GrantedFolders


class FileNames:
    """It remembers what it saw on disk, so make one for each batch of work."""

    def __init__(self, folders: Sequence[str]) -> None:
        self.folders = folders
        self._granted = GrantedFolders.of_one_project(folders)
        self._names: dict[str, str | None] = {}

    def name(self, path: str) -> str | None:
        """None if the file is not the project's."""
        folder, _, file = path.rpartition("/")
        inside = self.folder_name(folder or "/")
        return inside and (file if inside == "." else f"{inside}/{file}")

    def folder_name(self, folder: str) -> str | None:
        if folder not in self._names:
            real = Path(os.path.realpath(folder)) if folder.startswith("/") and "\0" not in folder else None
            self._names[folder] = self._within(_in_main_checkout(real)) or self._within(real) if real else None
        return self._names[folder]

    def locate(self, name: str) -> Path:
        return Path(*self.folders[:1], name)

    def _within(self, real: Path) -> str | None:
        if self.folders and real.is_relative_to(self.folders[0]):
            return str(real.relative_to(self.folders[0]))
        return str(real) if self._granted.root(str(real)) else None


def _in_main_checkout(real: Path) -> Path:
    checkout = checkout_of(real)
    common = checkout and common_dir(checkout)
    return common.parent / real.relative_to(checkout) if checkout and common and common.name == ".git" else real
