"""The trees that are followed now, and each project's store. A tree is a granted folder, or a git worktree of one."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from talkak.actors.checkpoints.content.followed_tree import FollowedTree, TreeContext
from talkak.actors.checkpoints.content.objects import ObjectStore
from talkak.actors.checkpoints.content.timeline import Timeline
from talkak.actors.common.grants import GrantedFolders
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.workspace_mirror import WorkspaceMirror
from talkak.proto import config
from talkak.proto.errors import Invalid, Refused
from talkak.proto.messages.actor import Finding
from talkak.proto.messages.checkpoints import CheckpointTaken
from talkak.proto.messages.workspace import Workspace
from talkak.proto.settings.checkpoints import CheckpointSettings

STORE_SUFFIX = ".git"


class Trees:
    def __init__(self, actor: Actor, timeline: Timeline) -> None:
        self._actor, self.timeline = actor, timeline
        self._context = TreeContext(actor, timeline, self.settings, self._changed)
        self._followed: dict[str, FollowedTree] = {}
        self._stores: dict[str, ObjectStore] = {}
        self._settings: dict[str, CheckpointSettings] = {}
        self.on_change: list[Callable[[FollowedTree], object]] = []
        self.workspace = WorkspaceMirror(actor, self._drop_unused)
        for project in self.projects():
            self.store(project).clear_leftovers()

    def projects(self) -> list[str]:
        """Those that have a store."""
        return [folder.name.removesuffix(STORE_SUFFIX) for folder in self._actor.store.glob(f"*{STORE_SUFFIX}")]

    def store(self, project: str) -> ObjectStore:
        if project not in self._stores:
            self._stores[project] = ObjectStore(self._actor.store / f"{project}{STORE_SUFFIX}")
        return self._stores[project]

    def settings(self, project: str) -> CheckpointSettings:
        names = [*(p.name for p in self.workspace.current.projects if p.id == project), project]
        with contextlib.suppress(Invalid):  # doctor reports the fault, and the earlier settings stand meanwhile
            self._settings[project] = config.load(self._actor.home, CheckpointSettings, names)
        return self._settings.get(project) or CheckpointSettings()

    def grants(self) -> GrantedFolders:
        return GrantedFolders.of(self.workspace.current)

    def around(self, folder: str) -> FollowedTree | None:
        """The tree that holds a folder, which is followed from now on."""
        grants = self.grants()
        if not (root := grants.root(folder)) or not (project := grants.owner(root)):
            return None
        if root not in self._followed:
            self._followed[root] = FollowedTree(self._context, self.store(project), root, project)
        return self._followed[root]

    async def granted(self, folder: str) -> FollowedTree:
        """As `around`, for a request: the grant may be newer than the actor's copy of the workspace."""
        if not (tree := self.around(folder)):
            await self.workspace.fresh()
        if not (tree := tree or self.around(folder)):
            raise Refused(f"{folder} is in no project, so it has no checkpoints. Grant it with `talkak project add`.")
        return tree

    def followed(self, project: str | None = None) -> list[FollowedTree]:
        return [tree for tree in self._followed.values() if project in (None, tree.project)]

    def drop(self, tree: FollowedTree) -> None:
        self._followed.pop(tree.root).close()
        self._actor.publish(CheckpointTaken(root=tree.root, content=""))

    def findings(self) -> Iterator[Finding]:
        for tree in self._followed.values():
            if tree.fault and Path(tree.root).is_dir():
                detail = f"{tree.root} has no checkpoint, so no undo and no verified receipts."
                yield Finding(subject="checkpoints", level="warning", detail=detail, remedy=str(tree.fault))
            elif tree.watch.exhausted:
                detail = f"The system has no file watches left for {tree.root}, so changes there are seen late."
                remedy = (
                    "Raise fs.inotify.max_user_watches and max_user_instances with sysctl, and restart checkpoints."
                )
                yield Finding(subject="checkpoints", level="warning", detail=detail, remedy=remedy)

    def _changed(self, tree: FollowedTree) -> None:
        state = None if tree.fault else self.timeline.state(tree.root)
        self._actor.publish(CheckpointTaken(root=tree.root, content=state.content if state else ""))
        for callback in self.on_change:
            callback(tree)

    def _drop_unused(self, workspace: Workspace) -> None:
        grants, in_use = GrantedFolders.of(workspace), {pane.project for pane in workspace.panes}
        for tree in list(self._followed.values()):
            if tree.project not in in_use or (grants.root(tree.root), grants.owner(tree.root)) != (
                tree.root,
                tree.project,
            ):
                self.drop(tree)
