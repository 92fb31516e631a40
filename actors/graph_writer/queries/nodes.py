"""Finding and listing nodes."""

import contextlib
import itertools
import json
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any, get_args

from talkak.actors.graph_writer.feeds.authorship import changes_starting
from talkak.actors.graph_writer.file_names import FileNames
from talkak.actors.graph_writer.staleness import why_stale
from talkak.actors.graph_writer.store.graph import Graph
from talkak.actors.graph_writer.store.records import REJECTED, NodeRecord, RejectRecord
from talkak.proto.errors import Invalid
from talkak.proto.messages.graph import (
    FACT_TYPES,
    GraphList,
    Node,
    Nodes,
    NodeType,
    Provenance,
    Rejection,
    Rejections,
    Status,
)

PAGE_BYTES = 4 * 2**20
_ROW = "SELECT line, status, reason, id FROM nodes JOIN records ON seq = record"


def find(graph: Graph, reference: str) -> str | None:
    """The id of the node with this id, or of the commit whose hash starts so."""
    if graph.status(reference):
        return reference
    found = changes_starting(graph, reference.lower()) if re.fullmatch(r"[0-9a-fA-F]{4,64}", reference) else []
    if len(found) > 1:
        raise Invalid(f"More than one commit starts with {reference}. Give more digits.")
    return found[0] if found else None


def get(graph: Graph, file_names: FileNames, node_id: str) -> Node | None:
    rows = graph.rows(f"{_ROW} WHERE node_id = ?", node_id)
    return _node(graph, file_names, rows[0]) if rows else None


def newest(graph: Graph, file_names: FileNames, request: GraphList) -> Nodes:
    at, _, number = (request.after or "").partition("/")
    before = (float(at), int(number)) if request.after else (math.inf, 0)
    types = request.types or get_args(NodeType)
    keys: list[tuple[float, int]] = []
    # Each combination is one range of the index, already in order; SQLite would sort them all whole.
    for kind in set(types) & set(FACT_TYPES) if request.stale else set(types):
        for provenance in set(request.provenances or get_args(Provenance)):
            for status in get_args(Status) if request.past else ("current",):
                values = (kind, provenance, status, *before)
                keys += (
                    _stale(graph, file_names, values, request.limit + 1)
                    if request.stale
                    else _any(graph, values, request)
                )
    keys = sorted(keys, reverse=True)[: request.limit + 1]
    ids = json.dumps([key[1] for key in keys[: request.limit]])
    rows = graph.rows(f"{_ROW} WHERE id IN (SELECT value FROM json_each(?)) ORDER BY at DESC, id DESC", ids)
    nodes, room = [], PAGE_BYTES
    for row in rows:
        nodes.append(_node(graph, file_names, row))
        if (room := room - len(row[0])) < 0:
            break
    last = keys[len(nodes) - 1] if len(nodes) < len(keys) else None
    return Nodes(nodes=nodes, next=last and f"{last[0]!r}/{last[1]}")


def among(graph: Graph, file_names: FileNames, node_ids: Iterable[str], request: GraphList) -> Nodes:
    """The given nodes that pass the request's filters, in the order given."""
    found = (
        node
        for node_id in node_ids
        if (node := get(graph, file_names, node_id))
        and passes(node, request.types, request.provenances)
        and (request.past or node.status == "current")
        and (node.stale or not request.stale)
    )
    return Nodes(nodes=list(itertools.islice(found, request.limit)))


def passes(node: Node, types: Sequence[NodeType], provenances: Sequence[Provenance]) -> bool:
    return (not types or node.node_type in types) and (not provenances or node.provenance in provenances)


def rejected(graph: Graph, limit: int) -> Rejections:
    rows = graph.rows("SELECT line FROM records WHERE ref = ? ORDER BY seq DESC LIMIT ?", REJECTED, limit)
    found = sorted((RejectRecord.model_validate_json(line) for (line,) in rows), key=lambda r: -r.at)
    return Rejections(rejections=[Rejection(at=r.at, session=r.session, reason=r.reason, text=r.text) for r in found])


_RANGE = "WHERE type = ? AND provenance = ? AND status = ? AND (at, id) < (?, ?)"


def _any(graph: Graph, values: Sequence[object], request: GraphList) -> list[tuple[float, int]]:
    return graph.rows(
        f"SELECT at, id FROM nodes {_RANGE} ORDER BY at DESC, id DESC LIMIT ?", *values, request.limit + 1
    )


def _stale(graph: Graph, file_names: FileNames, values: Sequence[object], limit: int) -> list[tuple[float, int]]:
    query = f"SELECT at, id, path, file, digest FROM nodes {_RANGE} AND digest IS NOT NULL ORDER BY at DESC, id DESC"
    with contextlib.closing(graph.database.execute(query, values)) as rows:
        return list(
            itertools.islice(((at, number) for at, number, *file in rows if why_stale(file_names, *file)), limit)
        )


def _node(graph: Graph, file_names: FileNames, row: Sequence[Any]) -> Node:
    line, status, reason, _ = row
    record = NodeRecord.model_validate_json(line)
    e = record.evidence
    stale = why_stale(file_names, e.path, e.file, e.digest) if e.path and e.file and e.digest else ""
    return Node(
        node_id=record.node_id,
        node_type=record.node_type,
        project=graph.project,
        title=record.title,
        body=record.body,
        provenance=record.provenance,
        evidence=e,
        at=record.at,
        value=record.value,
        status=status,
        stale=bool(stale),
        reason=" ".join(filter(None, (reason, stale, record.reason))),
    )
