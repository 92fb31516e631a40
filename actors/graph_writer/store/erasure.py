"""Erasing for good: the one case in which lines leave a log."""

import json
import time
from collections.abc import Collection

from talkak.actors.graph_writer.store import index, records
from talkak.actors.graph_writer.store.graph import Graph
from talkak.actors.runtime.database import transaction

_THEIRS = "session IN (SELECT value FROM json_each(?))"


def mentions(graph: Graph, sessions: Collection[str]) -> bool:
    return bool(graph.value(f"SELECT 1 FROM records WHERE {_THEIRS}", json.dumps(list(sessions))))


def erase_sessions(graph: Graph, sessions: Collection[str]) -> None:
    """A node that other records state too falls back on those."""
    database, names = graph.database, json.dumps(list(sessions))
    with transaction(database):
        refs = {ref for (ref,) in graph.rows(f"DELETE FROM records WHERE {_THEIRS} RETURNING ref", names)}
        for table in ("things", "passes", "edits", "spellings", "committings"):
            graph.rows(f"DELETE FROM {table} WHERE {_THEIRS}", names)
        for ref in refs:
            graph.rows("DELETE FROM nodes WHERE node_id = ?", ref)
            graph.rows("DELETE FROM edges WHERE source = ?", ref)
            for seq, line in graph.rows("SELECT seq, line FROM records WHERE ref = ? ORDER BY seq", ref):
                index.apply(database, records.decode(line), seq)
            if graph.status(ref):
                # Any new record makes search take the node again.
                touch = records.LinkRecord(ref=ref, key=f"erasure {time.time_ns()}", at=time.time())
                index.insert(database, touch, records.encode(touch))
        graph.rewrite_log()
    graph.rows("PRAGMA wal_checkpoint(TRUNCATE)")


def erase_project(graph: Graph) -> None:
    graph.close()
    for path in graph.log.path.parent.glob(f"{graph.project}.*"):
        path.unlink(missing_ok=True)
