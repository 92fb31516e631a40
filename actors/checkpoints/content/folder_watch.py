"""File events for chosen folders of one tree. Ignored folders are not watched: one may hold a million files."""

import errno
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Protocol

from talkak.actors.runtime.actor import Actor

# Takes a path from the root, and whether it is a folder. The empty path means that anything may have changed.
Heard = Callable[[str, bool], object]


class FolderWatch(Protocol):
    complete: bool  # if so, `drain` tells of every change that was made before it was called
    exhausted: bool  # the system had no watches left

    def add(self, folders: Iterable[str]) -> list[str]:
        """Returns those that were not watched before. It may be called in a thread."""

    def drain(self) -> None: ...

    def close(self) -> None: ...


def watch_folders(actor: Actor, root: str, heard: Heard) -> FolderWatch:
    return _Inotify(actor, root, heard) if sys.platform == "linux" else _WholeTree(actor, root, heard)


class _Inotify:
    def __init__(self, actor: Actor, root: str, heard: Heard) -> None:
        from inotify_simple import INotify, flags

        self._root, self._heard, self._flags = root, heard, flags
        self._mask = flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB | flags.CREATE | flags.DELETE | flags.MOVED_FROM
        self._mask |= flags.MOVED_TO | flags.MOVE_SELF | flags.ONLYDIR | flags.DONT_FOLLOW | flags.EXCL_UNLINK
        self._folders: dict[int, str] = {}  # by the number of the watch
        self._watched: set[str] = set()
        self.complete, self.exhausted = True, False
        try:
            self._inotify = INotify(nonblocking=True)
        except OSError:
            self._inotify, self.complete, self.exhausted = None, False, True
        else:
            self._stop = actor.loop.watch(self._inotify.fileno(), self.drain)

    def add(self, folders: Iterable[str]) -> list[str]:
        added = []
        for folder in set(folders) - self._watched:
            if not self._inotify or self._inotify.closed or self.exhausted:
                break
            try:
                self._folders[self._inotify.add_watch(f"{self._root}/{folder}", self._mask)] = folder
            except OSError as error:
                if error.errno in (errno.ENOSPC, errno.ENOMEM):
                    self.complete, self.exhausted = False, True
                    self._give_back()
            else:
                self._watched.add(folder)
                added.append(folder)
        return added

    def drain(self) -> None:
        flags = self._flags
        for number, mask, _, name in self._inotify.read(timeout=0) if self._inotify else ():
            folder = self._folders.get(number)
            if mask & flags.IGNORED:
                self._watched.discard(self._folders.pop(number, ""))
            if mask & (flags.MOVE_SELF | flags.Q_OVERFLOW):
                self._watched = set()  # the watches of a moved folder have new paths, which adding them again tells
            if folder is None or not name:
                self._heard(folder or "", True)
            else:
                self._heard(f"{folder}/{name}" if folder else name, bool(mask & flags.ISDIR))

    def close(self) -> None:
        if self._inotify:
            self._stop()
            self._inotify.close()
            self._inotify = None

    def _give_back(self) -> None:
        """Remove all watches, as the user's editor and other programs draw on the same allowance."""
        for number in list(self._folders):
            try:
                self._inotify.rm_watch(number)
            except OSError:
                continue


class _WholeTree:
    """macOS watches a tree as a whole at no cost, and tells of a change some milliseconds later."""

    complete = exhausted = False

    def __init__(self, actor: Actor, root: str, heard: Heard) -> None:
        from talkak.actors.runtime.watcher import Watcher

        def changed(paths: set[Path]) -> None:
            for path in paths:
                parts = path.relative_to(root).parts if path.is_relative_to(root) else ()
                if ".git" not in parts[:-1] and (not parts or "/".join(parts[:-1]) in self._watched):
                    heard("/".join(parts), not path.is_file())

        self._watched: set[str] = set()
        self._stop = Watcher(actor).watch(Path(root), changed, recursive=True)

    def add(self, folders: Iterable[str]) -> list[str]:
        added = list(set(folders) - self._watched)
        self._watched.update(added)
        return added

    def drain(self) -> None:
        """The system cannot be asked for events that it has not sent yet."""

    def close(self) -> None:
        self._stop()
