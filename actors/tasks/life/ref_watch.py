"""Tells which tasks' branches or bases have moved. Only repos that have tasks are watched."""

from collections.abc import Callable, Collection
from pathlib import Path

from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.watcher import Watcher
from talkak.proto.bus.socket import Callback

SETUP_FAILED = "talkak-setup-failed"  # a file in a task's git folder


class RefWatch:
    def __init__(self, actor: Actor, moved: Callable[[Path, set[str] | None], object]) -> None:
        """`moved` gets a repo, and names of its branches and of its worktrees' git folders; None stands for any."""
        self._actor, self._moved = actor, moved
        self._watcher: Watcher | None = None
        self._watches: dict[Path, Callback] = {}

    def follow(self, repos: Collection[Path]) -> None:
        wanted = {repo / name: repo for repo in repos for name in (_ref_folder(repo), "worktrees")}
        for folder in self._watches.keys() - wanted.keys():
            self._watches.pop(folder)()
        for folder in wanted.keys() - self._watches.keys():
            self._watches[folder] = self._watch(wanted[folder], folder)

    def _watch(self, repo: Path, folder: Path) -> Callback:
        def changed(paths: set[Path]) -> None:
            inside = [path.relative_to(folder) for path in paths if path.is_relative_to(folder)]
            if folder.name == "reftable" or folder in paths:
                self._moved(repo, None)
            elif folder.name == "worktrees":
                self._moved(repo, {str(path.parent) for path in inside if path.name in ("HEAD", SETUP_FAILED)})
            else:
                self._moved(repo, set(map(str, inside)))

        self._watcher = self._watcher or Watcher(self._actor)
        return self._watcher.watch(folder, changed, recursive=True)


def _ref_folder(repo: Path) -> str:
    return "reftable" if (repo / "reftable").is_dir() else "refs/heads"
