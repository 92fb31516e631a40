"""The trash: one folder for each removed task that had files which git does not hold.

A folder's name begins with the time at which it expires. Nothing leaves the trash earlier to make room.
"""

import asyncio
import contextlib
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path

from talkak.actors.common.checkouts import own_dir
from talkak.actors.common.git import git
from talkak.actors.tasks.wording import few_paths, size_in_words
from talkak.actors.tasks.worktrees.scratch import delete_tree
from talkak.proto.errors import Refused
from talkak.proto.messages.tasks import Trashed
from talkak.proto.settings.tasks import TaskSettings

MAX_LISTED = 100
_EXPIRY = "until-%Y%m%d-%H%M%SZ"


class Trash:
    def __init__(self, folder: Path, settings: TaskSettings) -> None:
        self._folder, self._settings = folder, settings

    def check_room(self, items: Mapping[str, Path]) -> None:
        if not items:
            return
        expire(self._folder)
        self._folder.mkdir(mode=0o700, exist_ok=True)
        tempfile.TemporaryFile(dir=self._folder).close()
        sizes = {name: _size(path) for name, path in items.items()}
        needed, room = sum(sizes.values()), max(0, self._settings.trash_gb * 1e9 - _size(self._folder))
        if needed > room:
            raise Refused(
                f"Nothing was removed. The task has {size_in_words(needed)} that git does not hold, with "
                f"{few_paths([max(sizes, key=sizes.__getitem__)])} the largest, and the trash has room for "
                f"{size_in_words(room)}. Delete what you do not need, there or in {self._folder}, or raise "
                "`trash_gb` under [tasks] in config.toml."
            )

    async def keep(self, task: str, items: Mapping[str, Path], git_dir: Path | None) -> Trashed | None:
        """Copy the items in. The submodules among them, whose repos lie in `git_dir`, become repos of their own."""
        if not items:
            return None
        until = time.time() + self._settings.trash_days * 86400
        prefix = f"{datetime.fromtimestamp(until, UTC):{_EXPIRY}}-{task.replace('/', '-')[:50]}-"
        self._folder.mkdir(mode=0o700, exist_ok=True)
        entry = Path(tempfile.mkdtemp(dir=self._folder, prefix=prefix))
        try:
            for repo in await asyncio.to_thread(_copy_all, items, entry, git_dir):
                await git(entry, "config", f"--file={repo / 'config'}", "--unset", "core.worktree", ok=(0, 5))
        except Exception:
            await asyncio.to_thread(delete_tree, entry)
            raise
        paths = [name.encode(errors="replace").decode() for name in sorted(items)[:MAX_LISTED]]
        size = await asyncio.to_thread(_size, entry)
        return Trashed(folder=str(entry), paths=paths, count=len(items), size=size, until=until)


def expire(folder: Path) -> None:
    for entry in folder.glob("until-*"):
        with contextlib.suppress(ValueError):  # not a name of Talkak's
            until = datetime.strptime(f"{entry.name.partition('Z')[0]}Z", _EXPIRY).replace(tzinfo=UTC)
            if until.timestamp() < time.time() and not entry.is_symlink():
                delete_tree(entry)


def _copy_all(items: Mapping[str, Path], entry: Path, git_dir: Path | None) -> list[Path]:
    """Returns the git folders that were copied out of `git_dir`."""
    repos = []
    for name, item in items.items():
        _copy(item, entry / name)
        if git_dir and item.is_relative_to(git_dir):
            repos.append(entry / name)
        for marker in (file for file in _contents(item) if file.name == ".git" and file.is_file()):
            if git_dir and (repo := own_dir(marker.parent).resolve()).is_relative_to(git_dir) and repo.is_dir():
                repos.append(entry / name / marker.relative_to(item))
                repos[-1].unlink()
                _copy(repo, repos[-1])
    return repos


def _copy(item: Path, target: Path) -> None:
    for path in _contents(item):
        copy = target / path.relative_to(item)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.is_symlink():
            copy.symlink_to(path.readlink())
        elif path.is_dir():
            copy.mkdir(exist_ok=True)
        elif path.is_file():
            try:
                copy.hardlink_to(path)  # which takes no time and no room
            except OSError:
                shutil.copy2(path, copy)


def _contents(item: Path) -> Iterator[Path]:
    """The item and all that is in it. A folder that cannot be read is an error."""
    yield item
    if item.is_dir() and not item.is_symlink():
        for inner in item.iterdir():
            yield from _contents(inner)


def _size(item: Path) -> int:
    return sum(path.lstat().st_size for path in _contents(item) if path.is_symlink() or not path.is_dir())
