"""Sessions and their entries, as the bus serves them."""

import sqlite3
from collections.abc import Iterable
from typing import Any

from talkak.actors.transcript_scanner.store.database import array
from talkak.actors.transcript_scanner.store.projects import IN_PROJECT
from talkak.actors.transcript_scanner.store.schema import IDS_PER_SECOND
from talkak.proto.errors import Invalid, NotFound
from talkak.proto.messages import record as m

PAGE_CHARACTERS = 2_000_000
_SCANNED_AT_ONCE = 20_000  # cursors, so that a rare filter does not hold up other requests
_NO_END = 2**62

_ENTRY = """entries.id, cursor, sessions.name AS session, project, agent, coalesce(folder, cwd) AS cwd, pane, at,
    entries.ended_at, kind, text, output, path, tool, outcome, exit_code, subagent, final"""
_JOINED = "entries JOIN sessions ON sessions.id = entries.session"
_SESSION = """name AS session, project, agent, cwd, pane, transcript, title, parent, headless, started_at, ended_at,
    prompts, entries"""
_OF_KINDS = "(:kinds = '[]' OR kind IN (SELECT value FROM json_each(:kinds)))"


def sessions(database: sqlite3.Connection, request: m.SessionList) -> m.Sessions:
    named = "name IN (SELECT value FROM json_each(:sessions))" if request.sessions else "entries > 0"
    rows = database.execute(
        f"""SELECT {_SESSION} FROM sessions WHERE agent != '' AND {IN_PROJECT} AND {named}
        AND agent = coalesce(:agent, agent) AND (:pane IS NULL OR pane = :pane)
        AND ended_at >= coalesce(:since, 0) AND (:until IS NULL OR started_at < :until)
        ORDER BY ended_at DESC LIMIT :limit""",
        dict(request) | {"sessions": array(request.sessions)},
    )
    return m.Sessions(sessions=[m.Session(**row) for row in _named(rows)])


def find_session(database: sqlite3.Connection, reference: str) -> tuple[int, m.Session]:
    rows = database.execute(
        f"SELECT id, {_SESSION} FROM sessions WHERE agent != '' AND name >= ? AND name < ? ORDER BY name LIMIT 2",
        [reference, reference + "\U0010ffff"],
    )
    found = list(_named(rows)) if reference else []
    if not found:
        raise NotFound(f"There is no session {reference[:100]!r} in the record. See `talkak sessions`.")
    if len(found) > 1 and found[0]["session"] != reference:
        raise Invalid(f"More than one session starts with {reference!r}. Give more of its id.")
    return found[0].pop("id"), m.Session(**found[0])


def entries(database: sqlite3.Connection, request: m.EntryList) -> m.Entries:
    (last,) = database.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'entries'").fetchone()
    (record,) = database.execute("SELECT value FROM settings WHERE name = 'record'").fetchone()
    end = min(last, request.after + _SCANNED_AT_ONCE)
    columns = _ENTRY if request.diffs else _ENTRY.replace(" text,", " iif(kind = 'edit', '', text) AS text,")
    rows = database.execute(
        f"""SELECT {columns} FROM entries CROSS JOIN sessions ON sessions.id = entries.session
        WHERE cursor > :after AND cursor <= :end AND {_OF_KINDS} AND agent != ''
        AND project = coalesce(:project, project)
        AND (:containing = '[]' OR EXISTS (SELECT 1 FROM json_each(:containing) WHERE instr(text, value)))
        ORDER BY cursor""",
        dict(request) | {"end": end, "kinds": array(request.kinds), "containing": array(request.containing)},
    )
    page, more = _page(rows, request.limit)
    cursor = page[-1].cursor if more else end
    return m.Entries(entries=page, cursor=cursor, more=cursor < last, record=record)


