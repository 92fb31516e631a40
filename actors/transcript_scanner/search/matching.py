"""Finds the entries that hold a query's words.

The index yields matches newest first and can stop at any point, so the work is bounded however common the words are:
the newest matches are ranked together with the newest exact phrases and the newest of the kinds that weigh most.
"""

import sqlite3
import time
from collections.abc import Iterable
from typing import Any, get_args

import orjson

from talkak.actors.transcript_scanner.search.ranking import KEY_KINDS, Candidate, ranked
from talkak.actors.transcript_scanner.search.snippets import snippet
from talkak.actors.transcript_scanner.store.database import IN, array, searchable
from talkak.actors.transcript_scanner.store.entries import title_of
from talkak.actors.transcript_scanner.store.projects import IN_PROJECT
from talkak.actors.transcript_scanner.store.schema import IDS_PER_SECOND
from talkak.actors.transcript_scanner.store.words import HAS_PATH, Query, fold, tag
from talkak.proto.messages.search import Hit, HitKind, Hits, Search

CANDIDATES = 150
_MOST_SCOPES = 300


def search(database: sqlite3.Connection, request: Search) -> Hits:
    query = Query.parse(request.query)
    found = _Finder(database, request).candidates(query)
    rows = database.execute(
        f"SELECT json_group_array(json_array(id, at, kind, tool, path, text, output)) FROM entries WHERE id {IN}",
        [array(found)],
    )
    candidates = [Candidate(row[0], row[1], row[2], searchable(*row[2:])) for row in orjson.loads(rows.fetchone()[0])]
    best = ranked(candidates, query, time.time())[: request.limit]
    return Hits(hits=[_hit(database, candidate, query) for candidate in best])


class _Finder:
    def __init__(self, database: sqlite3.Connection, request: Search) -> None:
        self._database, self._request = database, request
        self._enough = max(CANDIDATES, request.limit)
        self._given: dict[str, Any] = dict(request) | {
            "first": int(min(max(request.since or 0, 0), 2**40)) * IDS_PER_SECOND,
            "last": int(2**40 if request.until is None else min(max(request.until, 0), 2**40) + 2) * IDS_PER_SECOND,
            "file": fold(request.file or ""),
        }
        self._filters = [_any_of(request.kinds)] if request.kinds else []
        if self._given["file"]:
            database.create_function("fold", 1, fold, deterministic=True)
            self._filters += filter(None, [_any_of([HAS_PATH]), Query.parse(request.file or "").starts_of_words()])

    def candidates(self, query: Query) -> set[int]:
        if not self._narrow_to_scopes():
            return set()
        if not query.terms:
            # Punctuation alone is not indexed. Without any text, the filters say what to list.
            blank = not self._request.query.strip()
            return self._newest(_any_of(self._request.kinds or get_args(HitKind))) if blank else set()
        found = self._newest(query.whole_words())
        if len(found) < self._enough:
            # Those are all that hold the whole words, so there is room for words that only start so.
            longer = query.starts_of_words()
            return found if longer == query.whole_words() else found | self._newest(longer)
        for narrower in filter(None, (f"{query.whole_words()} AND {_any_of(KEY_KINDS)}", query.adjacent_words())):
            found |= self._newest(narrower, CANDIDATES // 2)
        return found

    def _narrow_to_scopes(self) -> bool:
        """Limit the search to the sessions that pass the filters. False if no session does."""
        if self._request.project is None and self._request.agent is None:
            return True
        rows = self._database.execute(
            f"SELECT DISTINCT scope FROM sessions WHERE {IN_PROJECT} AND agent = coalesce(:agent, agent)", self._given
        )
        scopes = [scope for (scope,) in rows]
        if 0 < len(scopes) <= _MOST_SCOPES:
            self._filters.append(_any_of(scopes))
        return bool(scopes)

    def _newest(self, words: str, count: int = 0) -> set[int]:
        (ids,) = self._database.execute(
            f"""SELECT json_group_array(id) FROM (
            SELECT entries.id FROM words CROSS JOIN entries ON entries.id = words.rowid
            CROSS JOIN sessions ON sessions.id = entries.session
            WHERE words MATCH :match AND words.rowid BETWEEN :first AND :last AND {IN_PROJECT}
            AND agent = coalesce(:agent, agent) AND at >= coalesce(:since, at) AND (:until IS NULL OR at < :until)
            AND {"instr(fold(path), :file)" if self._given["file"] else "true"}
            ORDER BY words.rowid DESC LIMIT :count)""",
            self._given | {"match": " AND ".join([words, *self._filters]), "count": count or self._enough},
        ).fetchone()
        return set(orjson.loads(ids))


def _any_of(properties: Iterable[object]) -> str:
    return "({})".format(" OR ".join(f'"{tag(name)}"' for name in set(properties)))


def _hit(database: sqlite3.Connection, candidate: Candidate, query: Query) -> Hit:
    name, project, agent, cwd, title, path, ref, about = database.execute(
        """SELECT name, project, agent, cwd, title, path, ref, facts.session FROM entries
        JOIN sessions ON sessions.id = entries.session LEFT JOIN facts ON entry = entries.id WHERE entries.id = ?""",
        [candidate.id],
    ).fetchone()
    text, highlights = snippet(candidate.text, query, cwd)
    return Hit(
        entry=candidate.id,
        session=name if agent else about,
        project=project,
        agent=agent or None,
        at=candidate.at,
        kind=candidate.kind,
        title=title if agent else title_of(candidate.text.partition("\n")[0]),
        path="" if ref else path,
        ref=ref,
        snippet=text,
        highlights=highlights,
    )
