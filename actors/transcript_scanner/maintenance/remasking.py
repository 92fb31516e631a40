"""Masks the record and its index again after the rules have changed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from talkak.actors.common import remasking
from talkak.actors.common.masking import MASK, mask, mask_command
from talkak.actors.runtime.actor import Actor
from talkak.actors.transcript_scanner.ingest import bookmarks
from talkak.actors.transcript_scanner.store.database import IN, RecordStore, array
from talkak.actors.transcript_scanner.store.entries import Stored, key_of

_AT_ONCE = 200


def remask_record(actor: Actor, store: RecordStore, look_for_transcripts: Callable[[], object]) -> None:
    async def work() -> None:
        cursor = 0
        while cursor := await store.run(partial(_remask_entries, store, cursor, newest)):
            pass
        await store.run(lambda: _finish(store))
        look_for_transcripts()

    if remasking.is_due(store.database):
        (newest,) = store.database.execute("SELECT coalesce(max(cursor), 0) FROM entries").fetchone()
        remasking.in_background(actor, "the record", work)


def _remask_entries(store: RecordStore, after: int, newest: int) -> int:
    """Mask the next batch of entries. Returns the cursor of its last entry, or 0 if no entry was left."""
    query = "SELECT cursor, key FROM entries WHERE cursor > ? AND cursor <= ? ORDER BY cursor LIMIT ?"
    keys = dict(store.database.execute(query, [after, newest, _AT_ONCE]))
    entries = store.load(keys.values())
    changes = [(old, new) for old in entries if (new := _masked(old)) != old]
    # An older rule may have covered part of a command that was no secret. Its transcript can put that right.
    doubtful = {old.session for old in entries if old.kind == "command" and MASK in old.text}
    if changes or doubtful:
        with store.writing() as database:
            names = database.execute(f"SELECT name FROM sessions WHERE id {IN}", [array(doubtful)]).fetchall()
            bookmarks.rewind_sessions(store, [key_of(name) for (name,) in names])
            if changes:
                store.change_text(changes)
                remasking.note_rewritten(database)
    return int(max(keys, default=0))


def _masked(entry: Stored) -> Stored:
    text = (mask_command if entry.kind == "command" else mask)(entry.text)
    return replace(entry, text=text, output=mask(entry.output), path=mask(entry.path))


def _finish(store: RecordStore) -> None:
    for table, column in (("sessions", "title"), ("projects", "name")):
        for _ in remasking.remask_column(store.database, table, column):
            pass
    if remasking.was_rewritten(store.database):
        store.database.execute("INSERT INTO words (words) VALUES ('optimize')")  # which drops the old words
    remasking.finish(store.database)
    store.rest()
