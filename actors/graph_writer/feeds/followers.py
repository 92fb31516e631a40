"""Keeps one graph level with the record and the receipts, and search level with the graph.

Each cursor is stored with what it led to. When one is lost, reading again adds nothing twice.
"""

import contextlib
import math
import time
from collections.abc import Awaitable, Callable, Sequence

from talkak.actors.graph_writer.feeds import stated_facts, work
from talkak.actors.graph_writer.feeds.evidence import Teller
from talkak.actors.graph_writer.file_names import FileNames
from talkak.actors.graph_writer.graphs import Graphs
from talkak.actors.graph_writer.store.graph import Graph
from talkak.actors.graph_writer.store.records import NodeRecord
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.sync_task import SyncTask
from talkak.proto import config
from talkak.proto.errors import Invalid, NotFound
from talkak.proto.messages.receipts import ReceiptList
from talkak.proto.messages.record import Entry, EntryKind, EntryList
from talkak.proto.messages.search import Fact, FactIndex
from talkak.proto.settings.receipts import ReceiptSettings

BATCH = 500


class ProjectFeeds:
    def __init__(self, actor: Actor, graphs: Graphs, project: str) -> None:
        self._actor, self._graphs, self._project = actor, graphs, project
        self.opening = self._sync_task("opening", self._open)
        self.record = self._sync_task("reading the record for", self._read_record)
        self.receipts = self._sync_task("reading receipts for", self._read_receipts)
        self.search = self._sync_task("indexing", self._feed_search)

    def _sync_task(self, doing: str, step: Callable[[Graph, FileNames], Awaitable[bool]]) -> SyncTask:
        async def work() -> None:
            with contextlib.suppress(NotFound):  # the project was removed
                while await step(*await self._graphs.of(self._project)):
                    pass

        return SyncTask(self._actor, f"{doing} the graph of {self._project}", work)

    async def _open(self, graph: Graph, _: FileNames) -> bool:
        if not graph.state("since"):
            graph.set_state("since", time.time())
        return False

    async def _read_record(self, graph: Graph, file_names: FileNames) -> bool:
        after = graph.state("record cursor") or 0
        kinds: list[EntryKind] = ["prompt", "reply", "command", "edit"]
        page = await self._actor.call(
            EntryList(project=self._project, after=after, kinds=kinds, diffs=False, limit=BATCH)
        )
        if after and page.record != graph.state("record"):
            graph.set_state("record cursor", 0)
            return True
        statements = []
        for entry in page.entries:
            if entry.kind == "reply" and "<dk-node>" in entry.text:
                watched = entry.at > (graph.state("since") or math.inf)
                teller = Teller(self._project, "agent", entry.at, entry.session, entry.cwd, watched=watched)
                statements += await stated_facts.from_reply(self._actor, graph, file_names, teller, entry.text)
        if page.cursor != after:
            with graph.writing():
                self._note(graph, file_names, [e for e in page.entries if e.session not in self._graphs.forgotten])
                for statement in statements:
                    stated_facts.file(graph, statement)
                graph.set_state("record", page.record)
                graph.set_state("record cursor", page.cursor)
        return page.more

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

    async def _read_receipts(self, graph: Graph, _: FileNames) -> bool:
        request = ReceiptList(project=self._project, after=graph.state("receipt cursor") or 0, limit=BATCH)
        if receipts := (await self._actor.call(request)).receipts:
            with graph.writing():
                for receipt in receipts:
                    work.note_receipt(graph, receipt)
                graph.set_state("receipt cursor", receipts[-1].revision)
        return len(receipts) == BATCH

    async def _feed_search(self, graph: Graph, _: FileNames) -> bool:
        source = f"graph {self._project}"
        epoch, __, seq = (await self._actor.call(FactIndex(source=source))).cursor.partition(" ")
        rows = graph.rows(
            """SELECT new.seq, status, standing.line FROM records AS new CROSS JOIN nodes ON node_id = new.ref
            JOIN records AS standing ON standing.seq = record WHERE new.seq > ? ORDER BY new.seq LIMIT ?""",
            int(seq) if epoch == graph.epoch else 0,
            BATCH,
        )
        if rows:
            facts = [self._fact(status, line) for line, status in {row[2]: row[1] for row in rows}.items()]
            await self._actor.call(FactIndex(source=source, cursor=f"{graph.epoch} {rows[-1][0]}", facts=facts))
        return len(rows) == BATCH

    def _fact(self, status: str, line: bytes) -> Fact:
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
