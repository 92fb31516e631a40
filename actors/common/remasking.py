"""Masks a database's text again, in the background, once the rules have changed.

The version of the rules that masked it is the database's `application_id`, so that it travels with every copy. A pass
that is cut short starts over.
"""

import asyncio
import sqlite3
from collections.abc import Awaitable, Callable, Iterator, Mapping

from talkak.actors.common.masking import mask, rules_version
from talkak.actors.common.masking.stored import mask_json
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.database import scrub, scrub_in_thread, transaction
from talkak.actors.runtime.sync_task import SyncTask
from talkak.proto.messages.actor import Finding

_REWRITTEN = -1  # in place of a version: rows were changed, and their old bytes may still be in the file
_ROWS_AT_ONCE = 20  # hooks share the loop, and wait meanwhile


def is_due(database: sqlite3.Connection) -> bool:
    return _mark(database) != rules_version()


def note_rewritten(database: sqlite3.Connection) -> None:
    """Mark the database as needing a scrub. Call this in the transaction that changes a row."""
    database.execute(f"PRAGMA application_id = {_REWRITTEN}")


def was_rewritten(database: sqlite3.Connection) -> bool:
    return _mark(database) == _REWRITTEN


def finish(database: sqlite3.Connection) -> None:
    if was_rewritten(database):
        scrub(database)
    _mark_done(database)


def _mark_done(database: sqlite3.Connection) -> None:
    database.execute(f"PRAGMA application_id = {rules_version()}")


def in_background(actor: Actor, subject: str, work: Callable[[], Awaitable[object]]) -> None:
    """Run `work` until it succeeds. Meanwhile, doctor says that `subject` is being masked again."""
    sync_task = SyncTask(actor, f"masking {subject} again", work)

    def findings() -> Iterator[Finding]:
        if sync_task.busy:
            detail = f"The rules have changed, and stored text is being masked again in {subject}."
            yield Finding(subject="secrets", level="warning", detail=detail, remedy="It finishes by itself.")

    actor.on_check(findings)
    sync_task.wake()


def remask_models(
    actor: Actor,
    subject: str,
    database: sqlite3.Connection,
    columns: Mapping[str, str],
    derive: Callable[[], object] = lambda: None,
) -> None:
    """For a database that is used on the loop. `columns` names each table's column of JSON.

    `derive` makes again whatever else holds text from those columns.
    """

    async def work() -> None:
        for table, column in columns.items():
            for _ in remask_column(database, table, column, mask_json):
                await asyncio.sleep(0)
        if was_rewritten(database):
            derive()
            await scrub_in_thread(database)
        _mark_done(database)

    if is_due(database):
        in_background(actor, subject, work)


def remask_column(
    database: sqlite3.Connection, table: str, column: str, masked: Callable[[str], str | None] = mask
) -> Iterator[None]:
    """Yields between batches, when no statement is open. Rows are taken in the order of the primary key.

    If the column is part of that key, rows that differed only in a secret become one.
    """
    keys = [name for (name,) in database.execute("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", [table])]
    key, places = ", ".join(keys), ", ".join("?" * len(keys))
    last: list[object] = []
    while rows := database.execute(
        f"SELECT {column}, {key} FROM {table} WHERE {f'({key}) > ({places})' if last else 'true'}"
        f" ORDER BY {key} LIMIT {_ROWS_AT_ONCE}",
        last,
    ).fetchall():
        if changed := [(new, *row) for old, *row in rows if old and (new := masked(old)) not in (None, old)]:
            with transaction(database):
                database.executemany(f"UPDATE OR REPLACE {table} SET {column} = ? WHERE ({key}) = ({places})", changed)
                note_rewritten(database)
        last = list(rows[-1][1:])
        yield


def _mark(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA application_id").fetchone()[0])
