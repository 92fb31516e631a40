"""Brings the record up to date with the transcripts, a batch at a time.

The most recently written source goes first, so a live session never waits for more than one batch of an import.
"""

import heapq
from collections.abc import Callable

from talkak.actors.agents.history import Source
from talkak.actors.agents.transcript import Header
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.sync_task import SyncTask
from talkak.actors.transcript_scanner.ingest import bookmarks
from talkak.actors.transcript_scanner.ingest.chunks import read_chunk
from talkak.actors.transcript_scanner.ingest.file_watch import TranscriptWatch
from talkak.actors.transcript_scanner.ingest.importing import ImportBatch
from talkak.actors.transcript_scanner.ingest.owners import SessionOwners
from talkak.actors.transcript_scanner.ingest.sources import header_of, histories
from talkak.actors.transcript_scanner.maintenance.erasing import Eraser
from talkak.actors.transcript_scanner.maintenance.remasking import remask_record
from talkak.actors.transcript_scanner.store import projects
from talkak.actors.transcript_scanner.store.database import RecordStore
from talkak.actors.transcript_scanner.store.entries import key_of
from talkak.proto.messages.activity import PaneSession
from talkak.proto.messages.actor import Backlog, CatchUp
from talkak.proto.messages.record import ImportProgress, RecordGrew

BATCH_BYTES, BATCH_SOURCES = 12 * 2**20, 300
REST_BYTES = 4 * 2**20
Owner = Callable[[str, int], str | None]


