"""Commits become change nodes. One that no ref reaches any more is superseded by its rewrite, or else dropped."""

import time

from talkak.actors.graph_writer.feeds.authorship import attribute_commits
from talkak.actors.graph_writer.file_names import FileNames
from talkak.actors.graph_writer.store.graph import Graph
from talkak.actors.graph_writer.store.records import LinkRecord, MarkRecord, NodeRecord, change_id, links
from talkak.proto.errors import Unavailable
from talkak.proto.messages.commits import Capture, CaptureHeld, CapturePut, Commit, Hashes
from talkak.proto.messages.graph import Status

HELD_AT_ONCE = 20_000
BULK_COMMITS = 100


def captured(graph: Graph, repo: str) -> Capture:
    stored = graph.state(f"capture {repo}")
    return Capture.model_validate_json(stored) if stored else Capture(epoch=graph.epoch)


def held(graph: Graph, request: CaptureHeld) -> Hashes:
    rows = graph.rows(
        "SELECT hash FROM nodes WHERE node_id > ? AND repo = ? AND +status = 'current' ORDER BY node_id LIMIT ?",
        change_id(request.after),
        request.repo,
        HELD_AT_ONCE,
    )
    return Hashes(hashes=[commit for (commit,) in rows])


def put(graph: Graph, file_names: FileNames, request: CapturePut) -> Capture:
    if request.epoch != graph.epoch:
        raise Unavailable("The graph's index was made anew. Start again from `capture.get`.")
    folder = file_names.folder_name(request.repo) or request.repo
    prefix = "file:" if folder == "." else f"file:{folder}/"
    graph.make_room(bulk=len(request.commits) > BULK_COMMITS)
    with graph.writing():
        for commit in request.commits:
            node = _change(commit, request.repo, prefix)
            if not graph.add(node) and graph.status(node.node_id) in ("dropped", "superseded"):
                _mark(graph, node.node_id, "current")
        attribute_commits(graph, request.commits)
        for gone in request.gone:
            _withdraw(graph, change_id(gone))
        if request.tips is not None:
            done = Capture(epoch=graph.epoch, tips=request.tips, shallow=request.shallow)
        else:
            done = captured(graph, request.repo).model_copy(update={"unfinished": True})
        graph.set_state(f"capture {request.repo}", done.model_dump_json())
    return Capture(epoch=graph.epoch)


def _change(commit: Commit, repo: str, prefix: str) -> NodeRecord:
    title, _, body = commit.message.strip().partition("\n")
    # One validation of plain values takes half the time of building each model.
    return NodeRecord.model_validate(
        {
            # Where a shallow clone is cut a commit shows no parents, and it is stated again when they are known.
            "key": "git" if commit.parents else "git root",
            "at": commit.at,
            "node_id": change_id(commit.hash),
            "node_type": "change",
            "title": title or "(no message)",
            "body": body.strip(),
            "provenance": "confirmed",
            "evidence": {"source": "git", "commit": commit.hash, "repo": repo, "author": commit.author},
            "subject": f"{commit.authored_at} {commit.author}",  # an amend or a rebase keeps both
            "own": commit.own,
            "edges": [
                *({"type": "follows", "target": change_id(parent)} for parent in commit.parents),
                *({"type": "touches", "target": prefix + file} for file in commit.files),
            ],
        }
    )


def _withdraw(graph: Graph, node_id: str) -> None:
    old = graph.statement(node_id)
    if not old or graph.status(node_id) != "current":
        return
    if rewrite := _rewrite_of(graph, old):
        graph.add(LinkRecord(ref=rewrite, key=f"rewrite {node_id}", at=old.at, edges=links(("supersedes", node_id))))
        _mark(graph, node_id, "superseded", f"Amended or rebased as {rewrite}.")
    else:
        _mark(graph, node_id, "dropped", "No branch, tag or worktree holds it any more.")


def _rewrite_of(graph: Graph, old: NodeRecord) -> str | None:
    rows = graph.rows(
        """SELECT node_id FROM nodes INDEXED BY nodes_by_subject WHERE subject = ? AND at >= ? AND status = 'current'
        AND id > (SELECT id FROM nodes WHERE node_id = ?) ORDER BY at DESC, id DESC LIMIT 200""",
        old.subject,
        old.at,
        old.node_id,
    )
    later = [node for (node_id,) in rows if (node := graph.statement(node_id))]
    alike = [node for node in later if node.title == old.title] or [n for n in later if _parents(n) == _parents(old)]
    return alike[0].node_id if alike else None


def _parents(node: NodeRecord) -> list[str]:
    return [edge["target"] for edge in node.edges if edge["type"] == "follows"]


def _mark(graph: Graph, node_id: str, status: Status, reason: str = "") -> None:
    graph.add(MarkRecord(node_id=node_id, key=f"git {time.time_ns()}", at=time.time(), status=status, reason=reason))
