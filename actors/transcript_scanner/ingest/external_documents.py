"""Commits, nodes and decisions, which their owners hand over so that one search finds everything."""

from talkak.actors.transcript_scanner.maintenance.erasing import Eraser
from talkak.actors.transcript_scanner.store.database import IN, RecordStore, array
from talkak.actors.transcript_scanner.store.entries import Stored, clean, key_of, scope_of
from talkak.actors.transcript_scanner.store.sums import Touched
from talkak.proto.messages.record import RecordGrew
from talkak.proto.messages.search import Fact, FactIndex, Indexed

_LAST_TIME = 2**33


def index(store: RecordStore, eraser: Eraser, request: FactIndex) -> tuple[Indexed, RecordGrew]:
    facts = {key_of(f"fact {fact.project} {fact.ref}"): fact for fact in request.facts}
    touched = Touched()
    with store.writing() as database:
        stale = store.load(facts)
        store.delete(stale)
        database.execute(f"DELETE FROM facts WHERE entry {IN}", [array(entry.id for entry in stale)])
        fresh = [_entry(store, key, fact) for key, fact in facts.items() if _is_kept(fact, eraser)]
        store.insert(fresh)
        database.executemany(
            "INSERT INTO facts VALUES (?, ?, ?)",
            [(e.id, facts[e.key].ref, None if eraser.forgot(name := facts[e.key].session) else name) for e in fresh],
        )
        for entry in (*stale, *fresh):
            if entry.kind == "decision":
                touched.add(entry.session, entry.at)
        if request.cursor is not None:
            store.set(f"cursor of {request.source}", request.cursor)
        return Indexed(cursor=store.setting(f"cursor of {request.source}")), touched.sum_up(database)


def _is_kept(fact: Fact, eraser: Eraser) -> bool:
    # A commit is git's, and comes back if its repo is still granted.
    return bool(fact.text) and (fact.kind == "commit" or not eraser.covers(fact.session, fact.project, fact.at))


def _entry(store: RecordStore, key: int, fact: Fact) -> Stored:
    """A decision is a step of its session. Other facts, and a decision that comes early, are the project's."""
    database, holder = store.database, f"facts of {fact.project}"
    find = "SELECT id FROM sessions WHERE name = ?"
    found = database.execute(find, [fact.session]).fetchone() if fact.kind == "decision" else None
    if not found:
        database.execute(
            "INSERT OR IGNORE INTO sessions (name, project, agent, cwd, scope, opened_at, written_at)"
            " VALUES (?, ?, '', '', ?, 0, 0)",
            [holder, fact.project, scope_of(holder)],
        )
        found = database.execute(find, [holder]).fetchone()
    at, texts = min(max(fact.at, 0), _LAST_TIME), (clean(fact.text), clean("\n".join(fact.paths)))
    return Stored(key, at, fact.kind, *texts, waits=fact.kind == "decision", session=found[0])
