"""Masks each graph's log and index again after the rules have changed."""

import sqlite3
from contextlib import closing
from pathlib import Path

from talkak.actors.common import remasking
from talkak.actors.common.masking import mask_command
from talkak.actors.common.masking.stored import mask_json
from talkak.actors.graph_writer.graphs import Graphs
from talkak.actors.graph_writer.store.graph import Graph
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.database import transaction
from talkak.proto.host.stores import open_reader


def remask_graphs(actor: Actor, graphs: Graphs) -> None:
    async def work() -> None:
        for project in due:
            if project in graphs.stored():
                await graphs.overhaul(project, _remask)

    if due := [project for project in graphs.stored() if _is_due(actor.store / f"{project}.sqlite")]:
        remasking.in_background(actor, "the graph", work)


def _is_due(index: Path) -> bool:
    try:
        with closing(open_reader(index)) as database:
            return remasking.is_due(database)
    except sqlite3.Error:  # it is missing or damaged, and will be made from a log of unknown age
        return True


def _remask(graph: Graph) -> None:
    with transaction(graph.database):
        lines = graph.database.execute("SELECT seq, line FROM records")
        if changed := [(f"{new}\n".encode(), seq) for seq, line in lines if (new := mask_json(line))]:
            graph.database.executemany("UPDATE records SET line = ? WHERE seq = ?", changed)
            remasking.note_rewritten(graph.database)
            graph.rewrite_log()
    for table, column in (("nodes", "reason"), ("nodes", "subject"), ("passes", "part"), ("spellings", "path")):
        for _ in remasking.remask_column(graph.database, table, column):
            pass
    for _ in remasking.remask_column(graph.database, "committings", "command", mask_command):
        pass
    remasking.finish(graph.database)
