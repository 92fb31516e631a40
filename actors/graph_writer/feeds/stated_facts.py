"""Facts that an agent states, in a `<dk-node>` block or through MCP, or that the user adds."""

import json
import time
import unicodedata
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from talkak.actors.common.blocks import find_blocks
from talkak.actors.graph_writer.feeds.evidence import Resolution, Teller, resolve
from talkak.actors.graph_writer.feeds.work import turn_at
from talkak.actors.graph_writer.file_names import FileNames
from talkak.actors.graph_writer.store.graph import Graph
from talkak.actors.graph_writer.store.records import (
    REJECTED,
    LinkRecord,
    MarkRecord,
    NodeRecord,
    RejectRecord,
    StoredEdge,
    change_id,
    fingerprint,
    links,
    node_id_for,
)
from talkak.actors.graph_writer.store.validator import CHANGE_IS_GITS, admitted
from talkak.actors.runtime.actor import Actor
from talkak.proto.bus.wire import describe
from talkak.proto.errors import Refused
from talkak.proto.messages.graph import FACT_TYPES, Claim, EdgeType, NodeType, References


@dataclass(frozen=True)
class Statement:
    """A stated fact whose evidence has been looked at, or text that states none, with the reason."""

    teller: Teller
    key: str
    text: str
    claim: Claim | None
    resolution: Resolution


async def from_request(actor: Actor, file_names: FileNames, teller: Teller, fields: dict[str, Any]) -> Statement:
    claim, problem = _read(fields)
    resolution = await _look(actor, file_names, teller, claim, problem)
    return Statement(teller, f"request {time.time_ns()}", json.dumps(fields, ensure_ascii=False), claim, resolution)


async def from_reply(actor: Actor, graph: Graph, file_names: FileNames, teller: Teller, reply: str) -> list[Statement]:
    """The statements in a reply's blocks that the graph has not seen yet."""
    statements = []
    for block in find_blocks(reply, "dk-node"):
        text = reply[block.start : block.end]
        key = fingerprint(teller.session, teller.at, text)
        claim, problem = (None, block.problem) if block.problem else _read(block.fields)
        if graph.holds(REJECTED, key) or (claim and graph.holds(fact_id(graph, claim.node_type, claim.title), key)):
            continue
        statements.append(Statement(teller, key, text, claim, await _look(actor, file_names, teller, claim, problem)))
    return statements


def file(graph: Graph, statement: Statement) -> str | Refused:
    """Return the node's id, or the refusal, which is then in the log too."""
    teller = statement.teller
    try:
        if not statement.claim:
            raise Refused(*statement.resolution.problems)
        return _file(graph, statement, statement.claim)
    except Refused as refusal:
        if teller.source == "agent":
            common: dict[str, Any] = {"key": statement.key, "at": teller.at, "session": teller.session}
            graph.add(RejectRecord(**common, reason=str(refusal), text=statement.text))
        return refusal


def fact_id(graph: Graph, node_type: NodeType, title: str) -> str:
    words = unicodedata.normalize("NFC", title).casefold().rstrip(". ").split()
    return node_id_for(graph.project, node_type, "title", *words)


async def _look(actor: Actor, file_names: FileNames, teller: Teller, claim: Claim | None, problem: str) -> Resolution:
    if claim:
        return await resolve(actor, file_names, teller, claim.evidence)
    return Resolution(problems=[f"The fact is malformed: {problem}."])


def _read(fields: dict[str, Any]) -> tuple[Claim | None, str]:
    given = {name: value for name, value in fields.items() if value not in (None, "")}
    if isinstance(cited := given.get("evidence"), dict):
        given["evidence"] = {name: value for name, value in cited.items() if value not in (None, "")}
    else:
        given.pop("evidence", None)  # prose is no evidence, but the fact still stands as a hypothesis
    try:
        claim = Claim.model_validate(given)
        claim.model_dump_json()  # JSON allows lone surrogates, which no log can hold
    except ValueError as error:
        return None, describe(error) if isinstance(error, ValidationError) else "it is not valid Unicode"
    return claim, ""


