"""Serves the pulse. Each request reads the record in a thread, on a connection of its own."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from sqlite3 import Connection
from typing import TypeVar

from talkak.actors.runtime.actor import Actor
from talkak.actors.transcript_scanner.pulse.days import Days
from talkak.actors.transcript_scanner.pulse.figures import pulse, sessions_behind
from talkak.proto.errors import TalkakError
from talkak.proto.host.stores import open_reader
from talkak.proto.messages.commits import CommitCount, CommitCounts, CommitList
from talkak.proto.messages.pulse import Pulse, PulseDrill, PulseGet, PulseRange, PulseSessions
from talkak.proto.messages.workspace import Project, WorkspaceGet

T = TypeVar("T")


def serve(actor: Actor, path: Path) -> None:
    async def read(query: Callable[[Connection], T]) -> T:
        def run() -> T:
            with closing(open_reader(path)) as record:
                return query(record)

        return await asyncio.to_thread(run)

    async def scope(request: PulseRange) -> tuple[Days, list[Project]]:
        workspace = await actor.call(WorkspaceGet())
        granted = [project for project in workspace.projects if project.folders]
        return Days(request), [workspace.project(request.project)] if request.project else granted

    async def get(request: PulseGet) -> Pulse:
        (days, projects), missing = await scope(request), []
        try:
            counting = CommitCount(project=request.project, since=days.since, until=days.until)
            commits = await actor.call(counting, seconds=5)
        except TalkakError as error:
            commits, missing = CommitCounts(counts={}), [f"Commits are not counted: {error}"]
        return await read(lambda record: pulse(record, days, projects, commits, missing))

    async def drill(request: PulseDrill) -> PulseSessions:
        days, projects = await scope(request)
        listing = CommitList(project=request.project, since=days.since, until=days.until, own=True, limit=5000)
        commits = (await actor.call(listing)).commits if request.figure == "shipped" else []
        return await read(
            lambda record: sessions_behind(record, days, projects, commits, request.figure, request.limit)
        )

    actor.serve(PulseGet, get)
    actor.serve(PulseDrill, drill)
