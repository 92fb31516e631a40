"""Erasing for good: the one case in which lines leave a log."""

import json
import time
from collections.abc import Collection
from pathlib import Path

from talkak.actors.graph_writer.store import index, records
from talkak.actors.graph_writer.store.graph import Graph
from talkak.actors.runtime.database import scrub, transaction

_UNSCRUBBED = "unscrubbed"  # rows were deleted, and their bytes may still be in the file


def mentions(graph: Graph, sessions: Collection[str]) -> bool:
    if graph.state(_UNSCRUBBED):
        return True
    names = json.dumps(list(sessions))
    return any(graph.value(f"SELECT 1 FROM {table} WHERE {index.OF_SESSIONS}", names) for table in index.BY_SESSION)


def erase_sessions(graph: Graph, sessions: Collection[str]) -> None:
    database = graph.database
    with transaction(database):
        for ref in filter(graph.status, index.delete_sessions(database, sessions)):
            # Any new record makes search take the node again.
            touch = records.LinkRecord(ref=ref, key=f"erasure {time.time_ns()}", at=time.time())
            index.insert(database, touch, records.encode(touch))
        graph.set_state(_UNSCRUBBED, 1)
        graph.rewrite_log()
    scrub(database)
    graph.rows("DELETE FROM state WHERE name = ?", _UNSCRUBBED)


def erase_project(graph: Graph) -> None:
    graph.close()
    remove_files(graph.log.path.parent, graph.project)


def remove_files(folder: Path, project: str) -> None:
    for path in [*folder.glob(f"{project}.*"), *folder.glob(f".{project}.*")]:
        path.unlink(missing_ok=True)
