"""Prompts, edits and receipts become edges, and the folders that are worked on become structure."""

import posixpath

from talkak.actors.common.masking import mask
from talkak.actors.graph_writer.file_names import FileNames
from talkak.actors.graph_writer.staleness import FOLDER, digest
from talkak.actors.graph_writer.store.graph import Graph
from talkak.actors.graph_writer.store.records import LinkRecord, NodeRecord, fingerprint, links, node_id_for
from talkak.proto.messages.graph import Evidence, Thing
from talkak.proto.messages.receipts import Receipt
from talkak.proto.messages.record import Entry


def turn_at(graph: Graph, session: str, at: float) -> str:
    """The prompt that a session was working on, or the session if none is known."""
    query = "SELECT ref FROM things WHERE session = ? AND kind = 'prompt' AND at <= ? ORDER BY at DESC LIMIT 1"
    return graph.value(query, session, at) or f"session:{session}"


def note_prompt(graph: Graph, entry: Entry) -> None:
    session, at = entry.session, entry.at
    home, ref = f"session:{session}", f"prompt:{fingerprint(session, at)}"
    label = f"{entry.agent} {session[:8]}"
    whole = Thing(ref=home, kind="session", label=label, at=at, session=session, pane=entry.pane)
    graph.add(LinkRecord(ref=home, key="session", at=at, session=session, thing=whole))
    prompt = Thing(ref=ref, kind="prompt", label=entry.text, at=at, session=session, entry=entry.id, pane=entry.pane)
    if graph.add(
        LinkRecord(ref=ref, key="prompt", at=at, session=session, thing=prompt, edges=links(("asked_in", home)))
    ):
        # A receipt comes by a hook, and may get here before the transcript's line for its prompt.
        query = "SELECT ref, at FROM things WHERE session = ? AND kind = 'receipt' AND at >= ?"
        for receipt, claimed_at in graph.rows(query, session, at):
            _place_receipt(graph, receipt, session, claimed_at)


def note_receipt(graph: Graph, receipt: Receipt) -> None:
    if not receipt.session:  # Talkak's own check, in a pane with no agent, belongs to no turn
        return
    ref, session, at = f"receipt:{receipt.id}", receipt.session, receipt.at
    label = f"{receipt.first_verdict} when claimed: {receipt.claim}"
    thing = Thing(ref=ref, kind="receipt", label=label, at=at, session=session, pane=receipt.pane)
    if graph.add(LinkRecord(ref=ref, key="receipt", at=at, session=session, thing=thing)):
        _place_receipt(graph, ref, session, at)


def note_edit(graph: Graph, file_names: FileNames, entry: Entry) -> None:
    if not (name := file_names.name(entry.path)):
        return
    session, at, file = entry.session, entry.at, f"file:{name}"
    turn = turn_at(graph, session, at)
    graph.rows("INSERT OR REPLACE INTO edits VALUES (?, ?, ?, ?)", session, at, file, turn)
    graph.rows("INSERT OR IGNORE INTO spellings VALUES (?, ?, ?)", file, mask(entry.path), session)
    if not graph.add(
        LinkRecord(ref=turn, key=fingerprint(file), at=at, session=session, edges=links(("edited", file)))
    ):
        return
    folder = posixpath.dirname(name) or "."
    node_id = node_id_for(graph.project, "structure", "folder", folder)
    if not graph.holds(node_id, session):
        graph.add(_structure(file_names, entry, node_id, folder, turn))
    if not graph.value("SELECT 1 FROM edges WHERE source = ? AND type = 'contains' AND target = ?", node_id, file):
        edges = links(("contains", file))
        graph.add(LinkRecord(ref=node_id, key=fingerprint(file), at=at, session=session, edges=edges))


def _structure(file_names: FileNames, entry: Entry, node_id: str, folder: str, turn: str) -> NodeRecord:
    # A folder that is new in a worktree is not in the main checkout yet.
    where = next(
        (f for f in (str(file_names.locate(folder)), posixpath.dirname(entry.path)) if digest(f) == FOLDER), None
    )
    return NodeRecord(
        key=entry.session,
        at=entry.at,
        session=entry.session,
        node_id=node_id,
        node_type="structure",
        title="Agents work in the top folder" if folder == "." else f"Agents work in {folder}/",
        provenance="confirmed" if where else "inferred",
        evidence=Evidence(source="record", path=folder, file=where, digest=where and FOLDER, session=entry.session),
        reason="" if where else "The folder was gone when Talkak looked.",
        edges=links(("arose_in", turn)),
    )


def _place_receipt(graph: Graph, ref: str, session: str, at: float) -> None:
    turn = turn_at(graph, session, at)
    graph.add(LinkRecord(ref=ref, key=turn, at=at, session=session, edges=links(("claimed_in", turn))))
