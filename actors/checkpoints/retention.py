"""Keeps each project's store small, within its caps of age and size, and free of what was forgotten."""

import asyncio
import logging
import time
from collections import Counter
from functools import partial

from talkak.actors.checkpoints.content.entries import HASH_ONLY, id_of, mode_of
from talkak.actors.checkpoints.content.followed_tree import FollowedTree
from talkak.actors.checkpoints.content.scanner import index_of
from talkak.actors.checkpoints.content.trees import Trees
from talkak.actors.checkpoints.erasing import delete_notes, erase_rows, erase_store, expire_rows
from talkak.actors.common.git import GitFailed
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.database import scrub_in_thread, transaction
from talkak.actors.runtime.erasures import Erased
from talkak.actors.runtime.sync_task import SyncTask
from talkak.proto.errors import StorageFailed
from talkak.proto.messages.checkpoints import TurnsChanged

DAY = 86400
OTHERS_VERSIONS_SECONDS = DAY  # how long the versions that no turn made are kept, to tell what a change was
CHECKPOINTS_A_ROUND = 20
SMALL_BYTES, MAX_PACKS = 8 * 2**20, 50  # a small store is rewritten in each round, and any other at least once a day
_NO_ROOM = ("No space left", "quota exceeded", "Read-only file system", "Permission denied")
log = logging.getLogger(__name__)


class Retention:
    def __init__(self, actor: Actor, trees: Trees) -> None:
        self._actor, self._trees, self._database = actor, trees, trees.timeline.database
        self._taken: Counter[str] = Counter()  # checkpoints, by project
        self._due: set[str] = set()
        self._one_at_a_time = asyncio.Lock()
        self._rounds = SyncTask(actor, "tidying checkpoints", self._tidy_due)
        trees.on_change.append(self._count)
        actor.after(60, self._daily)

    async def tidy_all(self) -> None:
        self._due.update(self._trees.projects())
        await self._rounds.finish()

    async def erase(self, erased: Erased) -> None:
        """It may be run again after a crash, when the rows are gone already: `erased_at` then tells what is left."""
        async with self._one_at_a_time:
            for project in set(self._trees.projects()) & erased.projects.keys():
                await self._start_again(project)
            with transaction(self._database):
                erase_rows(self._database, erased)
            delete_notes(self._actor.store, self._database, erased.panes)
            query = "SELECT project, root FROM trees WHERE erased_at >= ?"
            touched = self._database.execute(query, [min(erasure.at for erasure in erased.erasures)]).fetchall()
            # The last content of a tree that is not followed may hold what the user has deleted since.
            up_to_date = {tree.root for tree in self._trees.followed() if not tree.fault}
            for root in {root for _, root in touched} - up_to_date:
                self._trees.timeline.lose(root)
            for project in {project for project, _ in touched}:
                await self._rewrite(project)
        await scrub_in_thread(self._database)
        self._actor.publish(TurnsChanged(pane=""))

    def _count(self, tree: FollowedTree) -> None:
        self._taken[tree.project] += 1
        if self._taken[tree.project] % CHECKPOINTS_A_ROUND == 0:
            self._due.add(tree.project)
            self._actor.after(2, self._rounds.wake)

    def _daily(self) -> None:
        self._actor.after(DAY, self._daily)
        self._actor.run(self.tidy_all)

    async def _tidy_due(self) -> None:
        await self._trees.workspace.fresh()
        async with self._one_at_a_time:
            for project in self._due & set(self._trees.projects()):
                await self._tidy(project)
                self._due.discard(project)
            delete_notes(self._actor.store, self._database)

    async def _tidy(self, project: str) -> None:
        store, settings = self._trees.store(project), self._trees.settings(project)
        self._expire(project, time.time() - settings.keep_days * DAY)
        async with store.in_use():
            size, most = await asyncio.to_thread(store.disk_bytes), settings.max_gb * 1e9
            untidy = store.pack_count() > MAX_PACKS or time.time() - store.rewritten_at() > DAY
            if SMALL_BYTES < size <= most and not untidy:
                return await store.pack_loose_objects()
        await self._rewrite(project)
        while await asyncio.to_thread(store.disk_bytes) > most and (cut := self._older_half_ends(project)):
            self._expire(project, cut)
            await self._rewrite(project)
        return None

    def _older_half_ends(self, project: str) -> float | None:
        times = self._database.execute("SELECT at FROM changes WHERE project = ? ORDER BY at", [project]).fetchall()
        return float(times[(len(times) - 1) // 2][0]) if times else None

    def _expire(self, project: str, until: float) -> None:
        panes = {pane.id for pane in self._trees.workspace.current.panes}
        with transaction(self._database):
            expire_rows(self._database, project, until, panes, {tree.root for tree in self._trees.followed()})

    async def _rewrite(self, project: str) -> None:
        store = self._trees.store(project)
        try:
            await store.keep_only(partial(self._needed, project))
        except GitFailed as error:
            if any(words in str(error) for words in _NO_ROOM):
                raise StorageFailed(f"The checkpoints in {store.folder} cannot be rewritten: {error}") from None
            log.warning("The checkpoints of project %s are damaged, and start again: %s", project, error)
            return await self._start_again(project)
        async with store.alone():
            kept = {index_of(store, root).name for root in self._contents(project)}
            for file in store.folder.glob("trees/*"):
                if file.stem not in kept:
                    file.unlink()
        return None

    async def _start_again(self, project: str) -> None:
        async with self._trees.store(project).alone():
            for tree in self._trees.followed(project):
                self._trees.drop(tree)
            self._database.execute("DELETE FROM trees WHERE project = ?", [project])
            await asyncio.to_thread(erase_store, self._actor.store, project)

    def _contents(self, project: str) -> dict[str, str]:
        return dict(
            self._database.execute("SELECT root, content FROM trees WHERE project = ? AND content != ''", [project])
        )

    def _needed(self, project: str) -> set[str]:
        """Each tree's present content, and the versions that an undo or a receipt can still need."""
        rows = self._database.execute(
            """SELECT old, new FROM changes JOIN trees USING (root) WHERE changes.project = ?1
                   AND at > max(?2, erased_at)
               UNION SELECT old, new FROM changes WHERE project = ?1 AND turn IS NOT NULL
               UNION SELECT old, new FROM undo_steps JOIN undos ON undo = id WHERE project = ?1""",
            (project, time.time() - OTHERS_VERSIONS_SECONDS),
        )
        versions = {id_of(entry) for row in rows for entry in row if entry and mode_of(entry) != HASH_ONLY}
        return versions.union(self._contents(project).values())
