"""The pulse and the sessions behind it. Subagents count for their session, and replayed history counts once."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from talkak.actors.transcript_scanner.pulse.days import Days
from talkak.proto.messages.commits import Change, CommitCounts
from talkak.proto.messages.pulse import Figure, ProjectPulse, Pulse, PulseSession, PulseSessions, Tally
from talkak.proto.messages.workspace import Project

Counts = Counter[str]

# A table of sums -> each field of `Tally` that it gives.
_SUMS = {
    "entry_sums": {
        "prompts": "t.prompts",
        "reads": "t.reads + t.looks",
        "edits": "t.edits",
        "steps": "t.commands + t.edits + t.reads + t.tools",
        "tool_errors": "t.failed",
        "waits": "max(t.waits, t.declined)",  # outside Talkak, a refusal is the only trace of an approval
    },
    "token_sums": {"output_tokens": "t.output"},
}
_WEIGHTS: dict[Figure, Callable[[Counts], float]] = {
    "effort": lambda counts: counts["output_tokens"],
    "momentum": lambda counts: counts["prompts"] + counts["steps"],
    "fan_out": lambda counts: counts["steps"],
    "exploring": lambda counts: counts["reads"] + counts["edits"],
    "friction": lambda counts: counts["waits"] + counts["tool_errors"],
    "shipped": lambda counts: counts["commits"] * 1e6 + counts["prompts"],
}


def pulse(
    record: sqlite3.Connection, days: Days, projects: Sequence[Project], commits: CommitCounts, missing: list[str]
) -> Pulse:
    cells = {project.id: [Counts() for _ in days.dates] for project in projects}
    for (project, day), _, counts in _sums(record, days, projects, ("s.project", days.index_sql("t.at"))):
        cells[project][day].update(counts)
    for project in cells:
        for at, count in commits.counts.get(project, ()):
            if days.since <= at < days.until:
                cells[project][days.index(at)]["commits"] += count
    each = [
        ProjectPulse(project=p.id, name=p.name, total=_total(cells[p.id]), days=[_day(cell) for cell in cells[p.id]])
        for p in projects
    ]
    together = [_added(column) for column in zip(*cells.values(), strict=True)]
    return Pulse(days=days.dates, total=_total(together), projects=each, missing=missing)


def sessions_behind(
    record: sqlite3.Connection,
    days: Days,
    projects: Sequence[Project],
    commits: Sequence[Change],
    figure: Figure,
    limit: int,
) -> PulseSessions:
    counts: defaultdict[str, Counts] = defaultdict(Counter)
    latest: dict[str, float] = {}
    for (session,), at, sums in _sums(record, days, projects, ("s.name",)):
        counts[session].update(sums)
        latest[session] = max(at, latest.get(session, 0))
    for commit in commits:
        if commit.session and commit.session in counts:
            counts[commit.session]["commits"] += 1
    weights = {session: weight for session, sums in counts.items() if (weight := _WEIGHTS[figure](sums))}
    top = sorted(weights, key=lambda session: -weights[session])[:limit]
    about = "SELECT name a, project b, agent c, title d FROM sessions WHERE name IN (SELECT value FROM json_each(?))"
    found = [
        PulseSession(session=name, project=project, agent=agent, title=title, at=latest[name], tally=_day(counts[name]))
        for name, project, agent, title in _rows(record, about, "a, b, c, d", [json.dumps(top)])
    ]
    return PulseSessions(sessions=sorted(found, key=lambda one: -weights[one.session]), count=len(weights))


def _sums(
    record: sqlite3.Connection, days: Days, projects: Sequence[Project], keys: Sequence[str]
) -> Iterable[tuple[list[Any], float, dict[str, int]]]:
    """For each group and table: its keys, its last quarter of an hour, and its sums."""
    for table, fields in _SUMS.items():
        columns = [*keys, "max(t.at)", *(f"sum({value})" for value in fields.values())]
        query = f"""
            SELECT {", ".join(f"{column} c{place}" for place, column in enumerate(columns))}
            FROM sessions s CROSS JOIN {table} t ON t.session = s.id
            WHERE s.agent != '' AND s.project IN (SELECT value FROM json_each(?)) AND t.at >= ? AND t.at < ?
            GROUP BY {", ".join(f"c{place}" for place in range(len(keys)))}"""
        names = ", ".join(f"c{place}" for place in range(len(columns)))
        for row in _rows(record, query, names, [json.dumps([p.id for p in projects]), days.since, days.until]):
            yield row[: len(keys)], row[len(keys)], dict(zip(fields, row[len(keys) + 1 :], strict=True))


def _rows(record: sqlite3.Connection, query: str, names: str, values: Sequence[object]) -> list[list[Any]]:
    # As one row: each row that is fetched waits its turn for the interpreter, which an import keeps busy.
    (text,) = record.execute(f"SELECT json_group_array(json_array({names})) FROM ({query})", values).fetchone()
    rows: list[list[Any]] = json.loads(text)
    return rows


def _added(cells: Iterable[Counts]) -> Counts:
    total = Counts()
    for cell in cells:
        total.update(cell)
    return total


def _active(cell: Counts) -> bool:
    return bool(cell["prompts"] or cell["steps"] or cell["commits"])


def _day(cell: Counts) -> Tally:
    return Tally(**cell, active_days=_active(cell))


def _total(cells: Sequence[Counts]) -> Tally:
    return Tally(**_added(cells), active_days=sum(map(_active, cells)))