class Scanner:
    def __init__(self, actor: Actor, store: RecordStore, eraser: Eraser) -> None:
        self._actor, self._store, self._eraser = actor, store, eraser
        self._changed: dict[str, str] = {}  # a file or a folder -> its agent
        self._queue: dict[str, Source] = {}
        self._read_up_to: dict[str, int] = {}  # of queued sources that took more than one batch
        self._ran_in_panes: list[PaneSession] = []
        self._done = self._read_since_rest = 0
        self._importing = self._everything = False
        self._forgotten: set[str] = set()  # queued sources of forgotten sessions, which go before their forks
        bookmarks.rewind_after_upgrade(store, actor.build)
        bookmarks.rewind_sessions(store, eraser.keys_to_read_again())
        self._sync_task = SyncTask(actor, "reading transcripts", self._work)
        self._watch = TranscriptWatch(actor, self._notice, self._look_everywhere)
        self.owners = SessionOwners(actor, self._look_everywhere, self._ran_in_pane)
        remask_record(actor, store, self._look_everywhere)

    def progress(self) -> ImportProgress:
        left = sum(max(1, s.size - self._read_up_to.get(s.name, 0)) for s in self._queue.values())
        return ImportProgress(done=self._done, total=self._done + left)

    async def catch_up(self, request: CatchUp) -> Backlog:
        if request.look:
            await self.owners.refresh()
            self._look_everywhere()
            await self._sync_task.finish()
        elif self._actor.problems:
            await self._sync_task.finish()
        progress = self.progress()
        return Backlog(done=progress.done, total=progress.total, unit="bytes")

    def _notice(self, agent: str, path: str) -> None:
        self._changed[path] = agent
        self._sync_task.wake()

    def _look_everywhere(self) -> None:
        self._everything = True
        self._sync_task.wake()

    def _ran_in_pane(self, session: PaneSession) -> None:
        self._ran_in_panes.append(session)
        self._watch.include(session.agent, session.transcript)

    async def _work(self) -> None:
        if self.owners.projects is None:
            return
        try:
            await self._eraser.finish()
            await self._look()
            await self._read_batch()
            await self._eraser.finish()
        except Exception:
            self._everything = True
            raise
        if self._queue:
            self._sync_task.wake()
        if self._queue or self._importing:
            self._actor.publish(self.progress())
        self._importing = bool(self._queue)
        if not self._queue and self._read_since_rest > REST_BYTES:
            self._read_since_rest = 0
            await self._store.run(self._store.rest)

    async def _look(self) -> None:
        store, names = self._store, self.owners.projects or {}
        changed, self._changed = self._changed, {}
        if self._everything:
            self._everything = False
            self.owners.forget_answers()
            placed = await store.run(lambda: projects.placements(store))
            owner = await self.owners.ask_about(cwd for _, cwd, _ in placed)
            moves = [(to, scope) for scope, cwd, now in placed if (to := owner(cwd, 0)) and to != now]
            await store.run(lambda: projects.update(store, names, moves))
            changed |= self._watch.everywhere() if names else {}
        if self._ran_in_panes:
            ran, self._ran_in_panes = self._ran_in_panes, []
            await store.run(lambda: projects.name_panes(store, ran))
        sources = (source for path, agent in changed.items() for source in histories()[agent].discover(path))
        found = await store.run(lambda: bookmarks.seen(store, sources))
        owner = await self.owners.ask_about(seen.cwd for _, seen in found if seen and not seen.read)
        if not self._queue:
            self._done = 0
        for source, seen in found:
            if not seen or not seen.is_current(source) or (not seen.read and owner(seen.cwd, seen.session)):
                self._queue[source.name] = source
                if seen and self._eraser.forgot_key(seen.session):
                    self._forgotten.add(source.name)

    async def _read_batch(self) -> None:
        newest = heapq.nlargest(
            BATCH_SOURCES,
            self._queue.values(),
            key=lambda source: (source.name in self._forgotten, source.written_at),
        )
        if not newest:
            return
        headers = await self._store.run(lambda: self._headers(newest))
        owner = await self.owners.ask_about(header.cwd for _, header in headers if header)
        grew, offsets = await self._store.run(lambda: self._store_batch(headers, owner))
        for source, offset in offsets.items():
            before = self._read_up_to.pop(source.name, 0)
            self._done += max(0, (source.size if offset is None else offset) - before)
            if offset is None:
                del self._queue[source.name]
                self._forgotten.discard(source.name)
            else:
                self._read_up_to[source.name] = offset
        if grew.sessions:
            self._actor.publish(grew)

    def _headers(self, sources: list[Source]) -> list[tuple[Source, Header | None]]:
        """Returns as many of the sources as fill a batch, each with its header."""
        headers: list[tuple[Source, Header | None]] = []
        size = 0
        for source in sources:
            # A source that was cut may no longer say whose it is.
            header = header_of(source) or (bookmarks.bookmark(self._store, source) or [None])[0]
            headers.append((source, header))
            if (size := size + source.size - self._read_up_to.get(source.name, 0)) > BATCH_BYTES:
                break
        return headers

    def _store_batch(
        self, headers: list[tuple[Source, Header | None]], owner: Owner
    ) -> tuple[RecordGrew, dict[Source, int | None]]:
        """Commits entries and bookmarks together. Returns how far each source is read, or None if it is finished."""
        store = self._store
        offsets: dict[Source, int | None] = {}
        with store.writing():
            batch = ImportBatch(store)
            for source, header in sorted(headers, key=lambda found: not self._is_forgotten(found[1])):
                project = header and owner(header.cwd, key_of(header.session))
                forgotten = self._is_forgotten(header)
                if not header or not project or (self._eraser.bars(header, project) and not forgotten):
                    bookmarks.note_passed_over(store, source, None if project else header)
                    offsets[source] = None
                else:
                    known = bookmarks.bookmark(store, source)
                    chunk = read_chunk(source, header, project, known[1] if known else None, BATCH_BYTES)
                    if forgotten:
                        self._eraser.bar_later_turns(chunk)
                    else:
                        ran = self.owners.pane_sessions.get(key_of(header.session))
                        batch.add(chunk, ran.pane if ran else None)
                    bookmarks.note_read(store, chunk)
                    self._read_since_rest += chunk.progress.end - chunk.progress.start
                    offsets[source] = None if chunk.progress.finished else chunk.progress.end
            return batch.finish(), offsets

    def _is_forgotten(self, header: Header | None) -> bool:
        return header is not None and self._eraser.forgot(header.session)
