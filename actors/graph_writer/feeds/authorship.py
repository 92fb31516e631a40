"""Joins a commit to the prompt whose command made it, whichever of the two is heard of first.

The command must have printed the commit's hash or, if it was quiet, hold its subject and have run at its time.
"""

import re
from collections.abc import Sequence

from talkak.actors.common.masking import mask_command
from talkak.actors.graph_writer.feeds.work import turn_at
from talkak.actors.graph_writer.store.graph import Graph
from talkak.actors.graph_writer.store.records import LinkRecord, change_id, links
from talkak.proto.messages.commits import Commit
from talkak.proto.messages.record import Entry

_ANNOUNCED = re.compile(r"(?m)^\[[^\]\n]{1,300} ([0-9a-f]{7,64})\] ")
LONGEST_RUN_SECONDS = 3600
SLACK_SECONDS = 1  # git keeps whole seconds


def note_committing(graph: Graph, entry: Entry) -> None:
    """Remember a command that ran `git commit` or the like, so that its commit can be joined to the prompt."""
    for printed in _ANNOUNCED.findall(entry.output) or [""]:
        run = (
            entry.at,
            entry.session,
            printed,
            entry.ended_at or entry.at,
            "" if printed else mask_command(entry.text),
        )
        graph.rows("INSERT OR REPLACE INTO committings VALUES (?, ?, ?, ?, ?)", *run)
        _join(graph, *run)


def attribute_commits(graph: Graph, commits: Sequence[Commit]) -> None:
    if not graph.value("SELECT 1 FROM committings"):
        return
    query = """SELECT * FROM committings WHERE hash BETWEEN ?1 AND ?2
        UNION SELECT * FROM committings WHERE at BETWEEN ?3 AND ?4 AND +hash = '' AND ended >= ?5"""
    runs = set()
    for commit in commits:
        times = (commit.at - LONGEST_RUN_SECONDS, commit.at + SLACK_SECONDS, commit.at - SLACK_SECONDS)
        runs.update(graph.rows(query, commit.hash[:7], commit.hash, *times))
    for run in sorted(runs):
        _join(graph, *run)


def changes_starting(graph: Graph, start: str) -> list[str]:
    """The nodes of the commits whose hashes start with the given text."""
    low = change_id(start)
    rows = graph.rows("SELECT node_id, hash FROM nodes WHERE node_id BETWEEN ? AND ? LIMIT 10", low, f"{low}g")
    return [node for node, commit in rows if commit.startswith(start)]


def _join(graph: Graph, at: float, session: str, printed: str, ended: float, command: str) -> None:
    if printed:
        made = changes_starting(graph, printed)
    else:
        rows = graph.rows(
            """SELECT node_id FROM nodes WHERE type = 'change' AND provenance = 'confirmed'
            AND status IN ('current', 'superseded', 'dropped') AND at BETWEEN ? AND ?""",
            at - SLACK_SECONDS,
            ended + SLACK_SECONDS,
        )
        nodes = [node for (node_id,) in rows if (node := graph.statement(node_id))]
        made = [n.node_id for n in nodes if re.search(rf"(?<![\w]){re.escape(n.title)}(?:[\"'\n]|$| *[;&|])", command)]
    for node_id in made:
        edges = links(("made_in", turn_at(graph, session, at)))
        graph.add(LinkRecord(ref=node_id, key="made", at=at, session=session, edges=edges))
