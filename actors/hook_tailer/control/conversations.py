"""conversations.sqlite: how each conversation was last started in a pane. It outlives the pane, to resume with."""

import sqlite3
import time
from dataclasses import replace

from pydantic import TypeAdapter

from talkak.actors.agents.endpoint import differences
from talkak.actors.common.remasking import remask_models
from talkak.actors.hook_tailer.state.model import ResumableConversation
from talkak.actors.hook_tailer.state.processes import running_endpoint
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.database import open_database, scrub_in_thread, transaction
from talkak.actors.runtime.erasures import Erased, follow_erasures
from talkak.proto.host.environment import child_environment
from talkak.proto.messages.activity import EndpointCompare, EndpointDifferences

FILE_NAME = "conversations.sqlite"
MIGRATIONS = [
    "CREATE TABLE conversations (session TEXT PRIMARY KEY, project TEXT NOT NULL, at REAL NOT NULL, body BLOB NOT NULL)"
]
_NOT_THE_SERVER = ("_MODEL", "_BETAS")
_JSON = TypeAdapter(ResumableConversation)


class Conversations:
    def __init__(self, actor: Actor) -> None:
        self._database = open_database(actor.store / FILE_NAME, MIGRATIONS)
        remask_models(actor, "conversations", self._database, {"conversations": "body"})
        self._erased = follow_erasures(actor, self._erase)
        self._neutral_folder = actor.home.runtime  # no project's settings apply there
        actor.serve(EndpointCompare, self._compare)

    def find(self, session: str) -> ResumableConversation | None:
        row = self._database.execute("SELECT body FROM conversations WHERE session = ?", (session,)).fetchone()
        return _JSON.validate_json(row[0]) if row else None

    def keep(self, conversation: ResumableConversation, project: str, alive_at: float) -> None:
        if conversation.session in self._erased.sessions:
            return
        if (start := conversation.start).endpoint is None:
            known = self.find(conversation.session)
            read_before = known.start.endpoint if known and known.start.pid == start.pid else None
            endpoint = read_before or running_endpoint(start, alive_at)
            conversation = replace(conversation, start=replace(start, endpoint=endpoint))
        row = (conversation.session, project, time.time(), _JSON.dump_json(conversation))
        self._database.execute("REPLACE INTO conversations VALUES (?, ?, ?, ?)", row)

    def _compare(self, request: EndpointCompare) -> EndpointDifferences:
        if not (known := self.find(request.session)) or (endpoint := known.start.endpoint) is None:
            return EndpointDifferences(names=[])
        names = differences(known.start.agent, endpoint, child_environment(), [], self._neutral_folder)
        return EndpointDifferences(names=[name for name in names if not name.endswith(_NOT_THE_SERVER)])

    async def _erase(self, erased: Erased) -> None:
        with transaction(self._database):
            erase_rows(self._database, erased)
        await scrub_in_thread(self._database)


def erase_rows(database: sqlite3.Connection, erased: Erased) -> None:
    erased.delete_from(database, "conversations")
