"""The open graphs. Long work on one, such as healing or a rebuild, runs in a thread while requests for it wait."""

import asyncio
from collections import defaultdict
from collections.abc import Callable

from talkak.actors.graph_writer.file_names import FileNames
from talkak.actors.graph_writer.store.graph import Graph, stored_projects
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.failures import explain
from talkak.actors.runtime.workspace_mirror import WorkspaceMirror
from talkak.proto.messages.graph import GraphChanged

NODES_IN_EVENT = 50


class Graphs:
    def __init__(self, actor: Actor) -> None:
        self.on_projects: Callable[[], object] = lambda: None
        self.on_nodes: Callable[[str, int], object] = lambda project, count: None
        self.on_reset: Callable[[str], object] = lambda project: None
        self.forgotten: set[str] = set()
        self.workspace = WorkspaceMirror(actor, lambda _: self.on_projects())
        self._actor = actor
        self._open: dict[str, Graph] = {}
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def of(self, reference: str) -> tuple[Graph, FileNames]:
        """The graph of the project with this id or name."""
        project = await self.workspace.project(reference)
        return await self.by_id(project.id), FileNames(project.folders)

    async def each(self, reference: str | None) -> list[tuple[Graph, FileNames]]:
        """The graph of the named project or, with no name, those of all projects."""
        if reference is not None:
            return [await self.of(reference)]
        return [await self.of(project.id) for project in (await self.workspace.fresh()).projects if project.folders]

    def stored(self) -> set[str]:
        return stored_projects(self._actor.store)

    async def by_id(self, project: str) -> Graph:
        async with self._locks[project]:
            return self._open.get(project) or await self._load(project)

    async def overhaul(self, project: str, work: Callable[[Graph], object] = lambda _: None) -> None:
        """Check and heal the graph, then run `work` on it with no other user. It is opened again on its next use."""

        def run() -> None:
            graph = Graph(self._actor.store, project)
            try:
                work(graph)
            finally:
                graph.close()

        async with self._locks[project]:
            self.close(project)
            await asyncio.to_thread(run)
        self._actor.publish(GraphChanged(project=project, reset=True))
        self.on_reset(project)

    def close(self, project: str) -> None:
        if graph := self._open.pop(project, None):
            graph.close()

    async def _load(self, project: str) -> Graph:
        try:
            graph = await asyncio.to_thread(Graph, self._actor.store, project, self.forgotten)
        except Exception as error:
            raise explain(error, self._actor.name) from None
        graph.on_write = lambda nodes: self._written(project, nodes)
        graph.on_tampering = lambda: self._actor.run(lambda: self.overhaul(project))
        self._open[project] = graph
        return graph

    def _written(self, project: str, nodes: list[str]) -> None:
        self._actor.publish(GraphChanged(project=project, nodes=nodes[-NODES_IN_EVENT:]))
        if nodes:
            self.on_nodes(project, len(nodes))
