"""Keeps the evidence up to date with what agents do, and with what the record forgets."""

import logging
import os
import time
from functools import partial
from pathlib import Path

from talkak.actors.gatekeeper.receipts.files.content_changes import compare
from talkak.actors.gatekeeper.receipts.files.trees import Trees
from talkak.actors.gatekeeper.receipts.project_settings import ProjectSettings
from talkak.actors.gatekeeper.receipts.runs.line_steps import folders_written, worktrees_added
from talkak.actors.gatekeeper.receipts.runs.reading import CommandEffects, read_command, read_tool
from talkak.actors.gatekeeper.receipts.runs.store import EvidenceStore
from talkak.actors.gatekeeper.receipts.store import ReceiptStore, erase_rows
from talkak.actors.runtime.activity_pages import activity_page
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.cursors import Cursor, Page, follow_cursor
from talkak.actors.runtime.database import scrub_in_thread, transaction
from talkak.actors.runtime.erasures import Erased, follow_erasures
from talkak.actors.runtime.sync_task import SyncTask
from talkak.proto.errors import Invalid
from talkak.proto.messages.activity import Activity, ActivityKind, ActivitySeen
from talkak.proto.messages.receipts import ReceiptsChanged

_KINDS: list[ActivityKind] = ["prompt", "command", "edit", "tool_ended"]
FOLLOW_SECONDS = 60
log = logging.getLogger(__name__)


def _is_evidence(activity: Activity) -> bool:
    return bool(read_tool(activity)) if activity.kind == "tool_ended" else activity.kind in _KINDS


class ActivityFeed:
    def __init__(self, actor: Actor, store: ReceiptStore, evidence: EvidenceStore, projects: ProjectSettings) -> None:
        self._actor, self._store, self._evidence, self._projects = actor, store, evidence, projects
        self._pruned_at = 0.0
        self.reading = SyncTask(actor, "reading agents' activity", self._read)
        self.erased = follow_erasures(actor, self._erase)
        actor.follow(ActivitySeen, lambda seen: self.reading.wake() if _is_evidence(seen) else None, self.reading.wake)

    async def _read(self) -> None:
        await follow_cursor(
            partial(activity_page, self._actor, _KINDS), lambda: Cursor(self._store.counter("activity")), self._enter
        )

    async def _enter(self, page: Page[Activity]) -> None:
        trees = Trees(await self._projects.granted_once_known())
        entries = []
        for activity in filter(_is_evidence, page.items):
            try:
                entries.append((activity, *self._examine(activity, trees)))
            except (ValueError, OSError, RuntimeError):
                # Trying it again would hold up all later evidence, of every session.
                log.exception("Skipped activity %d", activity.number)
        entries = [
            entry for entry in entries if not self.erased.covers(entry[0].session, entry[0].project, entry[0].at)
        ]
        with transaction(self._store.database):
            for entry in entries:
                self._evidence.enter(*entry)
            self._store.set_counter("activity", page.end.number)
            if time.time() - self._pruned_at > 86400:
                self._pruned_at = time.time()
                self._evidence.prune(self._pruned_at)
        for activity, _, _, written in entries:
            # `checkpoints` follows the tree that an agent is in. Asking makes it follow the others that it works in.
            added = map(trees.top, worktrees_added(activity.text, activity.cwd) if activity.kind == "command" else ())
            for tree in {*written, *filter(None, added)} - {trees.top(activity.cwd)}:
                self._actor.run(partial(compare, self._actor, tree, [(activity.at, None)], FOLLOW_SECONDS))

    def _examine(self, activity: Activity, trees: Trees) -> tuple[CommandEffects | None, list[str], set[str]]:
        """What an activity ran, the files that it edited, and the trees that it may have changed."""
        effects = self._effects(activity)
        if effects:
            folders = folders_written(activity.text, activity.cwd) if effects.writer else []
            return effects, [], {tree for folder in folders if (tree := trees.top(folder))}
        # An agent's plans, memories and scratch files are in no working tree.
        paths = [Path(os.path.realpath(path)) for path in activity.paths]
        home = None if trees.top(activity.cwd) else os.path.realpath(activity.cwd)
        tops = {str(p): home if home and p.is_relative_to(home) else trees.top(str(p.parent)) for p in paths}
        own = trees.top(activity.cwd) or home
        edited = {path: top for path, top in tops.items() if top and (top == own or trees.granted(top))}
        return None, list(edited), set(edited.values())

    def _effects(self, activity: Activity) -> CommandEffects | None:
        if activity.kind != "command":
            return read_tool(activity)
        try:
            own = self._projects.settings(activity.project).runners
        except Invalid:
            own = {}  # the gate reports the fault in the configuration, and accuses no one meanwhile
        return read_command(activity, own)

    async def _erase(self, erased: Erased) -> None:
        with transaction(self._store.database):
            erase_rows(self._store.database, erased)
        await scrub_in_thread(self._store.database)
        self._actor.publish(ReceiptsChanged(receipts=[]))
