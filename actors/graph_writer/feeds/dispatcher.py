"""Wakes each project's followers when their sources have news, and erases what the record forgets."""

from collections.abc import Iterable
from functools import partial

from talkak.actors.graph_writer.feeds.followers import ProjectFeeds
from talkak.actors.graph_writer.graphs import Graphs
from talkak.actors.graph_writer.store import erasure
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.erasures import Erased, follow_erasures
from talkak.proto.bus.socket import Callback
from talkak.proto.errors import StorageFailed
from talkak.proto.messages.actor import Backlog, CatchUp
from talkak.proto.messages.receipts import ReceiptsChanged
from talkak.proto.messages.record import RecordGrew

BULK_NODES, BULK_PAUSE_SECONDS = 50, 0.5


class Dispatcher:
    def __init__(self, actor: Actor, graphs: Graphs) -> None:
        self._actor, self._graphs = actor, graphs
        self._followers: dict[str, ProjectFeeds] = {}
        self._put_off: dict[str, Callback] = {}
        graphs.forgotten = follow_erasures(actor, self._erase).sessions
        graphs.on_projects, graphs.on_nodes = self._projects_changed, self._nodes_written
        graphs.on_reset = lambda project: self._wake([project])
        actor.follow(RecordGrew, self._record_grew, lambda: self._wake(self._followers))
        actor.follow(ReceiptsChanged, self._receipts_changed, lambda: self._wake(self._followers))

    async def catch_up(self, request: CatchUp) -> Backlog:
        if request.look:
            await self._graphs.workspace.fresh()
            self._projects_changed()
            self._wake(self._followers)
        elif self._actor.problems:
            raise StorageFailed(next(iter(self._actor.problems.values())))
        for project in list(self._put_off):
            self._index(project)
        sync_tasks = [c for f in self._followers.values() for c in (f.opening, f.record, f.receipts, f.search)]
        return Backlog(done=sum(not sync_task.busy for sync_task in sync_tasks), total=len(sync_tasks), unit="feeds")

    def _runs(self, actor: str) -> bool:
        """A supervisord.conf of the user's own may leave an actor out; nothing then waits for it."""
        return self._actor.home.socket(actor).exists()

    def _projects_changed(self) -> None:
        projects = {project.id for project in self._graphs.workspace.current.projects if project.folders}
        for project in self._followers.keys() - projects:
            del self._followers[project]
            self._graphs.close(project)
        for project in projects - self._followers.keys():
            self._followers[project] = ProjectFeeds(self._actor, self._graphs, project)
            self._wake([project])

    def _wake(self, projects: Iterable[str]) -> None:
        for followers in filter(None, map(self._followers.get, projects)):
            followers.opening.wake()
            if self._runs(RecordGrew.sent_by):
                followers.record.wake()
                followers.search.wake()
            if self._runs(ReceiptsChanged.sent_by):
                followers.receipts.wake()

    def _record_grew(self, event: RecordGrew) -> None:
        for followers in filter(None, map(self._followers.get, event.projects)):
            followers.record.wake()

    def _receipts_changed(self, event: ReceiptsChanged) -> None:
        for followers in filter(None, (self._followers.get(receipt.project) for receipt in event.receipts)):
            followers.receipts.wake()

    def _nodes_written(self, project: str, count: int) -> None:
        """While a history pours in, search waits, so that the graph is whole sooner."""
        if count < BULK_NODES:
            return self._index(project)
        self._put_off.pop(project, lambda: None)()
        self._put_off[project] = self._actor.after(BULK_PAUSE_SECONDS, lambda: self._index(project))
        return None

    def _index(self, project: str) -> None:
        self._put_off.pop(project, lambda: None)()
        if project in self._followers and self._runs(RecordGrew.sent_by):
            self._followers[project].search.wake()

    async def _erase(self, erased: Erased) -> None:
        for project in self._graphs.stored():
            if project in erased.projects:
                await self._graphs.overhaul(project, erasure.erase_project)
            elif erasure.mentions(await self._graphs.by_id(project), erased):
                await self._graphs.overhaul(project, partial(erasure.erase_sessions, erased=erased))
