"""Keeps one graph level with the record and the receipts, and search level with the graph.

Each cursor is stored with what it led to. When one is lost, reading again adds nothing twice.
"""

import contextlib
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from talkak.actors.graph_writer.feeds import stated_facts, work
from talkak.actors.graph_writer.feeds.evidence import Teller
from talkak.actors.graph_writer.file_names import FileNames
from talkak.actors.graph_writer.graphs import Graphs
from talkak.actors.graph_writer.store.graph import Graph
from talkak.actors.graph_writer.store.records import NodeRecord
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.cursors import Cursor, Page, follow_cursor
from talkak.actors.runtime.sync_task import SyncTask
from talkak.proto import config
from talkak.proto.errors import Invalid, NotFound
from talkak.proto.messages.receipts import Receipt, ReceiptList
from talkak.proto.messages.record import Entry, EntryKind, EntryList
from talkak.proto.messages.search import Fact, FactIndex
from talkak.proto.settings.receipts import ReceiptSettings

BATCH = 500
T = TypeVar("T")


class ProjectFeeds:
    def __init__(self, actor: Actor, graphs: Graphs, project: str) -> None:
        self._actor, self._graphs, self._project = actor, graphs, project
        self._search_source = f"graph {project}"
        self.opening = self._sync_task("opening", self._open)
        self.record = self._feed("reading the record for", self._entries, self._record_cursor, self._add_entries)
        self.receipts = self._feed("reading receipts for", self._receipts, self._receipt_cursor, self._add_receipts)
        self.search = self._feed("indexing", self._changed_nodes, self._search_cursor, self._index)

    def _sync_task(self, doing: str, work: Callable[[], Awaitable[None]]) -> SyncTask:
        async def unless_removed() -> None:
            with contextlib.suppress(NotFound):  # the project was removed
                await work()

        return SyncTask(self._actor, f"{doing} the graph of {self._project}", unless_removed)

    def _feed(
        self,
        doing: str,
        request: Callable[[Graph, Cursor], Awaitable[Page[T]]],
        cursor: Callable[[Graph], Awaitable[Cursor]],
        apply: Callable[[Graph, FileNames, Page[T]], Awaitable[None]],
    ) -> SyncTask:
        """A graph may be rebuilt between two pages, so each page goes to the graph that its cursor came from."""
        graph: Graph
        file_names: FileNames

        async def open_at_cursor() -> Cursor:
            nonlocal graph, file_names
            graph, file_names = await self._graphs.of(self._project)
            return await cursor(graph)

        async def work() -> None:
            await follow_cursor(
                lambda after: request(graph, after), open_at_cursor, lambda page: apply(graph, file_names, page)
            )

        return self._sync_task(doing, work)

    async def _open(self) -> None:
        graph, _ = await self._graphs.of(self._project)
        if not graph.state("since"):
            graph.set_state("since", time.time())

    async def _record_cursor(self, graph: Graph) -> Cursor:
        return Cursor(graph.state("record cursor") or 0, source=graph.state("record") or "")

    async def _entries(self, _: Graph, after: Cursor) -> Page[Entry]:
        kinds: list[EntryKind] = ["prompt", "reply", "command", "edit"]
        request = EntryList(project=self._project, after=after.number, kinds=kinds, diffs=False, limit=BATCH)
        found = await self._actor.call(request)
        return Page(found.entries, Cursor(found.cursor, source=found.record), found.more)

    async def _add_entries(self, graph: Graph, file_names: FileNames, page: Page[Entry]) -> None:
        statements = []
        for entry in page.items:
            if entry.kind == "reply" and "<dk-node>" in entry.text:
                watched = entry.at > (graph.state("since") or math.inf)
                teller = Teller(self._project, "agent", entry.at, entry.session, entry.cwd, watched=watched)
                statements += await stated_facts.from_reply(self._actor, graph, file_names, teller, entry.text)
        with graph.writing():
            self._note(graph, file_names, [e for e in page.items if e.session not in self._graphs.forgotten])
            for statement in statements:
                stated_facts.file(graph, statement)
            graph.set_state("record", page.end.source)
            graph.set_state("record cursor", page.end.number)

    def _note(self, graph: Graph, file_names: FileNames, entries: Sequence[Entry]) -> None:
        for entry in entries:
            if entry.kind == "prompt" and not entry.subagent:
                work.note_prompt(graph, entry)
        for entry in entries:
            if entry.kind == "edit" and entry.outcome == "ok":
                work.note_edit(graph, file_names, entry)
        if commands := [entry for entry in entries if entry.kind == "command" and entry.outcome in ("ok", "failed")]:
            from talkak.actors.graph_writer.feeds.checks import note_commands  # it loads the shell parser

            note_commands(graph, file_names, commands, self._settings().runners)

    def _settings(self) -> ReceiptSettings:
        names = [
            name for p in self._graphs.workspace.current.projects if p.id == self._project for name in (p.name, p.id)
        ]
        try:
            return config.load(self._actor.home, ReceiptSettings, names)
        except Invalid:
            return ReceiptSettings()  # `talkak doctor` names the fault

    async def _receipt_cursor(self, graph: Graph) -> Cursor:
        return Cursor(graph.state("receipt cursor") or 0)

    async def _receipts(self, _: Graph, after: Cursor) -> Page[Receipt]:
        found = (await self._actor.call(ReceiptList(project=self._project, after=after.number, limit=BATCH))).receipts
        return Page(found, Cursor(found[-1].revision), more=len(found) == BATCH) if found else Page([], after)

    async def _add_receipts(self, graph: Graph, _: FileNames, page: Page[Receipt]) -> None:
        with graph.writing():
            for receipt in page.items:
                work.note_receipt(graph, receipt)
            graph.set_state("receipt cursor", page.end.number)

    async def _search_cursor(self, _: Graph) -> Cursor:
        """The record stores the cursor with the documents, so a rebuilt record starts again from the first node."""
        epoch, __, seq = (await self._actor.call(FactIndex(source=self._search_source))).cursor.partition(" ")
        return Cursor(int(seq or 0), source=epoch)

    async def _changed_nodes(self, graph: Graph, after: Cursor) -> Page[Fact]:
        rows = graph.rows(
            """SELECT new.seq, status, standing.line FROM records AS new CROSS JOIN nodes ON node_id = new.ref
            JOIN records AS standing ON standing.seq = record WHERE new.seq > ? ORDER BY new.seq LIMIT ?""",
            after.number,
            BATCH,
        )
        documents = [self._search_document(status, line) for line, status in {r[2]: r[1] for r in rows}.items()]
        return Page(documents, Cursor(rows[-1][0] if rows else 0, source=graph.epoch), more=len(rows) == BATCH)

    async def _index(self, _: Graph, __: FileNames, page: Page[Fact]) -> None:
        cursor = f"{page.end.source} {page.end.number}"
        await self._actor.call(FactIndex(source=self._search_source, cursor=cursor, facts=list(page.items)))

    def _search_document(self, status: str, line: bytes) -> Fact:
        node = NodeRecord.model_validate_json(line)
        text = "\n".join(filter(None, (node.title, node.body, node.evidence.commit)))
        files = [edge["target"].removeprefix("file:") for edge in node.edges if edge["target"].startswith("file:")]
        return Fact(
            ref=node.node_id,
            kind="commit" if node.node_type == "change" else "node",
            project=self._project,
            at=node.at,
            text=text if status in ("current", "resolved") else "",
            paths=files,
            session=node.session,
        )
