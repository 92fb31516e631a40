"""Files that two live agents have both changed. Nothing is stored: a restart works it out again."""

import asyncio
import itertools
import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from talkak.actors.common.git import GitFailed
from talkak.actors.common.grants import GrantedFolders
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.sync_task import SyncTask
from talkak.actors.runtime.workspace_mirror import WorkspaceMirror
from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.review import trial_merge
from talkak.actors.tasks.review.changes import changed_paths
from talkak.actors.tasks.task_panes import task_opened_in
from talkak.proto.messages.activity import ActivityList, ActivitySeen
from talkak.proto.messages.status import PaneState, StatusList
from talkak.proto.messages.tasks import Collision, CollisionList, Collisions, CollisionsChanged

PAGE = 2000
PAUSE_SECONDS = 0.15  # between two looks, so that many busy agents share one
Verdicts = dict[object, bool | None]  # results of trial merges, by the checkouts, the path and the files' times
log = logging.getLogger(__name__)


@dataclass
class _Agent:
    """What one live agent has changed. `task` is its worktree and the name of its base."""

    project: str
    session: str
    cursor: int = 0  # the number of its last edit that was read
    behind: bool = True  # True while it may have edits that are not read yet
    edited: set[tuple[Checkout, str]] = field(default_factory=set)
    # Shell commands change files too. Only in a task's own worktree can git tell whose change that is.
    task: tuple[Checkout, str] | None = None
    differing: set[str] | None = None  # files that differ from the task's base; None when git must be asked again

    def changes(self) -> set[tuple[Checkout, str]]:
        return self.edited | {(self.task[0], path) for path in self.differing or () if self.task}


class CollisionWatch:
    def __init__(self, actor: Actor, workspace: WorkspaceMirror) -> None:
        self._actor, self._workspace = actor, workspace
        self._agents: dict[str, _Agent] = {}
        self._current: list[Collision] = []
        self._verdicts: Verdicts = {}
        self._look = SyncTask(actor, "looking for collisions", self._refresh)
        actor.follow(ActivitySeen, self._active, self.look_again)
        actor.follow(PaneState, self._state_changed, self._look.wake)

    async def list(self, _: CollisionList) -> Collisions:
        self.look_again()
        await self._look.finish()
        return Collisions(collisions=self._current)

    def _active(self, activity: ActivitySeen) -> None:
        agent = self._agents.get(activity.pane)
        if activity.kind == "edit" or (activity.kind == "command" and agent and agent.task):
            if agent:
                agent.behind, agent.differing = True, None
            self._look.wake()

    def _state_changed(self, status: PaneState) -> None:
        agent = self._agents.get(status.pane)
        if (agent.session if agent else None) != (status.session if status.agent else None):
            self._look.wake()

    def look_again(self) -> None:
        for agent in self._agents.values():
            agent.behind, agent.differing = True, None
        self._look.wake()

    async def _refresh(self) -> None:
        known = self._agents
        live = {s.pane: s for s in (await self._actor.call(StatusList())).statuses if s.agent and s.state != "exited"}
        self._agents = {
            pane: known[pane]
            if pane in known and known[pane].session == s.session
            else _Agent(s.project, s.session or "")
            for pane, s in live.items()
        }
        found: list[Collision] = []
        if len(self._agents) > 1:
            await self._workspace.fresh()
            for pane, agent in self._agents.items():
                await self._catch_up(pane, agent)
            verdicts: Verdicts = {}
            judged = [await self._judge(path, sides, verdicts) for path, sides in _shared_files(self._agents)]
            found = [collision for collision in judged if collision.panes]
            self._verdicts = verdicts
        if found != self._current:
            self._current = found
            self._actor.publish(CollisionsChanged(collisions=found))
        await asyncio.sleep(PAUSE_SECONDS if len(self._agents) > 4 else 0)

    async def _catch_up(self, pane: str, agent: _Agent) -> None:
        while agent.behind:
            agent.behind = False
            try:
                await self._read_edits(pane, agent)
            except BaseException:
                agent.behind = True
                raise
        if agent.task is None:
            agent.task = await self._task_of(pane)
        if agent.task and agent.differing is None:
            checkout, base = agent.task
            agent.differing = paths = set()
            try:
                tip = await checkout.base_tip(base)
                if fork := tip and await checkout.fork_point(tip, "HEAD"):
                    paths |= await changed_paths(checkout, fork)
            except GitFailed as error:
                log.warning("Cannot compare %s: %s", checkout.root, error)

    async def _read_edits(self, pane: str, agent: _Agent) -> None:
        if not agent.session:
            return
        request = ActivityList(pane=pane, session=agent.session, kinds=["edit"], after=agent.cursor, limit=PAGE)
        edits = (await self._actor.call(request)).activities
        files = {Path(edit.cwd, path).resolve() for edit in edits for path in edit.paths}
        granted = GrantedFolders.of(self._workspace.current)
        checkouts = {folder: await Checkout.granted(folder, granted) for folder in {file.parent for file in files}}
        for file in files:
            if (checkout := checkouts[file.parent]) and file.is_relative_to(checkout.root):
                agent.edited.add((checkout, str(file.relative_to(checkout.root))))
        agent.cursor = edits[-1].number if edits else agent.cursor
        agent.behind |= len(edits) == PAGE

    async def _task_of(self, pane_id: str) -> tuple[Checkout, str] | None:
        worktree = task_opened_in(self._workspace.current, pane_id)
        checkout = await Checkout.at(worktree.path) if worktree else None
        return (checkout, worktree.base) if worktree and checkout else None

    async def _judge(self, path: str, sides: dict[str, Checkout], verdicts: Verdicts) -> Collision:
        conflict = None
        colliding = {side for side, agents in Counter(sides.values()).items() if agents > 1}
        for pair in itertools.combinations(dict.fromkeys(sides.values()), 2):
            key = (pair, path, *(_stamp(file) for side in pair for file in (side.root / path, side.git_dir / "index")))
            try:
                verdicts[key] = (
                    self._verdicts[key] if key in self._verdicts else await trial_merge.conflicts(*pair, path)
                )
            except GitFailed as error:
                log.warning("No trial merge of %s: %s", path, error)
                colliding |= set(pair)
            if verdicts.get(key) is not None:
                conflict, colliding = conflict or verdicts[key], colliding | set(pair)
        panes = sorted(pane for pane, side in sides.items() if side in colliding)
        return Collision(project=self._agents[min(sides)].project, path=path, panes=panes, conflict=conflict)


def _shared_files(agents: dict[str, _Agent]) -> Iterator[tuple[str, dict[str, Checkout]]]:
    by_file: dict[tuple[Path, str], dict[str, Checkout]] = {}
    by_own_edit = {(pane, *change) for pane, agent in agents.items() for change in agent.edited}
    for pane, agent in agents.items():
        for checkout, path in agent.changes():
            by_file.setdefault((checkout.repo, path), {})[pane] = checkout
    for (_, path), sides in sorted(by_file.items()):
        # Two agents in one worktree both see its whole diff; that alone says nothing about who changed a file.
        editors = {pane: side for pane, side in sides.items() if (pane, side, path) in by_own_edit}
        involved = {pane: side for pane, side in sides.items() if pane in editors or side not in editors.values()}
        if len(editors) > 1 or len(set(involved.values())) > 1:
            yield path, involved


def _stamp(file: Path) -> tuple[int, int] | None:
    return ((found := file.stat()).st_mtime_ns, found.st_size) if file.exists() else None
