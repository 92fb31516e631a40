"""The neighbourhood of a node, for the map. The work is bounded however many edges a file or a session has."""

import itertools
from collections.abc import Iterator
from typing import get_args

from talkak.actors.graph_writer.file_names import FileNames
from talkak.actors.graph_writer.queries import nodes
from talkak.actors.graph_writer.store.graph import Graph
from talkak.actors.graph_writer.store.records import LinkRecord
from talkak.proto.messages.graph import Edge, EdgeType, GraphAround, Neighbourhood, Thing

_EDGE_TYPES = get_args(EdgeType)
FARTHER_EACH = 5  # neighbours shown for a thing that is not the centre


def knows(graph: Graph, ref: str) -> bool:
    file_names = ("things WHERE ref", "edges WHERE target", "commit_edges WHERE target")
    return any(graph.value(f"SELECT 1 FROM {place} = ?", ref) for place in file_names)


def around(graph: Graph, file_names: FileNames, centre: str, request: GraphAround) -> Neighbourhood:
    first = _thing(graph, file_names, centre, None) or Thing(ref=centre, kind="session", label=centre)
    things, edges, ring, more = {centre: first}, set[tuple[str, str, str]](), [centre], False
    for _ in range(request.depth):
        inner, ring = ring, []
        for ref in inner:
            # The centre leaves a third of the room to the rings further out.
            share = request.limit if request.depth == 1 else request.limit * 2 // 3
            room = min(share if ref == centre else FARTHER_EACH, request.limit - len(things))
            for edge in _edges(graph, ref, room + 1) if room > 0 else ():
                other = edge[2] if edge[0] == ref else edge[0]
                # Around a commit, the files of the commits beside it would fill the map.
                aside = edge[1] == "touches" and edge[0] == ref != centre and first.kind == "change"
                if other not in things and not aside and (thing := _thing(graph, file_names, other, request)):
                    if not room:
                        more = True
                        break
                    things[other], room = thing, room - 1
                    ring.append(other)
                if other in things:
                    edges.add(edge)
            more |= len(things) >= request.limit
    return Neighbourhood.model_validate(
        {
            "project": graph.project,
            "node": nodes.get(graph, file_names, centre),
            "things": list(things.values()),
            "edges": [Edge.model_validate({"source": s, "type": t, "target": o}) for s, t, o in sorted(edges)],
            "more": more,
        }
    )


def _edges(graph: Graph, ref: str, limit: int) -> Iterator[tuple[str, str, str]]:
    """Takes the newest edge of each type and direction in turn, so that many commits do not crowd out one issue."""
    groups = [
        rows
        for kind in _EDGE_TYPES
        for query in (
            "SELECT source, type, target FROM edges WHERE source = ? AND type = ? ORDER BY at DESC LIMIT ?",
            "SELECT source, type, target FROM edges WHERE target = ? AND type = ? ORDER BY at DESC LIMIT ?",
        )
        if (rows := graph.rows(query, ref, kind, 2 * limit))
    ]
    query = """SELECT node_id, ?, target FROM commit_edges JOIN nodes ON id = node WHERE target = ?
        ORDER BY commit_edges.at DESC LIMIT ?"""
    groups.append(graph.rows(query, "touches" if ref.startswith("file:") else "follows", ref, 2 * limit))
    if ref.startswith("change-") and (commit := graph.statement(ref)):
        groups.append([(ref, edge["type"], edge["target"]) for edge in commit.edges])
    return filter(None, itertools.chain.from_iterable(itertools.zip_longest(*groups)))


def _thing(graph: Graph, file_names: FileNames, ref: str, filters: GraphAround | None) -> Thing | None:
    if ref.startswith("file:"):
        return Thing(ref=ref, kind="file", label=ref.removeprefix("file:"))
    if ":" in ref:
        line = graph.value("SELECT line FROM things JOIN records ON seq = record WHERE things.ref = ?", ref)
        return line and LinkRecord.model_validate_json(line).thing
    node = nodes.get(graph, file_names, ref)
    if not node or (filters and not nodes.passes(node, filters.types, filters.provenances)):
        return None
    return Thing(
        ref=ref,
        kind=node.node_type,
        label=node.title,
        at=node.at,
        session=node.evidence.session,
        provenance=node.provenance,
        faded=node.stale or node.status != "current",
    )
