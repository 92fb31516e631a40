"""Erasing in copies of the graphs."""

from pathlib import Path

from talkak.actors.graph_writer.store import erasure, records
from talkak.actors.graph_writer.store.graph import INDEXES, Graph, stored_projects
from talkak.actors.graph_writer.store.log import Log
from talkak.actors.runtime.erasures import Erased
from talkak.actors.runtime.upkeep import Upkeep
from talkak.proto.host.stores import damaged_copies


def _erase_graphs(folder: Path, erased: Erased) -> None:
    for project in erased.projects:
        erasure.remove_files(folder, project)
    for project in stored_projects(folder):
        graph = Graph(folder, project)
        try:
            if erasure.mentions(graph, erased):
                erasure.erase_sessions(graph, erased)
        finally:
            graph.close()


def _erase_damaged_logs(folder: Path, erased: Erased) -> None:
    def is_kept(line: bytes) -> bool:
        try:
            record = records.decode(line)
        except ValueError:
            return False  # a torn line may be of any session
        return not erased.covers(record.session, None, record.at)

    for log in map(Log, damaged_copies(folder, "*.jsonl")):
        log.replace(filter(is_kept, log.lines(0)))


UPKEEP = Upkeep([INDEXES], _erase_graphs, _erase_damaged_logs)
