"""Files that two live agents or open tasks have both changed. Nothing is stored: a restart works it out again."""

import asyncio
import itertools
import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from talkak.actors.common.git import GitFailed
from talkak.actors.common.grants import GrantedFolders
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.sync_task import SyncTask
from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.life.listing import TaskListing
from talkak.actors.tasks.review.trial_merge import TrialMerges
from talkak.proto.messages.activity import ActivityList, ActivitySeen
from talkak.proto.messages.status import PaneState, StatusList
from talkak.proto.messages.tasks import (
    MAX_TRIED_PANES,
    Collision,
    CollisionList,
    Collisions,
    CollisionsChanged,
    Task,
    TaskList,
)

PAGE = 2000
PAUSE_SECONDS = 0.15  # between two looks, so that many busy agents share one
Verdicts = dict[object, bool | None]  # results of trial merges, by the checkouts, the path and the files' times
log = logging.getLogger(__name__)


@dataclass
class _Agent:
    """What one live agent has changed with its edit tools."""

    project: str
    session: str
    cursor: int = 0  # the number of its last edit that was read
    behind: bool = True  # True while it may have edits that are not read yet
    edited: set[tuple[Checkout, str]] = field(default_factory=set)


class CollisionWatch:
    def __init__(self, actor: Actor, listing: TaskListing) -> None:
        self._actor, self._listing, self._workspace = actor, listing, listing.records.mirror
        self._agents: dict[str, _Agent] = {}
        self._current: list[Collision] = []
        self._verdicts: Verdicts = {}
        self._tasks_seen: object = []
        self._look = SyncTask(actor, "looking for collisions", self._refresh)
        actor.follow(ActivitySeen, self._active, self._read_again)
        actor.follow(PaneState, self._state_changed, self._look.wake)
        listing.listeners.append(self._tasks_changed)

    async def list(self, _: CollisionList) -> Collisions:
        await self._listing.get(TaskList(fresh=True))
        self._read_again()
        await self._look.finish()
        return Collisions(collisions=self._current)

    def _active(self, activity: ActivitySeen) -> None:
        if activity.kind == "edit":
            if agent := self._agents.get(activity.pane):
                agent.behind = True
            self._look.wake()

    def _state_changed(self, status: PaneState) -> None:
        agent = self._agents.get(status.pane)
        if (agent.session if agent else None) != (status.session if status.agent else None):
            self._look.wake()

    def _tasks_changed(self) -> None:
        known = self._listing.contents.known
        seen = [(task.panes, task.state == "merged", known.get(task.path)) for task in self._listing.current]
        if seen != self._tasks_seen:
            self._tasks_seen = seen
            self._look.wake()

    def _read_again(self) -> None:
        for agent in self._agents.values():
            agent.behind = True
        self._look.wake()

    async def _refresh(self) -> None:
        await self._read_agents()
        tasks, verdicts, trials = self._listing.current, dict[object, bool | None](), TrialMerges()
        found = [await self._judge(path, sides, trials, verdicts) for path, sides in self._shared_files(tasks)]
        found = [collision for collision in found if collision.panes] + [
            Collision(project=task.project, path=path, panes=task.panes[:1], conflict=True, base=task.base)
            for task in tasks
            for path in (task.conflicts if task.panes else ())
        ]
        self._verdicts = verdicts
        if found != self._current:
            self._current = found
            self._actor.publish(CollisionsChanged(collisions=found))
        await asyncio.sleep(PAUSE_SECONDS if len(self._agents) > 4 else 0)

    async def _read_agents(self) -> None:
        if not self._actor.home.socket(StatusList.served_by).exists():
            return
        known = self._agents
        live = [s for s in (await self._actor.call(StatusList())).statuses if s.agent and s.state != "exited"]
        kept = {s.pane: known[s.pane] for s in live if s.pane in known and known[s.pane].session == s.session}
        self._agents = {s.pane: kept.get(s.pane) or _Agent(s.project, s.session or "") for s in live}
        await self._workspace.fresh()
        for pane, agent in self._agents.items():
            while agent.behind and agent.session:
                agent.behind = False
                try:
                    await self._read_edits(pane, agent)
                except BaseException:
                    agent.behind = True
                    raise

    async def _read_edits(self, pane: str, agent: _Agent) -> None:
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

    def _shared_files(self, tasks: Sequence[Task]) -> Iterator[tuple[str, dict[str, Checkout]]]:
        """Each file that several panes have changed, with the checkout of each."""
        by_file: defaultdict[tuple[Path, str], dict[str, Checkout]] = defaultdict(dict)
        merged = {Path(task.path) for task in tasks if task.state == "merged"}
        for pane, agent in self._agents.items():
            for checkout, path in agent.edited:
                if checkout.root not in merged:
                    by_file[checkout.repo, path][pane] = checkout
        # Shell commands change files too. Only in a task's own worktree can git tell whose change that is.
        for task in tasks:
            if task.panes and task.state != "merged" and (content := self._listing.contents.known.get(task.path)):
                for sides in (by_file[content.checkout.repo, path] for path in content.paths):
                    if content.checkout not in sides.values():
                        sides[task.panes[0]] = content.checkout
        yield from ((path, sides) for (_, path), sides in sorted(by_file.items()) if len(sides) > 1)

    async def _judge(self, path: str, sides: dict[str, Checkout], trials: TrialMerges, verdicts: Verdicts) -> Collision:
        conflict, pairs, panes = None, [], set[str]()
        for (one, first), (other, second) in itertools.combinations(sorted(sides.items())[:MAX_TRIED_PANES], 2):
            verdict = None if first == second else await self._try(first, second, path, trials, verdicts)
            if first == second or verdict is not None:
                panes |= {one, other}
            conflict = conflict if verdict is None else conflict or verdict
            pairs += [(one, other)] if verdict else []
        if len(sides) > MAX_TRIED_PANES:
            conflict, panes = conflict or None, set(sides)
        project = next((pane.project for pane in self._workspace.current.panes if pane.id in sides), "")
        text = path.encode(errors="replace").decode()
        return Collision(project=project, path=text, panes=sorted(panes), conflict=conflict, pairs=pairs)

    async def _try(
        self, first: Checkout, second: Checkout, path: str, trials: TrialMerges, verdicts: Verdicts
    ) -> bool | None:
        files = (file for side in (first, second) for file in (side.root / path, side.git_dir / "index"))
        key = (first, second, path, *map(_stamp, files))
        try:
            verdicts[key] = (
                self._verdicts[key] if key in self._verdicts else await trials.conflicts(first, second, path)
            )
        except (GitFailed, FileNotFoundError) as error:  # a task may be removed meanwhile
            log.info("No trial merge of %s: %s", path, error)
        return verdicts.get(key)


def _stamp(file: Path) -> tuple[int, int] | None:
    return ((found := file.stat()).st_mtime_ns, found.st_size) if file.exists() else None
