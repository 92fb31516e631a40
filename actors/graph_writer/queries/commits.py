"""Commits by time, for the pulse and the brief."""

import math
from collections.abc import Sequence

from talkak.actors.graph_writer.store.graph import Graph
from talkak.actors.graph_writer.store.records import NodeRecord
from talkak.proto.messages.commits import Change, Changes, CommitCount, CommitCounts, CommitList

QUARTER = 900
MAX_REWRITES = 50
_BETWEEN = "type = 'change' AND provenance = 'confirmed' AND status = 'current' AND at >= ? AND at < ? AND own >= ?"


def maker(graph: Graph, node_id: str) -> tuple[str, float] | None:
    """The session that made a commit, or its first form if it was amended or rebased, and when."""
    made = None
    for _ in range(MAX_REWRITES):
        rows = graph.rows("SELECT session, at FROM edges WHERE source = ? AND type = 'made_in'", node_id)
        made = rows[0] if rows else made
        if not (node_id := graph.value("SELECT target FROM edges WHERE source = ? AND type = 'supersedes'", node_id)):
            break
    return made


def listed(graphs: Sequence[Graph], request: CommitList) -> Changes:
    query = f"SELECT at, id, record, own FROM nodes WHERE {_BETWEEN} ORDER BY at DESC, id DESC LIMIT ?"
    values = (request.since, request.until or math.inf, request.own, request.limit)
    rows = sorted(((*row, graph) for graph in graphs for row in graph.rows(query, *values)), key=lambda r: r[:2])
    changes = []
    for at, _, seq, own, graph in reversed(rows[-request.limit :]):
        node = NodeRecord.model_validate_json(graph.value("SELECT line FROM records WHERE seq = ?", seq))
        made = maker(graph, node.node_id)
        changes.append(
            Change(
                project=graph.project,
                node_id=node.node_id,
                commit=node.evidence.commit or "",
                title=node.title,
                at=at,
                session=made[0] if made else None,
                own=bool(own or made),
            )
        )
    return Changes(commits=changes)


def counted(graphs: Sequence[Graph], request: CommitCount) -> CommitCounts:
    query = f"SELECT CAST(at / {QUARTER} AS INTEGER) * {QUARTER}, count(*) FROM nodes WHERE {_BETWEEN} GROUP BY 1"
    values = (request.since, request.until or math.inf, True)
    return CommitCounts(counts={graph.project: graph.rows(query, *values) for graph in graphs})