def _file(graph: Graph, statement: Statement, claim: Claim) -> str:
    teller, resolution = statement.teller, statement.resolution
    if claim.node_type == "change":
        raise Refused(CHANGE_IS_GITS)
    if teller.source == "user" and resolution.problems:
        raise Refused(f"{' '.join(resolution.problems)} Correct the evidence, or leave it out.")
    node_id = fact_id(graph, claim.node_type, claim.title)
    if teller.source == "agent" and _is_users(graph, node_id):
        raise Refused(f"The user has had the last word on {node_id}. Tell the user if it no longer holds.")
    provenance, notes = claim.provenance, list(resolution.problems)
    if provenance == "confirmed" and teller.source == "agent" and (notes or not resolution.found):
        provenance, notes = (
            "hypothesis",
            ["Claimed as confirmed.", *(notes or ["It names no commit, path or command."])],
        )
    relations = _relations(graph, teller, claim, node_id, notes)
    evidence = resolution.evidence(teller)
    record = NodeRecord(
        key=statement.key,
        at=teller.at,
        session=teller.session,
        node_id=node_id,
        node_type=claim.node_type,
        title=claim.title,
        body=claim.body,
        provenance=provenance,
        evidence=evidence,
        value=claim.value,
        reason=" ".join(notes),
        edges=(
            *relations,
            *links(
                ("cites", evidence.file and f"file:{evidence.path}"),
                ("cites", evidence.repo and change_id(evidence.commit or "")),
                ("arose_in", teller.session and turn_at(graph, teller.session, teller.at)),
            ),
        ),
    )
    if _says_nothing_new(graph, record):
        if not teller.live:
            graph.add(LinkRecord(ref=node_id, key=record.key, at=record.at, session=record.session))
        return node_id
    graph.add(record)
    for relation in relations:
        if relation["type"] != "relates":
            _end(graph, record, relation)
    return node_id


def _says_nothing_new(graph: Graph, record: NodeRecord) -> bool:
    """An agent that is sent back repeats its blocks, and a request may be sent twice."""
    standing = graph.statement(record.node_id)
    if not standing or graph.status(record.node_id) != "current":
        return False
    unimportant = {"key", "at", "edges"}
    new_edges = [edge for edge in record.edges if edge["type"] != "arose_in" and edge not in standing.edges]
    return not new_edges and admitted(record).model_dump(exclude=unimportant) == standing.model_dump(
        exclude=unimportant
    )


def _relations(graph: Graph, teller: Teller, claim: Claim, node_id: str, notes: list[str]) -> tuple[StoredEdge, ...]:
    given: dict[EdgeType, References | None] = {
        "resolves": claim.resolves,
        "supersedes": claim.supersedes,
        "relates": claim.relates,
    }
    named = [(kind, name) for kind, names in given.items() for name in (names if isinstance(names, list) else [names])]
    relations = []
    for named_link in links(*named):
        name = named_link["target"]
        candidates = [name, *(fact_id(graph, kind, name) for kind in FACT_TYPES)]
        target = next((found for found in candidates if found != node_id and graph.statement(found)), None)
        if not target:
            notes.append(f"It {named_link['type']} {name!r}, which is no other node.")
        elif named_link["type"] != "relates" and not _may_end(graph, teller, target):
            notes.append(f"Only git, a passing run or the user can end {target}.")
            relations.append(StoredEdge(type="relates", target=target))
        else:
            relations.append(StoredEdge(type=named_link["type"], target=target))
    return tuple(relations)


def _may_end(graph: Graph, teller: Teller, node_id: str) -> bool:
    node = graph.statement(node_id)
    return bool(node and node.node_type != "change" and (teller.source == "user" or node.evidence.source == "agent"))


def _end(graph: Graph, record: NodeRecord, relation: StoredEdge) -> None:
    graph.add(
        MarkRecord(
            node_id=relation["target"],
            key=fingerprint(record.node_id, record.key),
            at=record.at,
            session=record.session,
            status="resolved" if relation["type"] == "resolves" else "superseded",
            reason=f"By {record.node_id}.",
        )
    )


def _is_users(graph: Graph, node_id: str) -> bool:
    return bool(
        graph.value("SELECT 1 FROM nodes WHERE node_id = ? AND (source = 'user' OR status = 'retired')", node_id)
    )
