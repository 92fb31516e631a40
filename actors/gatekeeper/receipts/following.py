"""Keeps receipts true as files and refs change, whoever changes them. It wakes on events alone."""

import asyncio
import time
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from talkak.actors.gatekeeper.receipts import basis as verdicts
from talkak.actors.gatekeeper.receipts.basis import Basis
from talkak.actors.gatekeeper.receipts.commits.repo_reading import Commit, Repo
from talkak.actors.gatekeeper.receipts.files.content_changes import (
    SLOW,
    ContentChanges,
    after,
    cannot_tell,
    compare,
    during,
)
from talkak.actors.gatekeeper.receipts.files.trees import Trees
from talkak.actors.gatekeeper.receipts.project_settings import ProjectSettings
from talkak.actors.gatekeeper.receipts.store import ReceiptStore
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.database import transaction
from talkak.actors.runtime.sync_task import SyncTask
from talkak.proto.bus.socket import Callback
from talkak.proto.errors import TalkakError
from talkak.proto.messages.checkpoints import CheckpointTaken
from talkak.proto.messages.receipts import Receipt, ReceiptsChanged

if TYPE_CHECKING:
    from talkak.actors.runtime.watcher import Watcher

PATIENCE_SECONDS = 10
Followed = Sequence[tuple[Receipt, Basis]]


class Following:
    def __init__(self, actor: Actor, store: ReceiptStore, projects: ProjectSettings) -> None:
        self._actor, self._store, self._projects = actor, store, projects
        self._tasks: dict[str, SyncTask] = {}  # by tree
        self._read_with: dict[str, object] = {}  # by tree: its refs and verdicts when they last agreed
        self._watcher: Watcher | None = None
        self._watches: dict[Path, tuple[Callback, set[str]]] = {}  # by git folder: how to stop, and for which trees
        self._owed: set[str] = set()  # trees for which a reader was told less than is stored
        actor.follow(CheckpointTaken, self._taken, self._wake_shown)

    def wake(self, tree: str) -> None:
        self._task(tree).wake()

    async def as_of_now(self, receipts: Sequence[Receipt], seconds: float) -> list[Receipt]:
        """Receipts after a fresh look at their trees. Where that takes too long, none is verified."""
        trees = self._store.followed_trees([r.id for r in receipts if r.current or r.verdict == "verified"])
        looks = {tree: asyncio.ensure_future(self._look(tree)) for tree in trees}
        if not looks:
            return list(receipts)
        await asyncio.wait(looks.values(), timeout=seconds)
        late = {tree for tree, look in looks.items() if not (look.done() and look.result())}
        self._owed |= late
        now = self._store.by_id([receipt.id for receipt in receipts])
        return [verdicts.unknown(r, cannot_tell(SLOW)) if r.tree in late else r for r in now]

    async def _look(self, tree: str) -> bool:
        try:
            await self._task(tree).finish()
        except TalkakError:
            return False
        return True

    def _task(self, tree: str) -> SyncTask:
        if tree not in self._tasks:
            self._tasks[tree] = SyncTask(self._actor, f"checking receipts in {tree}", lambda: self._check(tree))
        return self._tasks[tree]

    def _taken(self, event: CheckpointTaken) -> None:
        for tree in self._store.followed_trees():
            if Path(tree).is_relative_to(event.root):
                self.wake(tree)

    async def _wake_shown(self) -> None:
        for tree in self._store.followed_trees(panes=await self._projects.open_panes()):
            self.wake(tree)

    async def _check(self, tree: str) -> None:
        followed = self._store.followed(tree)
        of_runs, of_commits = ([pair for pair in followed if bool(pair[1].commit) == side] for side in (False, True))
        spans = [span for _, basis in of_runs for run in basis.runs for span in (during(run), after(run))]
        compared, (commits, unread) = await asyncio.gather(
            compare(self._actor, tree, spans, PATIENCE_SECONDS), self._read_repo(tree, of_commits)
        )
        bases, changed = {receipt.id: basis for receipt, basis in followed}, []
        # They are read again, as one may have been replaced or erased meanwhile.
        for receipt in self._store.by_id(list(bases)):
            basis = bases[receipt.id]
            if not basis.commit:
                changes = ContentChanges(compared, receipt.session, basis.runs, set(basis.outputs))
                now = verdicts.by_files(receipt, basis, changes)
            elif unread:
                now = verdicts.unknown(receipt, f"Talkak cannot read the repo now: {unread}")
            else:
                now = verdicts.by_repo(receipt, basis, commits[basis.commit]) if basis.commit in commits else receipt
            changed += [] if now is receipt else [now]
        if changed:
            with transaction(self._store.database):
                changed = self._store.save(changed, time.time())
        if changed or tree in self._owed:
            self._owed.discard(tree)
            self._actor.publish(ReceiptsChanged(receipts=changed or self._store.by_id(list(bases))))

    async def _read_repo(self, tree: str, followed: Followed) -> tuple[dict[str, Commit | None], str]:
        """The commits whose receipts may need another verdict, or else why that is unknown."""
        folders: list[Path] = []
        try:
            if not followed:
                return {}, ""
            if not Trees(await self._projects.granted_once_known()).granted(tree):
                raise TalkakError(f"{tree} is not granted")
            repo = Repo(tree, PATIENCE_SECONDS)
            folders = [repo.own.resolve(), repo.common, repo.common / "refs", repo.common / "reftable"]
            self._watch(tree, folders)
            seen = await repo.refs(), [(receipt.id, receipt.verdict) for receipt, _ in followed]
            if seen == self._read_with.get(tree):
                return {}, ""
            reach = await repo.reach_of({basis.commit for _, basis in followed})
            moved = {
                basis.commit
                for receipt, basis in followed
                if (receipt.verdict == "verified") != reach[basis.commit].bears_out(receipt.kind)
            }
            known = {name: await repo.commit(name) for name in moved}
            self._read_with[tree] = None if moved else seen
        except (TalkakError, OSError) as error:
            return {}, str(error).rstrip(".")
        else:
            return known, ""
        finally:
            self._watch(tree, folders)

    def _watch(self, tree: str, folders: Collection[Path]) -> None:
        """Watch these folders for a tree, and no others. Worktrees of one repo share their watches."""
        for folder, (stop, trees) in list(self._watches.items()):
            if folder not in folders:
                trees.discard(tree)
            if not trees:
                stop()
                del self._watches[folder]
        for folder in filter(Path.is_dir, folders):
            if folder not in self._watches:
                self._watches[folder] = self._start_watch(folder)
            self._watches[folder][1].add(tree)

    def _start_watch(self, folder: Path) -> tuple[Callback, set[str]]:
        from talkak.actors.runtime.watcher import Watcher  # most runs of the gatekeeper need no watch

        def changed(paths: set[Path]) -> None:
            if any(path.suffix != ".lock" and path.name != "index" for path in paths):
                for tree in trees:
                    self.wake(tree)

        trees: set[str] = set()
        self._watcher = self._watcher or Watcher(self._actor)
        return self._watcher.watch(folder, changed, recursive=folder.name == "refs"), trees
