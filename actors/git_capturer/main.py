"""In: the refs of granted repos. Out: `capture.put` to graph_writer. It stores nothing.

The captured tips are kept with the graph's index, after the commits that they reach. So after a crash of either
actor, a restore or a rebuild, they never claim more than the graph holds.
"""

import asyncio
import os
from collections.abc import Iterator
from pathlib import Path

from talkak.actors.common.checkouts import checkouts_under, common_dir
from talkak.actors.common.grants import GrantedFolders
from talkak.actors.git_capturer.repo import Repo
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.sync_task import SyncTask
from talkak.actors.runtime.watcher import Watcher
from talkak.actors.runtime.workspace_mirror import WorkspaceMirror
from talkak.proto.bus.socket import Callback
from talkak.proto.messages.activity import ActivitySeen
from talkak.proto.messages.actor import Backlog, CatchUp, Finding
from talkak.proto.messages.graph import GraphChanged

RESCAN_SECONDS = 300
SETTLE_SECONDS = 1  # a clone makes its folder a moment before its .git


class Capturer:
    def __init__(self, actor: Actor) -> None:
        self._actor, self._watcher = actor, Watcher(actor)
        self._repos: dict[tuple[str, Path, Path], Repo] = {}
        self._plain_folders: dict[Path, Callback] = {}
        self._folders: list[tuple[str, list[str]]] = []
        self._discovery = SyncTask(actor, "finding repos", self._discover)
        self._workspace = WorkspaceMirror(actor, lambda _: self._workspace_changed())
        self._cancel_settling: Callback = lambda: None
        actor.follow(GraphChanged, lambda event: self._wake_all() if event.reset else None, self._wake_all)
        actor.follow(ActivitySeen, self._activity)
        actor.after(RESCAN_SECONDS, self._rescan)

    async def catch_up(self, request: CatchUp) -> Backlog:
        if request.look:
            await self._workspace.fresh()
            await self._discovery.finish()
            self._wake_all()
        repos = self._repos.values()
        return Backlog(done=sum(not repo.sync_task.busy for repo in repos), total=len(repos), unit="repos")

    def check(self) -> Iterator[Finding]:
        for repo in self._repos.values():
            if repo.fault:
                remedy = "Make `git log` work there, then run `talkak sync`."
                yield Finding(subject="git", level="warning", detail=f"{repo.checkout}: {repo.fault}", remedy=remedy)
        yield Finding(subject="git", level="ok", detail=f"Repos followed: {len(self._repos)}.")

    def _workspace_changed(self) -> None:
        folders = [(project.id, project.folders) for project in self._workspace.current.projects]
        if folders != self._folders:
            self._folders = folders
            self._discovery.wake()

    def _activity(self, seen: ActivitySeen) -> None:
        if seen.kind == "command" and any(word in seen.text for word in ("init", "clone", "submodule")):
            self._discovery.wake()

    def _rescan(self) -> None:
        self._actor.after(RESCAN_SECONDS, self._rescan)
        self._discovery.wake()
        self._wake_all()

    def _wake_all(self) -> None:
        for repo in self._repos.values():
            repo.sync_task.wake()

    async def _discover(self) -> None:
        folders = [Path(folder) for project in self._workspace.current.projects for folder in project.folders]
        self._watch_plain({folder for folder in folders if folder.is_dir() and not common_dir(folder)})
        found = await asyncio.to_thread(lambda: [path for folder in folders for path in checkouts_under(folder)])
        found = [path for path in found if str(path).isprintable()]
        granted = GrantedFolders.of(self._workspace.current)
        owners = await asyncio.to_thread(lambda: [granted.owner(str(path)) for path in found])
        checkouts: dict[tuple[str, Path], Path] = {}
        for project, checkout in zip(owners, found, strict=True):
            if project and (common := common_dir(checkout)):
                checkouts.setdefault((project, common), checkout)
        wanted = {(project, checkout, common) for (project, common), checkout in checkouts.items()}
        for key in self._repos.keys() - wanted:
            self._repos.pop(key).close()
            # WORKAROUND: watchdog ends a folder's watch for all who share it, as two projects in one repo do.
            for (_, _, common), sharing in self._repos.items():
                if common == key[2]:
                    sharing.stop_watching()
                    sharing.sync_task.wake()
        for key in wanted - self._repos.keys():
            self._repos[key] = Repo(self._actor, self._watcher, *key, siblings=self._siblings)
            self._repos[key].sync_task.wake()

    def _siblings(self, repo: Repo) -> list[Repo]:
        return [other for other in self._repos.values() if other.project == repo.project and other is not repo]

    def _watch_plain(self, folders: set[Path]) -> None:
        """A folder that is no repo may become one, or have one cloned into it."""
        for folder in self._plain_folders.keys() - folders:
            self._plain_folders.pop(folder)()
        for folder in folders - self._plain_folders.keys():
            self._plain_folders[folder] = self._watcher.watch(folder, self._plain_changed)

    def _plain_changed(self, paths: set[Path]) -> None:
        if any(path.name == ".git" or os.path.isdir(path) for path in paths):  # noqa: PTH112
            self._discovery.wake()
            self._cancel_settling()
            self._cancel_settling = self._actor.after(SETTLE_SECONDS, self._discovery.wake)


def start(actor: Actor) -> None:
    capturer = Capturer(actor)
    actor.serve(CatchUp, capturer.catch_up)
    actor.on_check(capturer.check)
