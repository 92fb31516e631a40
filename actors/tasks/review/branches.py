"""The branch that each pane is on. Nothing is watched until someone has asked."""

from pathlib import Path

from talkak.actors.common.git import GitFailed
from talkak.actors.common.grants import GrantedFolders
from talkak.actors.common.masking import mask
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.sync_task import SyncTask
from talkak.actors.runtime.watcher import Watcher
from talkak.actors.runtime.workspace_mirror import WorkspaceMirror
from talkak.actors.tasks.git.checkout import Checkout
from talkak.proto.bus.socket import Callback
from talkak.proto.messages.tasks import Branches, BranchesChanged, BranchList
from talkak.proto.messages.terminal import TerminalList


class BranchWatch:
    def __init__(self, actor: Actor, workspace: WorkspaceMirror) -> None:
        self._actor, self._workspace = actor, workspace
        self._current: dict[str, str] = {}
        self._by_folder: dict[str, tuple[Checkout, str]] = {}
        self._watcher: Watcher | None = None
        self._watches: dict[Path, Callback] = {}
        self._look = SyncTask(actor, "reading branches", self._refresh)

    async def list(self, _: BranchList) -> Branches:
        await self._look.finish()
        return Branches(branches=self._current)

    async def _refresh(self) -> None:
        folders = {terminal.pane: terminal.cwd for terminal in (await self._actor.call(TerminalList())).terminals}
        granted = GrantedFolders.of(await self._workspace.fresh())
        known = self._by_folder = {
            folder: (checkout, branch)
            for folder, (checkout, branch) in self._by_folder.items()
            if folder in folders.values() and granted.owner(str(checkout.root))
        }
        for folder in set(filter(None, folders.values())) - known.keys():
            if (checkout := await Checkout.granted(folder, granted)) and checkout.whole:
                self._watch(checkout.git_dir)
                try:
                    known[folder] = checkout, mask(await checkout.branch() or (await checkout.commit() or "")[:7])
                except GitFailed:
                    continue
        for git_dir in self._watches.keys() - {checkout.git_dir for checkout, _ in known.values()}:
            self._watches.pop(git_dir)()
        branches = {pane: known[folder][1] for pane, folder in folders.items() if folder in known}
        if branches != self._current:
            self._current = branches
            self._actor.publish(BranchesChanged(branches=branches))

    def _watch(self, git_dir: Path) -> None:
        self._watcher = self._watcher or Watcher(self._actor)
        if git_dir not in self._watches:
            # With reftable, the file HEAD never changes.
            file = git_dir / ("reftable/tables.list" if (git_dir / "reftable").is_dir() else "HEAD")
            self._watches[git_dir] = self._watcher.watch(file.parent, lambda paths: self._changed(git_dir, file, paths))

    def _changed(self, git_dir: Path, file: Path, paths: set[Path]) -> None:
        if paths & {file.parent, file}:
            self._by_folder = {f: found for f, found in self._by_folder.items() if found[0].git_dir != git_dir}
            self._look.wake()
