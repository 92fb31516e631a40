"""Keeps each task's comparison with its base up to date, and notes when the base has all of its work."""

import asyncio
import contextlib
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.sync_task import SyncTask
from talkak.actors.tasks.life.measuring import Content, measure
from talkak.actors.tasks.life.ref_watch import RefWatch
from talkak.actors.tasks.life.store import Landing, TaskStore
from talkak.proto.bus.socket import Callback
from talkak.proto.errors import TalkakError
from talkak.proto.messages.checkpoints import CheckpointTaken
from talkak.proto.messages.workspace import Workspace, Worktree

AT_ONCE = 4
PAUSE_SECONDS = 0.3  # before a look that nobody waits for, so that a burst of edits or commits costs one


class TaskContents:
    """Tasks are known by their paths."""

    def __init__(self, actor: Actor, store: TaskStore, changed: Callback) -> None:
        self._store, self._changed = store, changed
        self.known: dict[str, Content] = {}
        self.problems: dict[str, str] = {}  # why a task is not in `known`
        self._tasks: dict[str, tuple[str, Worktree]] = {}  # each with its project
        self._looked_at: dict[str, float] = {}
        self._due: set[str] = set()
        self.in_making: set[str] = set()
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._slots = asyncio.Semaphore(AT_ONCE)
        self._background = SyncTask(actor, "comparing tasks with their bases", self._look_at_due)
        self._refs = RefWatch(actor, self._refs_moved)
        actor.follow(CheckpointTaken, lambda event: self.look_soon([event.root]))

    def follow(self, workspace: Workspace) -> None:
        before = self._tasks
        self._tasks = {task.path: (project.id, task) for project in workspace.projects for task in project.worktrees}
        for path in (path for path, listed in before.items() if self._tasks.get(path) != listed):
            for by_path in (self.known, self.problems, self._looked_at):
                by_path.pop(path, None)
        self._watch_repos()
        self.look_soon(self._tasks.keys() - self._looked_at.keys())

    def older_than(self, seconds: float, paths: Iterable[str]) -> list[str]:
        limit = time.monotonic() - seconds
        return [path for path in paths if path not in self._looked_at or self._looked_at[path] < limit]

    def look_soon(self, paths: Iterable[str]) -> None:
        self._due |= self._tasks.keys() & paths
        if self._due:
            self._background.wake()

    @contextlib.contextmanager
    def left_alone(self, path: str) -> Iterator[None]:
        """While a worktree is being made, its files say nothing."""
        self.in_making.add(path)
        try:
            yield
        finally:
            self.in_making.discard(path)
            self.look_soon([path])

    async def look(self, paths: Iterable[str]) -> None:
        await asyncio.gather(*map(self._look_at, paths))

    async def _look_at_due(self) -> None:
        await asyncio.sleep(PAUSE_SECONDS)
        while self._due:
            await self._look_at(self._due.pop())

    async def _look_at(self, path: str) -> None:
        async with self._locks[path], self._slots:
            if not (listed := self._tasks.get(path)) or path in self.in_making:
                return
            self._due.discard(path)
            before, problem = self.known.get(path), self.problems.get(path)
            try:
                found: Content | str = await measure(listed[1], self._store.of(listed[0], path).began_with, before)
                if isinstance(found, Content) and self._tasks.get(path) == listed:
                    await self._note_landing(*listed, found, before)
            except (TalkakError, OSError) as error:
                found = str(error)
            if self._tasks.get(path) != listed:
                return
            self._looked_at[path] = time.monotonic()
            if found is before or found == problem:
                return
            if isinstance(found, Content):
                self.known[path] = found
            else:
                self.problems[path] = found
            (self.problems if isinstance(found, Content) else self.known).pop(path, None)
            self._watch_repos()
            self._changed()

    async def _note_landing(self, project: str, task: Worktree, now: Content, before: Content | None) -> None:
        """It is stored, as later work on the base can hide that the base once got these files."""
        landing = self._store.of(project, task.path).landing
        if landing and now is not before:
            held = await now.checkout.commit(landing.commit) and await now.checkout.holds(task.base, landing.commit)
            if not held and self._store.of(project, task.path).landing == landing:
                self._store.update(project, task.path, landing=None)
        landing = self._store.of(project, task.path).landing
        if now.in_base and now.base_tip and not (landing and landing.tree == now.tree):
            size = now.size if now.paths or not before else before.size
            seen = Landing(tree=now.tree, commit=now.base_tip, size=size, note=f"{task.base} has all of its work.")
            self._store.update(project, task.path, landing=seen)

    def _watch_repos(self) -> None:
        self._refs.follow({content.checkout.repo for content in self.known.values()})

    def _refs_moved(self, repo: Path, names: set[str] | None) -> None:
        for path, content in self.known.items():
            task = self._tasks[path][1]
            own = {task.base, task.own_branch, content.checkout.git_dir.name}
            if content.checkout.repo == repo and (names is None or names & own):
                self.look_soon([path])
                self._changed()
