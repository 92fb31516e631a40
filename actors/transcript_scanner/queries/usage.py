"""Token totals, from the sums of each quarter of an hour."""

import sqlite3
from collections.abc import Iterable
from datetime import datetime, tzinfo
from typing import Any

from talkak.actors.transcript_scanner.queries.sessions import find_session
from talkak.actors.transcript_scanner.store.projects import IN_PROJECT
from talkak.actors.transcript_scanner.store.schema import QUARTER
from talkak.proto.errors import Invalid
from talkak.proto.messages.usage import Grouping, Share, Tokens, Usage, UsageGet

_FIELDS = tuple(Tokens.model_fields)
_COUNTS = ", ".join(_FIELDS)
_SUMS = ", ".join(f"coalesce(sum({name}), 0)" for name in _FIELDS)
_KEY_AND_LABEL: dict[Grouping, str] = {
    "project": "project, coalesce((SELECT name FROM projects WHERE id = project), project)",
    "day": "at, at",
    "model": "model, model",
    "session": "name, title",
}
_NO_END = 2**40


def usage(database: sqlite3.Connection, request: UsageGet) -> Usage:
    since, until = max(request.since or 0, 0), _NO_END if request.until is None else min(request.until, _NO_END)
    first, last = -(-since // QUARTER) * QUARTER, until // QUARTER * QUARTER
    spent = f"SELECT session, at, model, {_COUNTS} FROM token_sums WHERE at >= :first AND at < :last"
    if since != first or request.until not in (None, last):
        # The quarters that the range cuts are counted response by response.
        spent += f""" UNION ALL SELECT session, at, model, {_COUNTS} FROM responses WHERE session IN (
            SELECT session FROM token_sums WHERE at IN (:first - {QUARTER}, :last)
        ) AND at >= :since AND at < :until AND (at < :first OR at >= :last)"""
    session = None if request.session is None else find_session(database, request.session)[0]
    given = dict(request) | {"since": since, "until": until, "first": first, "last": last, "session": session}
    rows = f"""({spent}) CROSS JOIN sessions ON sessions.id = session
        WHERE {IN_PROJECT} AND agent = coalesce(:agent, agent) AND session = coalesce(:session, session)
        AND (:folder IS NULL OR instr(cwd || '/', :folder || '/') = 1)"""
    by: dict[Grouping, list[Share]] = {}
    for grouping in request.by:
        groups = database.execute(f"SELECT {_KEY_AND_LABEL[grouping]}, {_SUMS} FROM {rows} GROUP BY 1", given)
        ordered = _days(groups, _zone(request.zone)) if grouping == "day" else sorted(groups, key=lambda g: -g[3])
        by[grouping] = [Share(key=key, label=label, **_counts(counts)) for key, label, *counts in ordered]
    return Usage(totals=Tokens(**_counts(database.execute(f"SELECT {_SUMS} FROM {rows}", given).fetchone())), by=by)


def _counts(counts: Iterable[int]) -> dict[str, int]:
    return dict(zip(_FIELDS, counts, strict=True))


def _days(quarters: Iterable[Any], zone: tzinfo | None) -> list[Any]:
    days: dict[str, list[list[int]]] = {}
    for at, _, *counts in quarters:
        days.setdefault(datetime.fromtimestamp(at, zone).date().isoformat(), []).append(counts)
    return [(day, day, *map(sum, zip(*counts, strict=True))) for day, counts in sorted(days.items())]


def _zone(name: str | None) -> tzinfo | None:
    import zoneinfo

    try:
        return zoneinfo.ZoneInfo(name) if name else None
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        raise Invalid(f"There is no time zone {name!r}. Use a name such as Asia/Seoul.") from None
