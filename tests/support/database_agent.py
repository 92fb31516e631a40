"""A made-up agent that keeps all its sessions in one SQLite database. As a program, this is a scanner that knows it."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from talkak.actors.agents.history import Progress, Source
from talkak.actors.agents.transcript import Header, Response, TranscriptStep
from talkak.actors.runtime.runner import run
from talkak.actors.transcript_scanner.ingest import scanner, sources

SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE chats (id TEXT PRIMARY KEY, folder TEXT, began REAL);
CREATE TABLE messages (id INTEGER PRIMARY KEY, chat TEXT, sent REAL, role TEXT, body TEXT);
"""


class DatabaseHistory:
    polled = True

    def __init__(self, file):
        self.file = file

    def folders(self):
        return [self.file.parent]

    def folder_of(self, transcript):
        return transcript.parent

    def holds_sessions(self, path):
        return path in (str(self.file), f"{self.file}-wal")

    def discover(self, path):
        if path == str(self.file.parent) or self.holds_sessions(path):
            query = "SELECT chat, max(id), sum(length(body)), max(sent) FROM messages GROUP BY chat"
            for chat, last, size, sent in self._rows(query):
                yield Source("notebook", str(self.file), (last,), size, sent, part=chat)

    def header(self, source):
        return Header(*self._rows("SELECT * FROM chats WHERE id = ?", source.part)[0])

    def read(self, source, header, bookmark, budget, sink):
        last, start = (bookmark["message"], bookmark["bytes"]) if bookmark else (0, 0)
        query, end = "SELECT id, sent, role, body FROM messages WHERE chat = ? AND id > ? ORDER BY id", start
        for number, sent, role, body in self._rows(query, source.part, last):
            if end - start >= budget:
                return Progress({"message": last, "bytes": end}, start, end, finished=False)
            print("read", number, flush=True)
            sink.add(_items(f"message {number}", role, body), sent)
            last, end = number, end + len(body)
        return Progress({"message": last, "bytes": end}, start, end)

    def _rows(self, query, *values):
        with closing(sqlite3.connect(f"{self.file.as_uri()}?mode=ro", uri=True)) as database:
            return database.execute(query, values).fetchall()


def _items(key, role, body):
    yield TranscriptStep(key, {"user": "prompt", "model": "reply"}[role], body)
    if role == "model":
        yield Response(key, "small", (1, len(body), 0, 0))


if __name__ == "__main__":
    sources.histories()["notebook"] = DatabaseHistory(Path(sys.argv[1]))
    scanner.BATCH_BYTES = 10  # so that a session takes several batches
    run("transcript_scanner")
