"""Requests about what is granted, and those by which the tasks actor keeps its worktrees on record."""

from talkak.actors.common.grants import GrantedFolders, worktrees_granted_with
from talkak.actors.workspace import edits
from talkak.actors.workspace.disk import Disk
from talkak.actors.workspace.store import WorkspaceStore
from talkak.proto.message import Done
from talkak.proto.messages.workspace import Grant, GrantFind, GrantList, Grants, Owners, WorktreeDrop, WorktreePut


class GrantRequests:
    def __init__(self, store: WorkspaceStore) -> None:
        self._store, self._repos, self._paths = store, Disk(), Disk()

    async def list(self, _: GrantList) -> Grants:
        """A folder whose disk does not answer is listed without its git worktrees."""
        granted = GrantedFolders.of(self._store.current).projects
        worktrees = await self._repos.read_each(worktrees_granted_with, granted)
        linked = {path: granted[folder] for folder, paths in worktrees.items() for path in paths}
        return Grants(grants=[Grant(project=owner, folder=folder) for folder, owner in {**linked, **granted}.items()])

    async def find(self, request: GrantFind) -> Owners:
        return Owners(projects=await self._paths.read_all(GrantedFolders.of(self._store.current).owner, request.paths))

    def put_worktree(self, request: WorktreePut) -> Done:
        self._store.commit(edits.add_worktree(self._store.current, request.project, request.worktree))
        return Done()

    def drop_worktree(self, request: WorktreeDrop) -> Done:
        self._store.commit(edits.remove_worktree(self._store.current, request.path))
        return Done()
