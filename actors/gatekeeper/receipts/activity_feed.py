"""Keeps the evidence up to date with what agents do, and with what the record forgets."""

import logging
import os
import time
from functools import partial

from talkak.actors.gatekeeper.receipts.evidence import CommandEffects, read_command
from talkak.actors.gatekeeper.receipts.evidence_store import EvidenceStore
from talkak.actors.gatekeeper.receipts.project_settings import ProjectSettings
from talkak.actors.gatekeeper.receipts.store import ReceiptStore, erase_rows
from talkak.actors.gatekeeper.receipts.trees import touched, within
from talkak.actors.runtime.activity_pages import activity_page
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.cursors import Cursor, Page, follow_cursor
from talkak.actors.runtime.database import scrub_in_thread, transaction
from talkak.actors.runtime.erasures import Erased, follow_erasures
from talkak.actors.runtime.sync_task import SyncTask
from talkak.proto.errors import Invalid, Unavailable
from talkak.proto.messages.activity import Activity, ActivityKind, ActivitySeen
from talkak.proto.messages.receipts import ReceiptsChanged

_KINDS: list[ActivityKind] = ["prompt", "command", "edit"]
log = logging.getLogger(__name__)


class ActivityFeed:
    def __init__(self, actor: Actor, store: ReceiptStore, evidence: EvidenceStore, projects: ProjectSettings) -> None:
        self._actor, self._store, self._evidence, self._projects = actor, store, evidence, projects
        self._pruned_at = 0.0
        self.reading = SyncTask(actor, "reading agents' activity", self._read)
        self.erased = follow_erasures(actor, self._erase)
        actor.follow(ActivitySeen, lambda seen: self.reading.wake() if seen.kind in _KINDS else None, self.reading.wake)

    async def _read(self) -> None:
        await follow_cursor(
            partial(activity_page, self._actor, _KINDS), lambda: Cursor(self._store.counter("activity")), self._enter
        )

    async def _enter(self, page: Page[Activity]) -> None:
        since = min(activity.started_at or activity.at for activity in page.items)
        scans: dict[str, dict[str, float]] = {}
        entries = []
        for activity in page.items:
            try:
                entries.append((activity, *await self._examine(activity, scans, since)))
            except (ValueError, OSError, RuntimeError):
                # Trying it again would hold up all later evidence, of every session.
                log.exception("Skipped activity %d", activity.number)
        entries = [
            entry for entry in entries if not self.erased.covers(entry[0].session, entry[0].project, entry[0].at)
        ]
        with transaction(self._store.database):
            stale = [receipt for entry in entries for receipt in self._evidence.enter(*entry)]
            self._store.set_counter("activity", page.end.number)
            if time.time() - self._pruned_at > 86400:
                self._pruned_at = time.time()
                self._evidence.prune(self._pruned_at)
        if stale:
            self._actor.publish(ReceiptsChanged(receipts=stale))

    async def _examine(
        self, activity: Activity, scans: dict[str, dict[str, float]], since: float
    ) -> tuple[CommandEffects | None, dict[str, float]]:
        """What an activity ran, and the files that it changed. `scans` keeps one look at each tree for a page."""
        effects, tree = self._effects(activity), self._projects.tree(activity.cwd)
        if not (effects and effects.writer and activity.started_at):
            return effects, {
                path: activity.at for path in map(os.path.realpath, activity.paths) if self._counts(tree, path)
            }
        if tree not in scans:
            scans[tree] = await _scan(tree, since)
        return effects, {path: at for path, at in scans[tree].items() if activity.started_at <= at <= activity.at}

    def _effects(self, activity: Activity) -> CommandEffects | None:
        if activity.kind != "command":
            return None
        try:
            own = self._projects.settings(activity.project).runners
        except Invalid:
            own = {}  # the gate reports the fault in the configuration, and accuses no one meanwhile
        return read_command(activity, own)

    def _counts(self, tree: str, path: str) -> bool:
        """An agent's plans, memories and scratch files are in no working tree."""
        return any(within(top, path) for top in (tree, *self._projects.granted()))

    async def _erase(self, erased: Erased) -> None:
        with transaction(self._store.database):
            erase_rows(self._store.database, erased)
        await scrub_in_thread(self._store.database)
        self._actor.publish(ReceiptsChanged(receipts=[]))


async def _scan(tree: str, since: float) -> dict[str, float]:
    try:
        return await touched(tree, since)
    except Unavailable:
        return {}  # a missing or hanging git must not hold up the evidence of every other tree
