"""The requests about nodes: each finds its graph, and leaves the thinking to `feeds` and `queries`."""

import time

from talkak.actors.graph_writer.feeds import stated_facts
from talkak.actors.graph_writer.feeds.amendments import amend
from talkak.actors.graph_writer.feeds.evidence import Teller
from talkak.actors.graph_writer.file_names import FileNames
from talkak.actors.graph_writer.graphs import Graphs
from talkak.actors.graph_writer.queries import around, evidence_text, nodes
from talkak.actors.graph_writer.store.graph import Graph, remove_index
from talkak.actors.runtime.actor import Actor
from talkak.proto.errors import NotFound, Refused
from talkak.proto.message import Done
from talkak.proto.messages import graph as m
from talkak.proto.messages.search import HitKind, Search
from talkak.proto.messages.status import StatusList

MOST_HITS = 1000


class Requests:
    def __init__(self, actor: Actor, graphs: Graphs) -> None:
        self._actor, self._graphs = actor, graphs

    async def list_nodes(self, request: m.GraphList) -> m.Nodes:
        graph, file_names = await self._graphs.of(request.project)
        if not request.text.strip():
            return nodes.newest(graph, file_names, request)
        wanted = set(request.types or ("change", "issue"))
        kinds: list[HitKind] = ["commit" if kind == "change" else "node" for kind in wanted]
        # Search knows nothing of the other filters. If they thin out its hits, it is asked for many more.
        for limit in (request.limit, MOST_HITS):
            search = Search(query=request.text, project=graph.project, kinds=kinds, limit=limit)
            hits = (await self._actor.call(search)).hits
            found = nodes.among(graph, file_names, (hit.ref for hit in hits if hit.ref), request)
            if len(hits) < limit or len(found.nodes) == request.limit:
                break
        return found

    async def around(self, request: m.GraphAround) -> m.Neighbourhood:
        return around.around(*await self._find(request.project, request.ref), request)

    async def evidence(self, request: m.GraphEvidence) -> m.Exhibit:
        graph, file_names, ref = await self._find(request.project, request.ref)
        if ref.startswith("file:"):
            return await evidence_text.of_file(
                self._actor, graph.project, str(file_names.locate(ref.removeprefix("file:")))
            )
        return await evidence_text.of_node(self._actor, file_names, _node(graph, file_names, ref))

    async def file(self, request: m.GraphFile) -> m.Node:
        graph, file_names = await self._graphs.of(request.project)
        session = request.session
        if request.pane and not session and request.source == "agent":
            statuses = (await self._actor.call(StatusList())).statuses
            session = next((status.session for status in statuses if status.pane == request.pane), None)
        teller = Teller(graph.project, request.source, time.time(), session, request.cwd, live=True)
        statement = await stated_facts.from_request(self._actor, file_names, teller, request.claim)
        with graph.writing():
            outcome = stated_facts.file(graph, statement)
        if isinstance(outcome, Refused):
            raise outcome
        if session in self._graphs.forgotten:
            raise Refused("This session was forgotten, so nothing of it is kept. Start a new one.")
        return _node(graph, file_names, outcome)

    async def amend(self, request: m.GraphAmend) -> m.Node:
        graph, file_names, ref = await self._find(request.project, request.node)
        if statement := graph.statement(ref):
            amend(graph, file_names, statement, request)
        return _node(graph, file_names, ref)

    async def rejected(self, request: m.GraphRejected) -> m.Rejections:
        return nodes.rejected((await self._graphs.of(request.project))[0], request.limit)

    async def rebuild(self, request: m.GraphRebuild) -> Done:
        def drop_index(graph: Graph) -> None:
            graph.close()
            remove_index(graph.index_path)

        project = await self._graphs.workspace.project(request.project)
        await self._graphs.overhaul(project.id, drop_index)
        await self._graphs.by_id(project.id)
        return Done()

    async def _find(self, project: str | None, reference: str) -> tuple[Graph, FileNames, str]:
        for graph, file_names in await self._graphs.each(project):
            if node_id := nodes.find(graph, reference):
                return graph, file_names, node_id
            if ":" in reference and around.knows(graph, reference):
                return graph, file_names, reference
        raise _unknown(reference)


def _node(graph: Graph, file_names: FileNames, node_id: str) -> m.Node:
    if node := nodes.get(graph, file_names, node_id):
        return node
    raise _unknown(node_id)


def _unknown(reference: str) -> NotFound:
    return NotFound(f"There is no node {reference[:200]!r}. See `talkak graph list`.")
