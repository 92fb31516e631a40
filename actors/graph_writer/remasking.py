"""Masks each graph's log and index again after the rules have changed."""

from talkak.actors.common import remasking
from talkak.actors.common.masking import mask_command
from talkak.actors.common.masking.stored import mask_json
from talkak.actors.graph_writer.graphs import Graphs
from talkak.actors.graph_writer.store.graph import Graph
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.database import transaction


def remask_graphs(actor: Actor, graphs: Graphs) -> None:
    stored = graphs.stored()

    async def work() -> None:
        for project in stored:
            if project in graphs.stored() and remasking.is_due((await graphs.by_id(project)).database):
                await graphs.overhaul(project, _remask)

    remasking.in_background(actor, "the graph", work)


def _remask(graph: Graph) -> None:
    with transaction(graph.database):
        lines = graph.database.execute("SELECT seq, line FROM records")
        if changed := [(f"{new}\n".encode(), seq) for seq, line in lines if (new := mask_json(line))]:
            graph.database.executemany("UPDATE records SET line = ? WHERE seq = ?", changed)
            remasking.note_rewritten(graph.database)
            graph.rewrite_log()
    for _ in remasking.remask_column(graph.database, "nodes", "reason"):
        pass
    for _ in remasking.remask_column(graph.database, "committings", "command", mask_command):
        pass
    remasking.finish(graph.database)
