"""A history need not be JSON lines, and the bookmarks of format 1 stay valid."""

import json
import sqlite3
import subprocess
import sys
import time
import zlib
from contextlib import closing, contextmanager

from talkak.actors.agents.manifest import vendor
from talkak.actors.transcript_scanner.ingest import bookmarks
from talkak.actors.transcript_scanner.ingest.chunks import read_chunk
from talkak.actors.transcript_scanner.ingest.sources import header_of
from talkak.actors.transcript_scanner.store.database import RecordStore
from talkak.actors.transcript_scanner.store.entries import key_of
from talkak.proto.messages.actor import Check, Ping
from talkak.proto.messages.record import ConversationGet, SessionList
from talkak.proto.messages.usage import UsageGet
from tests.support import database_agent
from tests.support.transcripts import caught_up
from tests.support.waiting import eventually


@contextmanager
def scanner(instance, database, output):
    command = [sys.executable, "-P", database_agent.__file__, database]
    with output.open("a") as file, subprocess.Popen(command, env=instance.env, stdout=file) as process:
        try:
            # A ping may be lost on the connection to the scanner that was killed before.
            eventually(lambda: instance.call(Ping(), to="transcript_scanner", seconds=1).pid == process.pid)
            caught_up(instance)
            yield
        finally:
            process.kill()


def test_one_database_of_many_sessions_is_read_once(instance):
    instance.up("workspace")
    folder, file, output = instance.project().folders[0], instance.folder() / "chats.db", instance.root / "reads"

    def say(chat, role, body):
        agent.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?)", [chat, time.time(), role, body])

    def texts(chat):
        return [entry.text for entry in instance.call(ConversationGet(session=chat)).entries]

    with closing(sqlite3.connect(file, isolation_level=None)) as agent:
        agent.executescript(database_agent.SCHEMA)
        chats = [("cart", folder), ("tax", folder), ("private", str(instance.folder()))]
        agent.executemany("INSERT INTO chats VALUES (?, ?, 0)", chats)
        say("cart", "user", "Fix the cart")
        say("tax", "user", "Fix the tax")
        say("cart", "model", "It is fixed")
        say("tax", "robot", "A role that is not known")
        say("private", "user", "Not granted")
        with scanner(instance, file, output):
            assert (texts("cart"), texts("tax")) == (["Fix the cart", "It is fixed"], ["Fix the tax"])
            listed = {(s.session, s.agent, s.transcript) for s in instance.call(SessionList()).sessions}
            assert listed == {("cart", "notebook", str(file)), ("tax", "notebook", str(file))}
            say("tax", "model", "Done")
            eventually(lambda: texts("tax") == ["Fix the tax", "Done"])
        say("cart", "user", "Thanks")
        with scanner(instance, file, output):
            assert texts("cart") == ["Fix the cart", "It is fixed", "Thanks"]
            assert instance.call(UsageGet()).totals.output == len("It is fixed") + len("Done")
            assert "Skipped 1 line: a record of an unexpected" in str(instance.call(Check(), to="transcript_scanner"))
    assert sorted(output.read_text().splitlines()) == [f"read {number}" for number in (1, 2, 3, 4, 6, 7)]


def test_a_bookmark_of_format_1_is_read_on_from(tmp_path):
    def line(text):
        return json.dumps({"type": "user", "uuid": text, "cwd": "/shop", "message": {"content": text}}).encode() + b"\n"

    path, old, store = tmp_path / "s.jsonl", line("old"), RecordStore(tmp_path)
    path.write_bytes(old)
    stamp = [len(old), path.stat().st_mtime_ns, path.stat().st_ino]
    stored = [["s", "/shop", 5.0, None, None, False], [stamp, len(old), [len(old), zlib.crc32(old)], 5.0, {}]]
    row = [key_of(str(path)), key_of("{} {} {}".format(*stamp)), "/shop", key_of("s"), json.dumps(stored)]
    with closing(store.database), closing(store.erased):
        store.database.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?)", row)
        ((source, seen),) = bookmarks.seen(store, vendor("claude").history.discover(str(path)))
        assert seen.is_current(source)
        with path.open("ab") as file:
            file.write(line("new"))
        (source,) = vendor("claude").history.discover(str(path))
        chunk = read_chunk(source, header_of(source), "shop", bookmarks.bookmark(store, source)[1], 2**20)
    assert [entry.text for entry in chunk.entries.values()] == ["new"]
