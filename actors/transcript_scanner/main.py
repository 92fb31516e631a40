"""In: agents' transcripts, grants, and documents to search. Out: `record.*`. Owns record.sqlite and what was erased.

Entries are committed together with the bookmark of their file, so a crash loses and doubles nothing.
"""

import contextlib
import sqlite3
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from talkak.actors.runtime.actor import Actor
from talkak.actors.transcript_scanner.ingest import external_documents
from talkak.actors.transcript_scanner.ingest.scanner import Scanner
from talkak.actors.transcript_scanner.maintenance import health
from talkak.actors.transcript_scanner.maintenance.erasing import Eraser
from talkak.actors.transcript_scanner.pulse import service as pulse
from talkak.actors.transcript_scanner.queries import sessions
from talkak.actors.transcript_scanner.queries.reader import RecordReader
from talkak.actors.transcript_scanner.queries.usage import usage
from talkak.actors.transcript_scanner.resuming import resume
from talkak.actors.transcript_scanner.search.matching import search
from talkak.actors.transcript_scanner.store import projects
from talkak.actors.transcript_scanner.store.database import RecordStore
from talkak.proto.errors import Invalid, NotFound, TalkakError
from talkak.proto.message import Model, Request
from talkak.proto.messages import record as m
from talkak.proto.messages.actor import CatchUp
from talkak.proto.messages.search import FactIndex, Indexed, Search
from talkak.proto.messages.usage import UsageGet

RequestT = TypeVar("RequestT", bound=Request[Any])


def start(actor: Actor) -> None:
    # A query waits this long for the importing thread after each call into SQLite. Python's default is 5 ms.
    sys.setswitchinterval(0.0005)
    Record(actor)


class Record:
    def __init__(self, actor: Actor) -> None:
        self._actor, self._store = actor, RecordStore(actor.store)
        self._reader = RecordReader(self._store.path)
        self._eraser = Eraser(actor, self._store)
        self._scanner = Scanner(actor, self._store, self._eraser)
        self._answer(Search, search, RecordReader(self._store.path))  # so that no other query holds up a search
        self._answer(UsageGet, usage)
        self._answer(m.SessionList, sessions.sessions)
        self._answer(m.EntryList, sessions.entries)
        self._answer(m.ConversationGet, sessions.conversation)
        self._answer(m.OriginFind, sessions.origins)
        actor.serve(m.ImportGet, lambda _: m.Import(**dict(self._scanner.progress())))
        actor.serve(CatchUp, self._scanner.catch_up)
        actor.serve(FactIndex, self._index)
        actor.serve(m.SessionResume, self._resume)
        actor.serve(m.Forget, self._forget)
        actor.serve(m.ForgottenList, self._eraser.listed)
        actor.on_check(lambda: self._reader.run(lambda record: list(health.findings(record, self._store.path))))
        pulse.serve(actor, self._store.path)

    def _answer(
        self,
        kind: type[RequestT],
        read: Callable[[sqlite3.Connection, RequestT], Model],
        own_reader: RecordReader | None = None,
    ) -> None:
        reader = own_reader or self._reader

        async def answer(request: RequestT) -> Model:
            if (project := getattr(request, "project", None)) is not None:
                request = request.model_copy(update={"project": await self._project(project, reader)})
            return await reader.run(lambda record: read(record, request))

        self._actor.serve(kind, answer)

    async def _project(self, reference: str, reader: RecordReader) -> str:
        owners = self._scanner.owners

        def resolve(record: sqlite3.Connection) -> str:
            return projects.resolve(record, reference, owners.projects or {})

        try:
            return await reader.run(resolve)
        except NotFound:
            await owners.refresh_projects()
            return await reader.run(resolve)

    async def _session(self, reference: str) -> m.Session:
        return await self._reader.run(lambda record: sessions.find_session(record, reference)[1])

    async def _index(self, request: FactIndex) -> Indexed:
        indexed, grew = await self._store.run(lambda: external_documents.index(self._store, self._eraser, request))
        if request.facts:
            self._actor.publish(grew)
        return indexed

    async def _resume(self, request: m.SessionResume) -> m.Resumed:
        return await resume(self._actor, await self._session(request.session), request.any_endpoint)

    async def _forget(self, request: m.Forget) -> m.Erasure:
        if (request.session is None) == (request.project is None):
            raise Invalid("Name either a session or a project to forget.")
        # The last turns are read first, so that their keys are barred too. No failure of that may stop an erasure.
        with contextlib.suppress(TalkakError):
            await self._scanner.catch_up(CatchUp())
        # A session that ran in a pane has activity and checkpoints, even if its transcript was never read.
        session, project, ran = request.session, None, list(self._scanner.owners.runs.values())
        if request.project is not None:
            project = await self._project(request.project, self._reader)
        elif session is not None and not self._eraser.forgot(session) and session not in {run.session for run in ran}:
            session = (await self._session(session)).session
        return await self._eraser.forget(session, project, ran)
