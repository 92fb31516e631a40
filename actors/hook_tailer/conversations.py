"""conversations.sqlite: how each conversation was last started in a pane. It outlives the pane, to resume with."""

import time
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

from talkak.actors.hook_tailer.facts import Conversation
from talkak.actors.hook_tailer.processes import running_endpoint
from talkak.actors.runtime.database import open_database

FILE_NAME = "conversations.sqlite"
MIGRATIONS = [
    "CREATE TABLE conversations (session TEXT PRIMARY KEY, project TEXT NOT NULL, at REAL NOT NULL, body BLOB NOT NULL)"
]
_JSON = TypeAdapter(Conversation)


class Conversations:
    def __init__(self, folder: Path) -> None:
        self._database = open_database(folder / FILE_NAME, MIGRATIONS)

    def find(self, session: str) -> Conversation | None:
        row = self._database.execute("SELECT body FROM conversations WHERE session = ?", (session,)).fetchone()
        return _JSON.validate_json(row[0]) if row else None

    def completed(self, conversation: Conversation) -> Conversation:
        """With its endpoint, if the start did not tell that and it was read from the process."""
        start, known = conversation.start, self.find(conversation.session)
        if start.endpoint is None and known and known.start.pid == start.pid:
            return replace(conversation, start=replace(start, endpoint=known.start.endpoint))
        return conversation

    def keep(self, conversation: Conversation, project: str, alive_at: float) -> None:
        if (start := (conversation := self.completed(conversation)).start).endpoint is None:
            conversation = replace(conversation, start=replace(start, endpoint=running_endpoint(start, alive_at)))
        row = (conversation.session, project, time.time(), _JSON.dump_json(conversation))
        self._database.execute("REPLACE INTO conversations VALUES (?, ?, ?, ?)", row)

    def erase(self, sessions: Collection[str]) -> None:
        self._database.executemany("DELETE FROM conversations WHERE session = ?", [(one,) for one in sessions])
        self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
