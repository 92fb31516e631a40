"""Keeps each project's store small, within its caps of age and size, and free of what was forgotten."""

import asyncio
import logging
import time
from collections import Counter
from pathlib import Path

from talkak.actors.checkpoints.content.entries import HASH_ONLY, id_of, mode_of
from talkak.actors.checkpoints.content.followed_tree import FollowedTree
from talkak.actors.checkpoints.content.objects import ObjectStore
from talkak.actors.checkpoints.content.scanner import index_of
from talkak.actors.checkpoints.content.trees import Trees
from talkak.actors.checkpoints.erasing import delete_orphans, erase_notes, erase_rows, erase_store
from talkak.actors.common.git import GitFailed
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.database import scrub_in_thread, transaction
from talkak.actors.runtime.erasures import Erased
from talkak.actors.runtime.sync_task import SyncTask
from talkak.proto.messages.checkpoints import TurnsChanged

DAY = 86400
OTHERS_VERSIONS_SECONDS = DAY  # how long the versions that no turn made are kept, to tell what a change was
CHECKPOINTS_A_ROUND = 20
SMALL_BYTES = 32 * 2**20  # a store up to this size is rewritten in each round, and a larger one once a day
log = logging.getLogger(__name__)


class Retention:
    def __init__(self, actor: Actor, trees: Trees) -> None:
        self._actor, self._trees, self._database = actor, trees, trees.timeline.database
        self._taken: Counter[str] = Counter()  # checkpoints since each project's last round
        self._rewritten_at: dict[str, float] = {}
        self._due: set[str] = set()
        self.rounds = SyncTask(actor, "tidying checkpoints", self._tidy)
        trees.on_change.append(self._count)
        actor.after(60, self._daily)

    async def tidy_all(self) -> None:
        self._due.update(self._trees.projects())
        await self.rounds.finish()

    async def erase(self, erased: Erased) -> None:
        """It may be run again after a crash, when the rows are gone already: `erased_at` then tells what is left."""
        for project in self._trees.projects():
            if project in erased.projects:
                async with self._trees.store(project).alone():
                    for tree in self._trees.of_project(project):
                        self._trees.drop(tree)
                    self._database.execute("DELETE FROM trees WHERE project = ?", [project])
                    await asyncio.to_thread(erase_store, self._actor.store, project)
        with transaction(self._database):
            erase_rows(self._database, erased)
        erase_notes(self._actor.store, erased)
        since = min(erasure.at for erasure in erased.erasures)
        for (project,) in self._database.execute(
            "SELECT DISTINCT project FROM trees WHERE erased_at >= ?", [since]
        ).fetchall():
            await asyncio.gather(*(tree.settle() for tree in self._trees.of_project(project)), return_exceptions=True)
            self._database.execute(
                "UPDATE trees SET erased_at = ? WHERE project = ? AND erased_at >= ?", (time.time(), project, since)
            )
            await self._rewrite(project, erasing_since=since)
        await scrub_in_thread(self._database)
        self._actor.publish(TurnsChanged(pane=""))

    def _count(self, tree: FollowedTree) -> None:
        self._taken[tree.project] += 1
        if self._taken[tree.project] % CHECKPOINTS_A_ROUND == 1:
            self._due.add(tree.project)
            self._actor.after(2, self.rounds.wake)

    def _daily(self) -> None:
        self._actor.after(DAY, self._daily)
        self._actor.run(self.tidy_all)

    async def _tidy(self) -> None:
        await self._trees.workspace.fresh()
        for project in self._due & set(self._trees.projects()):
            store, settings = self._trees.store(project), self._trees.settings(project)
            self._expire(project, time.time() - settings.keep_days * DAY)
            size = await self._size(store)
            rewritten_at = self._rewritten_at.setdefault(project, 0)
            if size < SMALL_BYTES or size > settings.max_gb * 1e9 or time.time() - rewritten_at > DAY:
                await self._rewrite(project)
            else:
                async with store.in_use():
                    await store.pack_loose_objects()
            while await self._size(store) > settings.max_gb * 1e9 and (cut := self._older_half_ends(project)):
                self._expire(project, cut)
                await self._rewrite(project)
            self._due.discard(project)

    async def _size(self, store: ObjectStore) -> int:
        async with store.alone():  # else git may be renaming the files that are counted
            return await asyncio.to_thread(store.disk_bytes)

    def _older_half_ends(self, project: str) -> float | None:
        times = [
            at for (at,) in self._database.execute("SELECT at FROM changes WHERE project = ? ORDER BY at", [project])
        ]
        return times[len(times) // 2] if times else None

    def _expire(self, project: str, until: float) -> None:
        """Delete what is older than `until`. A pane's last turn stays, empty, so that the count goes on."""
        run, values = self._database.execute, {"project": project, "until": until}
        old = "project = :project AND at <= :until"
        followed = {tree.root for tree in self._trees.of_project(project)}
        open_panes = {pane.id for pane in self._trees.workspace.current.panes}
        with transaction(self._database):
            last = dict(run("SELECT max(id), pane FROM turns WHERE project = :project GROUP BY pane", values))
            for (turn,) in run(f"SELECT id FROM turns WHERE {old}", values).fetchall():
                run("UPDATE changes SET turn = NULL WHERE turn = ?", [turn])
                if last.get(turn) in open_panes:
                    run(
                        "UPDATE turns SET no_checkpoint = ? WHERE id = ?",
                        ("It is past the caps of [checkpoints].", turn),
                    )
                else:
                    run("DELETE FROM turns WHERE id = ?", [turn])
            cut = "(SELECT max(at) FROM changes WHERE changes.root = trees.root AND at <= :until)"
            run(f"UPDATE trees SET known_since = max(known_since, coalesce({cut}, 0)) WHERE project = :project", values)
            run(f"DELETE FROM changes WHERE {old}", values)
            run(f"DELETE FROM undos WHERE done AND {old}", values)
            for root, scanned_at in run(
                "SELECT root, scanned_at FROM trees WHERE project = :project", values
            ).fetchall():
                if root not in followed and scanned_at <= until:
                    run("DELETE FROM trees WHERE root = ?", [root])
            delete_orphans(self._database)

    async def _rewrite(self, project: str, erasing_since: float | None = None) -> None:
        """Keep each tree's present content, and the versions that an undo or a receipt can still need."""
        store = self._trees.store(project)
        async with store.alone():
            if not store.folder.exists():
                return
            trees = self._database.execute("SELECT root, content, erased_at FROM trees WHERE project = ?", [project])
            contents = {}
            for root, content, erased_at in trees.fetchall():
                if erasing_since is not None and erased_at >= erasing_since and not self._is_followed(project, root):
                    # Its last content may hold what the erased session wrote and the user has deleted since.
                    self._database.execute("DELETE FROM trees WHERE root = ?", [root])
                else:
                    contents[index_of(store, root).name] = content
            for file in store.folder.glob("trees/*"):
                if file.stem not in contents:
                    file.unlink()
            try:
                await store.keep_only({*contents.values(), *self._needed_versions(project)})
            except GitFailed as error:
                log.warning("The checkpoints of project %s are damaged, and start again: %s", project, error)
                self._database.execute("DELETE FROM trees WHERE project = ?", [project])
                await asyncio.to_thread(erase_store, self._actor.store, project)
        self._rewritten_at[project] = time.time()

    def _is_followed(self, project: str, root: str) -> bool:
        return Path(root).is_dir() and any(
            tree.root == root and not tree.fault for tree in self._trees.of_project(project)
        )

    def _needed_versions(self, project: str) -> set[str]:
        rows = self._database.execute(
            """SELECT old, new FROM changes LEFT JOIN trees USING (root) WHERE changes.project = ?1
                   AND (turn IS NOT NULL OR at > max(?2, coalesce(erased_at, 9e99)))
               UNION SELECT old, new FROM undo_steps JOIN undos ON undo = id WHERE project = ?1""",
            (project, time.time() - OTHERS_VERSIONS_SECONDS),
        )
        return {id_of(entry) for row in rows for entry in row if entry and mode_of(entry) != HASH_ONLY}
