"""The user's word on a node."""

import time

from talkak.actors.graph_writer.file_names import FileNames
from talkak.actors.graph_writer.staleness import digest
from talkak.actors.graph_writer.store.graph import Graph
from talkak.actors.graph_writer.store.records import MarkRecord, NodeRecord
from talkak.proto.errors import Invalid
from talkak.proto.messages.graph import GraphAmend


def amend(graph: Graph, file_names: FileNames, node: NodeRecord, request: GraphAmend) -> None:
    if (request.action == "correct") == (request.title is None and request.body is None):
        raise Invalid("A correction, and nothing else, takes a new title or body. Give one, or confirm the node.")
    key = f"user {time.time_ns()}"
    with graph.writing():
        if request.action == "retire":
            reason = request.reason or "Retired by the user."
            graph.add(MarkRecord(node_id=node.node_id, key=key, at=time.time(), status="retired", reason=reason))
            return
        evidence = node.evidence
        files = [evidence.file, str(file_names.locate(evidence.path))] if evidence.file and evidence.path else []
        file, seen = next(((file, seen) for file in files if (seen := digest(file))), (None, None))
        changes = {
            "key": key,
            "title": request.title or node.title,
            "body": node.body if request.body is None else request.body,
            "provenance": "confirmed",
            "evidence": evidence.model_copy(update={"source": "user", "file": file, "digest": seen}),
            "reason": request.reason,
        }
        graph.add(node.model_copy(update=changes))