def conversation(database: sqlite3.Connection, request: m.ConversationGet) -> m.Conversation:
    number, session = find_session(database, request.session)

    def beyond(entry: int, backward: bool, limit: int) -> tuple[list[m.Entry], bool]:
        side, order = ("<", "DESC") if backward else (">", "ASC")
        ids = database.execute(
            f"""SELECT id FROM entries WHERE session = :session AND id {side} :entry AND {_OF_KINDS}
            UNION ALL SELECT entry FROM inherited JOIN entries ON id = entry
            WHERE inherited.session = :session AND entry {side} :entry AND {_OF_KINDS}
            ORDER BY 1 {order} LIMIT :limit + 1""",
            {"session": number, "entry": entry, "kinds": array(request.kinds), "limit": limit},
        )
        rows = database.execute(
            f"SELECT {_ENTRY} FROM {_JOINED} WHERE entries.id IN (SELECT value FROM json_each(?)) ORDER BY 1 {order}",
            [array(id for (id,) in ids)],
        )
        page, more = _page(rows, limit, PAGE_CHARACTERS if request.around is None else PAGE_CHARACTERS // 2)
        return page[::-1] if backward else page, more

    # The page is what precedes a point and what follows it, and either may be empty.
    if request.around is not None:
        point, back = request.around, request.limit // 2
    elif request.before is not None or request.last:
        point, back = _NO_END if request.before is None else request.before, request.limit
    else:
        point, back = min(request.after or 0, _NO_END) + 1, 0
    (head, earlier), (tail, later) = beyond(point, True, back), beyond(point - 1, False, request.limit - back)
    return m.Conversation(session=session, entries=head + tail, earlier=earlier, later=later)


def origins(database: sqlite3.Connection, request: m.OriginFind) -> m.Origins:
    given = dict(request) | {
        "first": int(min(max(request.since or 0, 0), 2**40)) * IDS_PER_SECOND,
        "last": _NO_END if request.until is None else int(min(max(request.until, 0), 2**40) + 2) * IDS_PER_SECOND,
    }
    query = f"""SELECT entries.session, entries.id FROM {_JOINED} WHERE entries.id BETWEEN :first AND :last
        AND kind = '{request.kind}' AND {"outcome IN ('ok', 'running')" if request.kind == "edit" else "true"}
        AND {"path = :path" if request.paths else "true"} AND {"name = :session" if request.session else "true"}
        AND project = coalesce(:project, project) AND at >= coalesce(:since, at) AND at <= coalesce(:until, at)
        AND (:containing = '' OR instr(text, :containing) OR instr(output, :containing))
        ORDER BY entries.id DESC LIMIT {1 if request.paths and request.last_only else request.limit}"""
    found = [row for path in set(request.paths) or {""} for row in database.execute(query, given | {"path": path})]
    listed: list[m.Origin] = []
    room = 2 * PAGE_CHARACTERS
    for session, entry in sorted(found, key=lambda row: -row[1])[: request.limit]:
        (asked,) = database.execute(
            """SELECT max(id) FROM (
            SELECT max(id) AS id FROM entries WHERE session = ?1 AND id < ?2 AND kind = 'prompt' AND subagent IS NULL
            UNION ALL SELECT max(id) FROM inherited JOIN entries ON id = entry
            WHERE inherited.session = ?1 AND entry < ?2 AND kind = 'prompt' AND subagent IS NULL)""",
            [session, entry],
        ).fetchone()
        rows = database.execute(f"SELECT {_ENTRY} FROM {_JOINED} WHERE entries.id IN (?, ?) ORDER BY 1", [asked, entry])
        *prompt, step = (m.Entry(**row) for row in _named(rows))
        if (room := room - sum(len(part.text) + len(part.output) for part in (step, *prompt))) < 0:
            break
        listed.append(m.Origin(entry=step, prompt=next(iter(prompt), None)))
    return m.Origins(origins=listed)


def _page(rows: sqlite3.Cursor, limit: int, room: int = PAGE_CHARACTERS) -> tuple[list[m.Entry], bool]:
    """The first entries, and whether any were left out."""
    page: list[m.Entry] = []
    try:
        for row in _named(rows):
            if len(page) == limit or room < 0:
                return page, True
            page.append(m.Entry(**row))
            room -= len(row["text"]) + len(row["output"])
        return page, False
    finally:
        rows.close()  # an open cursor would hold back checkpoints


def _named(rows: sqlite3.Cursor) -> Iterable[dict[str, Any]]:
    names = [column[0] for column in rows.description]
    return (dict(zip(names, row, strict=True)) for row in rows)
