"""Erasing for good: the one case in which lines leave a log."""

import time
from pathlib import Path

from talkak.actors.graph_writer.store import index, records
from talkak.actors.graph_writer.store.graph import Graph
from talkak.actors.runtime.database import scrub, transaction
from talkak.actors.runtime.erasures import Erased

_UNSCRUBBED = "unscrubbed"  # rows were deleted, and their bytes may still be in the file


def mentions(graph: Graph, erased: Erased) -> bool:
    return bool(graph.state(_UNSCRUBBED)) or index.holds_erased(graph.database, erased)


def erase_sessions(graph: Graph, erased: Erased) -> None:
    database = graph.database
    with transaction(database):
        for ref in filter(graph.status, index.delete_erased(database, erased)):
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
