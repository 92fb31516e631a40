"""Which project a transcript is recorded for: the one granted its folder, or else that of the pane it ran in."""

from collections.abc import Callable, Iterable

from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.cursors import Cursor, Page, follow_cursor, numbered_page
from talkak.actors.runtime.sync_task import SyncTask
from talkak.actors.transcript_scanner.store.entries import key_of
from talkak.proto.messages.activity import PaneSession, PaneSessionList, PaneSessionSeen
from talkak.proto.messages.workspace import GrantFind, Project, WorkspaceChanged, WorkspaceGet


class SessionOwners:
    def __init__(
        self, actor: Actor, grants_changed: Callable[[], object], ran_in_pane: Callable[[PaneSession], object]
    ) -> None:
        self._actor, self._grants_changed, self._ran_in_pane = actor, grants_changed, ran_in_pane
        self.projects: dict[str, str] | None = None  # id -> name
        self.pane_sessions: dict[int, PaneSession] = {}  # by the key of the session's name
        self.runs: dict[tuple[str, str], PaneSession] = {}  # by session and pane
        self._granted: list[object] = []
        self._by_folder: dict[str, str | None] = {}
        self._hooks_heard = False
        self._cursor = 0
        self._workspace = SyncTask(actor, "reading the workspace", self._read_workspace)
        self._panes = SyncTask(actor, "listing the sessions of panes", self._read_panes)
        actor.follow(WorkspaceChanged, self._workspace.wake, self._workspace.wake)
        actor.follow(PaneSessionSeen, self._panes.wake, self._hear_hooks)
        self._workspace.wake()

    async def refresh_projects(self) -> None:
        await self._workspace.finish()

    async def refresh(self) -> None:
        await self._workspace.finish()
        if self._hooks_heard:
            await self._panes.finish()

    def forget_answers(self) -> None:
        """A new worktree widens a grant without any event."""
        self._by_folder = {}

    async def ask_about(self, folders: Iterable[str]) -> Callable[[str, int], str | None]:
        """Returns a function from one of these folders and a session's key to the project."""
        known = self._by_folder
        if unknown := list(set(folders) - known.keys()):
            known.update(zip(unknown, (await self._actor.call(GrantFind(paths=unknown))).projects, strict=True))

        def owner(folder: str, session: int) -> str | None:
            ran = self.pane_sessions.get(session)
            return known[folder] or (ran.project if ran and ran.project in (self.projects or ()) else None)

        return owner

    def _hear_hooks(self) -> None:
        self._hooks_heard, self._cursor = True, 0
        self._panes.wake()

    async def _read_workspace(self) -> None:
        projects = (await self._actor.call(WorkspaceGet())).projects
        if self.projects is None or self._granted != list(map(_grant, projects)):
            self.projects = {project.id: project.name for project in projects}
            self._granted = list(map(_grant, projects))
            self.forget_answers()
            self._grants_changed()

    async def _read_panes(self) -> None:
        from_start = not self._cursor
        await follow_cursor(self._sessions_after, lambda: Cursor(self._cursor), self._note_sessions)
        if from_start and self._cursor:
            self._grants_changed()  # their subagents' files may have been passed over by now

    async def _sessions_after(self, cursor: Cursor) -> Page[PaneSession]:
        found = (await self._actor.call(PaneSessionList(after=cursor.number))).sessions
        return numbered_page(found, lambda session: session.number)

    def _note_sessions(self, page: Page[PaneSession]) -> None:
        self._cursor = page.end.number
        for session in page.items:
            self.pane_sessions[key_of(session.session)] = session
            self.runs[session.session, session.pane] = session
            self._ran_in_pane(session)


def _grant(project: Project) -> object:
    return project.id, project.name, project.folders, project.worktrees
