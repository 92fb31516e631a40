"""Keeps the sums of each quarter of an hour, and of each session, equal to the rows that they are made from."""

import sqlite3

from talkak.actors.transcript_scanner.store.database import IN, array
from talkak.actors.transcript_scanner.store.schema import IDS_PER_SECOND, QUARTER
from talkak.proto.messages.record import RecordGrew

_SPILL = 3600  # an id lies this many seconds after its time only if millions of entries share one second

_STATEMENTS = (
    "DELETE FROM token_sums WHERE session = :session AND at >= :start AND at < :end",
    f"""INSERT INTO token_sums
    SELECT session, CAST(at AS INTEGER) / {QUARTER} * {QUARTER} AS quarter, model,
        sum(input), sum(output), sum(cache_read), sum(cache_write)
    FROM responses WHERE session = :session AND at >= :start AND at < :end GROUP BY quarter, model""",
    "DELETE FROM entry_sums WHERE session = :session AND at >= :start AND at < :end",
    f"""INSERT INTO entry_sums
    SELECT session, CAST(at AS INTEGER) / {QUARTER} * {QUARTER} AS quarter, count(*),
        sum(kind = 'prompt' AND subagent IS NULL), sum(kind = 'reply'), sum(kind = 'command'), sum(kind = 'edit'),
        sum(kind = 'read'), sum(kind = 'tool'), sum(outcome IS 'failed'), sum(outcome IS 'declined'), sum(waits),
        sum(looks)
    FROM entries WHERE session = :session
        AND id BETWEEN :start * {IDS_PER_SECOND} AND (:end + {_SPILL}) * {IDS_PER_SECOND}
        AND at >= :start AND at < :end GROUP BY quarter""",
    """UPDATE sessions SET
    started_at = coalesce((SELECT at FROM entries WHERE session = :session ORDER BY id LIMIT 1), opened_at),
    ended_at = coalesce((SELECT at FROM entries WHERE session = :session ORDER BY id DESC LIMIT 1), opened_at),
    prompts = (SELECT total(prompts) FROM entry_sums WHERE session = :session),
    entries = (SELECT total(entries) FROM entry_sums WHERE session = :session)
        + (SELECT count(*) FROM inherited WHERE session = :session),
    parent = coalesce((
        SELECT original.name FROM inherited JOIN entries ON entries.id = entry
        JOIN sessions AS original ON original.id = entries.session
        WHERE inherited.session = :session ORDER BY entry DESC LIMIT 1
    ), parent)
    WHERE id = :session""",
)


class Touched:
    """The span of time in which each session changed."""

    def __init__(self) -> None:
        self._times: dict[int, list[float]] = {}

    def add(self, session: int, at: float) -> None:
        self._times.setdefault(session, []).append(at)

    def sum_up(self, database: sqlite3.Connection) -> RecordGrew:
        spans = [
            {"session": session, "start": _quarter(min(times)), "end": _quarter(max(times)) + QUARTER}
            for session, times in self._times.items()
        ]
        for statement in _STATEMENTS:
            database.executemany(statement, spans)
        named = f"SELECT name, project FROM sessions WHERE agent != '' AND id {IN}"
        projects = dict(database.execute(named, [array(self._times)]))
        (cursor,) = database.execute("SELECT coalesce(max(cursor), 0) FROM entries").fetchone()
        return RecordGrew(cursor=cursor, sessions=list(projects), projects=sorted(set(projects.values())))


def _quarter(at: float) -> int:
    return int(at) // QUARTER * QUARTER
