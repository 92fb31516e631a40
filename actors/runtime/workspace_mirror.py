"""An actor's own copy of the workspace."""

from collections.abc import Callable

from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.sync_task import SyncTask
from talkak.proto.errors import NotFound
from talkak.proto.messages.workspace import Pane, Project, Workspace, WorkspaceChanged, WorkspaceGet


class WorkspaceMirror:
    def __init__(self, actor: Actor, changed: Callable[[Workspace], object] = lambda _: None) -> None:
        self.current = Workspace()
        self.known = False  # until then, `current` is empty and says nothing about what exists
        self._actor, self._changed = actor, changed
        self._refresh = SyncTask(actor, "reading the workspace", self._read)
        # An event can be older than the last reply, so it only says when to ask.
        actor.follow(WorkspaceChanged, self._refresh.wake, self._refresh.wake)
        self._refresh.wake()

    async def fresh(self) -> Workspace:
        await self._refresh.finish()
        return self.current

    async def project(self, reference: str) -> Project:
        """Find a project by id or name. The workspace is asked again before `NotFound`, as the project may be new."""
        try:
            return self.current.project(reference)
        except NotFound:
            return (await self.fresh()).project(reference)

    async def pane(self, pane_id: str) -> Pane:
        try:
            return self.current.pane(pane_id)
        except NotFound:
            return (await self.fresh()).pane(pane_id)

    async def _read(self) -> None:
        workspace = await self._actor.call(WorkspaceGet())
        if not self.known or workspace != self.current:
            self.current, self.known = workspace, True
            self._actor.run(lambda: self._changed(workspace))
