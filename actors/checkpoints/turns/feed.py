"""Follows what agents do: takes a checkpoint at each turn's start and end, and finds the author of each change."""

import asyncio
import contextlib
import math
import os
import time
from bisect import bisect_right
from functools import partial
from pathlib import Path

from talkak.actors.agents.turn_files import PID_FILE, WAIT_SECONDS, wanted_folder
from talkak.actors.checkpoints.content.folder_watch import watch_folders
from talkak.actors.checkpoints.content.followed_tree import FollowedTree
from talkak.actors.checkpoints.content.timeline import Change
from talkak.actors.checkpoints.content.trees import Trees
from talkak.actors.checkpoints.turns.authorship import Author, Tool, author_of
from talkak.actors.checkpoints.turns.recording import record
from talkak.actors.checkpoints.turns.store import StoredTurn, TurnStore
from talkak.actors.runtime.activity_pages import PAGE
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.cursors import Cursor, Page, follow_cursor, numbered_page
from talkak.actors.runtime.database import transaction
from talkak.actors.runtime.erasures import Erased
from talkak.actors.runtime.sync_task import SyncTask
from talkak.proto.errors import TalkakError, Unavailable
from talkak.proto.messages.activity import Activity, ActivityList, ActivitySeen
from talkak.proto.messages.checkpoints import TurnsChanged
from talkak.proto.messages.status import PaneState, PaneStatus, StatusList

ACTIVITY_SECONDS = 1  # how long an answer waits for the newest activity
STATE_LAG_SECONDS = 1  # from the user's approval until the pane's state shows it


