"""A failing check opens an issue, and its next pass resolves it. Test counts become metrics.

Past sessions are imported newest first, so every rule here goes by the time of a run, never by when it was read.
"""

import logging
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from talkak.actors.common.checks.runners import CODE_KINDS
from talkak.actors.common.checks.runs import CheckRun, OwnChecks, find_checks
from talkak.actors.common.masking import mask
from talkak.actors.common.shell import TooComplex, parse
from talkak.actors.graph_writer.feeds.authorship import note_committing
from talkak.actors.graph_writer.feeds.work import turn_at
from talkak.actors.graph_writer.file_names import FileNames
from talkak.actors.graph_writer.staleness import FOLDER, digest
from talkak.actors.graph_writer.store.graph import Graph
from talkak.actors.graph_writer.store.records import LinkRecord, MarkRecord, NodeRecord, fingerprint, links, node_id_for
from talkak.proto.messages.graph import EdgeType, Evidence
from talkak.proto.messages.record import Entry

OUTPUT_LINES, OUTPUT_CHARACTERS = 15, 1500
MAX_LINKED_EDITS = 100
_FAILING = {"tests": "Tests fail", "build": "The build fails", "lint": "Lint fails", "types": "The type check fails"}
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Run:
    entry: Entry
    check: CheckRun
    folder: str  # where it ran: a pass in another worktree or package says nothing of this one
    folder_name: str

    @property
    def suite(self) -> str:
        return fingerprint(self.check.runner.kind, self.check.runner.name, self.folder)

    @cached_property
    def part(self) -> str:
        return mask(" ".join(self.check.runner.only))[:200]  # the record may not be masked by today's rules yet

    @property
    def label(self) -> str:
        where = "" if self.folder_name == "." else f" in {self.folder_name}/"
        return f"{self.check.runner.name} {self.part}".strip() + where

    def evidence(self) -> Evidence:
        seen = {"command": self.entry.text, "outcome": self.check.detail or self.check.outcome}
        if self.folder_name != "." and digest(self.folder) == FOLDER:
            seen |= {"path": self.folder_name, "file": self.folder, "digest": FOLDER}
        return Evidence(source="record", session=self.entry.session, **seen)


def note_commands(graph: Graph, file_names: FileNames, entries: Sequence[Entry], own: OwnChecks) -> None:
    runs: list[_Run] = []
    for entry in entries:
        try:
            found = list(_runs(file_names, entry, own))
        except Exception:
            # Agents type anything, and one line must not stop the feed for good.
            log.exception("A command of session %s was skipped", entry.session)
            continue
        if any(run.check.runner.kind == "commit" and run.check.outcome != "failed" for run in found):
            note_committing(graph, entry)
        runs += [run for run in found if run.check.runner.kind in CODE_KINDS]
    runs.sort(key=lambda run: run.entry.at)
    passes = [run for run in runs if run.check.outcome == "passed"]
    for run in passes:
        row = (run.suite, run.entry.at, run.part, run.entry.session)
        graph.rows("INSERT OR IGNORE INTO passes VALUES (?, ?, ?, ?)", *row)
    for run in runs:
        if run.check.outcome == "failed":
            _open_issue(graph, run)
        if run.check.passed is not None:
            graph.add(_metric(graph, run))
    for suite in {run.suite for run in runs}:
        _settle_issues(graph, suite)


def _runs(file_names: FileNames, entry: Entry, own: OwnChecks) -> Iterator[_Run]:
    try:
        commands = parse(entry.text, entry.cwd)
    except TooComplex:
        return
    for check in find_checks(commands, entry.output, entry.exit_code, own):
        folder = commands[check.position].cwd or entry.cwd
        if name := file_names.folder_name(folder):
            real = os.path.realpath(folder)
            yield _Run(entry, check, real, name if str(file_names.locate(name)) == real else real)


def _pass_near(graph: Graph, suite: str, part: str, at: float, *, after: bool) -> tuple[float, str] | None:
    """The closest pass that covers `part`: a whole run, the same part, or the file that it is in."""
    side, order = (">=", "ASC") if after else ("<", "DESC")
    rows = graph.rows(
        f"""SELECT at, session FROM passes WHERE suite = ? AND at {side} ? AND part IN ('', ?, ?)
        ORDER BY at {order} LIMIT 1""",
        *(suite, at, part, part.partition("::")[0]),
    )
    return rows[0] if rows else None