class TurnFeed:
    def __init__(self, actor: Actor, trees: Trees, turns: TurnStore, erased: Erased) -> None:
        self._actor, self._trees, self._turns, self._erased = actor, trees, turns, erased
        self._database = turns.database
        self._reading = SyncTask(actor, "reading agents' activity", self._read)
        self._deciding = asyncio.Lock()
        self._check_cursor = True
        self._decided_after = -1  # the count of writes to the database that the authors are up to date with
        self._blocked_since: dict[str, float] = {}
        self._serving: dict[Path, int] = {}  # the files of hooks that wait, each with its time
        self._wanted = wanted_folder(actor.home)
        self._wanted.mkdir(mode=0o700, exist_ok=True)
        (self._wanted / PID_FILE).write_text(f"{os.getpid()}\n")
        watch_folders(actor, str(self._wanted), self._look_for_wanted).add([""])
        self._look_for_wanted()
        if not self._database.execute("SELECT 1 FROM activity_cursor").fetchone():
            self._database.execute("INSERT INTO activity_cursor VALUES (0, 0, ?)", [time.time() - 1])
        actor.follow(ActivitySeen, self._reading.wake, self._resync)
        actor.follow(PaneState, self._state_changed, self._follow_agents)

    async def catch_up(self, trees: list[FollowedTree]) -> None:
        """Take in all activity and file changes until now. Raises if the activity cannot be read."""
        await self._reading.finish()
        await asyncio.gather(*(tree.settle() for tree in trees), return_exceptions=True)
        await self.decide_authors()

    async def catch_up_on_authors(self) -> None:
        with contextlib.suppress(TimeoutError, Unavailable):
            await asyncio.wait_for(self._reading.finish(), ACTIVITY_SECONDS)
        await self.decide_authors()

    async def decide_authors(self) -> None:
        async with self._deciding:
            if self._decided_after == (writes := self._database.total_changes):
                return
            if changes := self._trees.timeline.select("NOT decided"):
                tools = self._turns.tools(min(change.earliest for change in changes))
                authors = await asyncio.to_thread(_authors, changes, tools)
                up_to_date = self._database.total_changes == writes  # else a tool may have come meanwhile
                with transaction(self._database):
                    self._turns.set_authors([(change, by, final and up_to_date) for change, by, final in authors])
                writes = self._database.total_changes if up_to_date else -1
            self._decided_after = writes

    def _resync(self) -> None:
        self._check_cursor = True
        self._reading.wake()

    async def _read(self) -> None:
        if not self._trees.workspace.known:
            await self._trees.workspace.fresh()
        await self._rewind_if_restored()
        await follow_cursor(self._page, self._cursor, self._enter)

    def _look_for_wanted(self, *_: object) -> None:
        for file in self._wanted.iterdir():
            if file.name != PID_FILE and (stamp := _stamp(file)) and self._serving.get(file) != stamp:
                self._serving[file] = stamp
                self._actor.run(partial(self._release, file, stamp))

    async def _release(self, wanted: Path, stamp: int) -> None:
        """Let the pane's hook go on, once its tree has a checkpoint."""
        with contextlib.suppress(TimeoutError, TalkakError):
            await asyncio.wait_for(self._reading.finish(), WAIT_SECONDS / 2)
        if turn := self._turns.last(wanted.name):
            await asyncio.gather(*(tree.settle() for tree in self._trees_of(turn)), return_exceptions=True)
        if _stamp(wanted) == stamp:  # else another hook has asked meanwhile
            wanted.unlink(missing_ok=True)
        if self._serving.get(wanted) == stamp:
            del self._serving[wanted]

    async def _rewind_if_restored(self) -> None:
        """Checkpoints are in no backup, so after a restore their cursor may be ahead of the activity."""
        number, at = self._database.execute("SELECT number, at FROM activity_cursor").fetchone()
        if self._check_cursor and number:
            found = (await self._actor.call(ActivityList(after=number - 1, limit=1))).activities
            if [(activity.number, activity.at) for activity in found] != [(number, at)]:
                self._database.execute(
                    "UPDATE activity_cursor SET number = 0, since = ?", [math.nextafter(at, math.inf)]
                )
        self._check_cursor = False

    def _cursor(self) -> Cursor:
        return Cursor(*self._database.execute("SELECT number, since FROM activity_cursor").fetchone())

    async def _page(self, after: Cursor) -> Page[Activity]:
        found = (await self._actor.call(ActivityList(after=after.number, since=after.at, limit=PAGE))).activities
        return numbered_page(found, lambda activity: activity.number)

    async def _enter(self, page: Page[Activity]) -> None:
        if {activity.pane for activity in page.items if activity.kind == "prompt"} - self._open_panes():
            await self._trees.workspace.fresh()
        grants, last = self._trees.grants(), page.items[-1]
        kept = [one for one in page.items if not self._erased.covers(one.session, one.project, one.at)]
        with transaction(self._database):
            turns = {turn.pane: turn for one in kept if (turn := record(self._turns, grants, one))}
            self._database.execute("UPDATE activity_cursor SET number = ?, at = ?", (last.number, last.at))
        open_panes = self._open_panes()
        for pane in turns.keys() & open_panes:
            self._actor.run(partial(self._checkpoint, turns[pane]))
        for folder in {one.cwd for one in kept if one.pane in open_panes}:
            self._follow(folder)

    async def _checkpoint(self, turn: StoredTurn) -> None:
        """At a turn's start or end, every file is looked at, in case an event was missed."""
        if tree := self._trees.around(turn.root):
            with contextlib.suppress(TalkakError):  # the tree keeps its own fault
                await tree.look_at_everything()
        await self.decide_authors()
        self._actor.publish(TurnsChanged(pane=turn.pane))

    def _trees_of(self, turn: StoredTurn) -> set[FollowedTree]:
        """An agent may also write in its project's other folders."""
        projects = (project for project in self._trees.workspace.current.projects if project.id == turn.project)
        folders = [turn.root, *(folder for project in projects for folder in project.folders)]
        return {tree for folder in folders if (tree := self._trees.around(folder))}

    def _open_panes(self) -> set[str]:
        return {pane.id for pane in self._trees.workspace.current.panes}

    def _follow(self, folder: str) -> None:
        async def settle(tree: FollowedTree) -> None:
            with contextlib.suppress(TalkakError):
                await tree.settle()

        if tree := self._trees.around(folder):
            self._actor.run(lambda: settle(tree))

    async def _follow_agents(self) -> None:
        await self._trees.workspace.fresh()
        for status in (await self._actor.call(StatusList())).statuses:
            self._state_changed(status)

    def _state_changed(self, status: PaneStatus) -> None:
        if status.state == "blocked":
            self._blocked_since.setdefault(status.pane, status.since)
        elif (blocked := self._blocked_since.pop(status.pane, None)) is not None:
            self._turns.note_wait(status.pane, blocked, status.since - STATE_LAG_SECONDS)
        if not status.agent and self._turns.has_running(status.pane):
            self._turns.end_running(status.pane, status.since, ran=True)
        if status.agent and status.state in ("idle", "done"):
            # The first checkpoint of a large tree takes seconds, so it is taken before the first prompt.
            turn = self._turns.last(status.pane)
            panes = (pane for pane in self._trees.workspace.current.panes if pane.id == status.pane)
            for folder in {*(pane.cwd for pane in panes), turn.root if turn else ""}:
                self._follow(folder)


def _stamp(file: Path) -> int | None:
    try:
        return file.stat().st_mtime_ns
    except FileNotFoundError:
        return None


def _authors(changes: list[Change], tools: list[Tool]) -> list[tuple[Change, Author, bool]]:
    """Each change with its author, and with whether all the tools of its time have ended."""
    starts, found = [tool.began for tool in tools], []
    for change in changes:
        running = [tool for tool in tools[: bisect_right(starts, change.at)] if tool.ended >= change.earliest]
        found.append((change, author_of(change, running), all(tool.ended < math.inf for tool in running)))
    return found