def _open_issue(graph: Graph, run: _Run) -> None:
    entry, subject = run.entry, f"{run.suite} {run.part}"
    last_pass = _pass_near(graph, run.suite, run.part, entry.at, after=False)
    since = last_pass[0] if last_pass else -math.inf
    if graph.value("SELECT 1 FROM nodes WHERE subject = ? AND at > ? AND at <= ?", subject, since, entry.at):
        return
    graph.add(
        NodeRecord(
            key="failed",
            at=entry.at,
            session=entry.session,
            node_id=node_id_for(graph.project, "issue", subject, entry.session, entry.at),
            node_type="issue",
            title=f"{_FAILING[run.check.runner.kind]}: {run.label}",
            body="\n".join(entry.output[-OUTPUT_CHARACTERS:].strip().splitlines()[-OUTPUT_LINES:]),
            provenance="confirmed",
            evidence=run.evidence(),
            subject=subject,
            edges=links(("arose_in", turn_at(graph, entry.session, entry.at))),
        )
    )


def _settle_issues(graph: Graph, suite: str) -> None:
    """Resolves the issues that a pass has followed, and leaves one issue open for each check that still fails."""
    issues = graph.rows(
        """SELECT node_id, subject, nodes.at, session, status FROM nodes INDEXED BY nodes_by_subject
        JOIN records ON seq = record WHERE subject BETWEEN ? AND ? AND status IN ('current', 'superseded')
        ORDER BY nodes.at DESC""",
        f"{suite} ",
        f"{suite}!",
    )
    newest: dict[str, str] = {}
    for node_id, subject, at, session, status in issues:
        if passed := _pass_near(graph, suite, subject.partition(" ")[2], at, after=True):
            _resolve(graph, node_id, (at, session), passed)
        elif newest.setdefault(subject, node_id) != node_id and status == "current":
            reason = f"The same check failed again, as {newest[subject]}."
            graph.add(MarkRecord(node_id=node_id, key="failed again", at=at, status="superseded", reason=reason))


def _resolve(graph: Graph, node_id: str, failed: tuple[float, str], passed: tuple[float, str]) -> None:
    at, session = passed
    graph.add(MarkRecord(node_id=node_id, key="passed", at=at, status="resolved", reason="The check passed later."))
    edges = links(("resolves", node_id))
    graph.add(LinkRecord(ref=turn_at(graph, session, at), key=node_id, at=at, session=session, edges=edges))
    for editor in dict.fromkeys((failed[1], session)):
        query = (
            "SELECT DISTINCT file, prompt FROM edits WHERE session = ? AND at BETWEEN ? AND ? ORDER BY at DESC LIMIT ?"
        )
        edits = graph.rows(query, editor, failed[0], at, MAX_LINKED_EDITS)
        fixes: list[tuple[EdgeType, str]] = [("fixed_by", ref) for ref in sorted({r for row in edits for r in row})]
        if fixes:
            graph.add(LinkRecord(ref=node_id, key=f"fixed {editor}", at=at, session=editor, edges=links(*fixes)))


def _metric(graph: Graph, run: _Run) -> NodeRecord:
    """One node for a suite's whole runs and one for its partial runs; each run supersedes the one before."""
    entry, check = run.entry, run.check
    others = [f"{count} {word}" for word, count in (("failed", check.failed), ("skipped", check.skipped)) if count]
    return NodeRecord(
        key=fingerprint(entry.session, entry.at, check.position),
        at=entry.at,
        session=entry.session,
        node_id=node_id_for(graph.project, "metric", run.suite, bool(run.part)),
        node_type="metric",
        title=f"{run.label}: {', '.join([f'{check.passed} passed', *others])}",
        provenance="confirmed",
        evidence=run.evidence(),
        value=check.passed,
        edges=links(("arose_in", turn_at(graph, entry.session, entry.at))),
    )
