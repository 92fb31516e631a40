"""Erases sessions and projects for good. The list of erasures is saved first, so one that is interrupted is resumed."""

import time

from talkak.actors.agents.transcript import Header
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.database import transaction
from talkak.actors.runtime.document import Document
from talkak.actors.transcript_scanner.entries import key_of, title_of
from talkak.actors.transcript_scanner.store import IN, Store, array
from talkak.actors.transcript_scanner.sums import Touched
from talkak.proto.errors import Unavailable
from talkak.proto.messages.record import Erasure, Erasures, Forgotten, ForgottenList
from talkak.proto.stores import remove_kept_copies

_AT_ONCE = 2000
_BY_SESSION = ("inherited", "responses", "token_sums", "entry_sums", "skipped")


class Eraser:
    def __init__(self, actor: Actor, store: Store) -> None:
        self._actor, self._store = actor, store
        self._document = Document(actor.store / "forgotten.json", Erasures, 1)
        self._erasures: list[Erasure] = []
        self._sessions: set[str] = set()
        self._projects: dict[str, float] = {}
        for erasure in (self._document.load() or Erasures(erasures=[])).erasures:
            self._remember(erasure)
        self._finished = int(store.setting("erased") or 0)

    def listed(self, request: ForgottenList) -> Erasures:
        return Erasures(erasures=self._erasures[request.after :])

    def bars(self, header: Header, project: str) -> bool:
        return header.session in self._sessions or header.opened_at <= self._projects.get(project, -1)

    def forgot(self, session: str | None) -> bool:
        return session in self._sessions

    def erased_at(self, project: str) -> float:
        return self._projects.get(project, -1)

    async def forget(self, session: str | None, project: str | None) -> Erasure:
        erasure = await self._store.run(lambda: self._declare(session, project))
        self._actor.publish(Forgotten(**dict(erasure)))
        await self.finish()
        return erasure

    async def finish(self) -> None:
        if self._finished < len(self._erasures):
            await self._store.run(self._erase_outstanding)

    def _declare(self, session: str | None, project: str | None) -> Erasure:
        rows = self._store.database.execute("SELECT name FROM sessions WHERE project = ? AND agent != ''", [project])
        sessions = [session] if session else [name for (name,) in rows]
        erasure = Erasure(number=len(self._erasures) + 1, at=time.time(), project=project, sessions=sessions)
        self._document.save(Erasures(erasures=[*self._erasures, erasure]))
        self._remember(erasure)
        return erasure

    def _remember(self, erasure: Erasure) -> None:
        self._erasures.append(erasure)
        self._sessions.update(erasure.sessions)
        if erasure.project:
            self._projects[erasure.project] = erasure.at

    def _erase_outstanding(self) -> None:
        store, outstanding = self._store, self._erasures[self._finished :]
        if not outstanding:
            return
        with store.writing() as database:
            for erasure in outstanding:
                self._erase(erasure)
            # Until its segments are merged, the index still holds the deleted words.
            database.execute("INSERT INTO words (words) VALUES ('optimize')")
        if store.database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise Unavailable("Another program is reading the record, which delays the erasure. Close it.")
        names = [name for e in outstanding for name in ([e.project] if e.project else e.sessions)]
        remove_kept_copies(store.path.parent, store.path.name, names)
        with store.writing():
            store.set("erased", outstanding[-1].number)
        store.rest()
        self._finished = outstanding[-1].number

    def _erase(self, erasure: Erasure) -> None:
        database, names = self._store.database, array(erasure.sessions)
        found = database.execute(
            f"SELECT id FROM sessions WHERE name {IN} OR agent = '' AND project = ?", [names, erasure.project]
        )
        sessions = array(id for (id,) in found)
        owned = [key for (key,) in database.execute(f"SELECT key FROM entries WHERE session {IN}", [sessions])]
        about = f"SELECT key FROM facts JOIN entries ON id = entry WHERE kind != 'commit' AND facts.session {IN}"
        keys = [*owned, *(key for (key,) in database.execute(about, [names]))]
        with transaction(self._store.erased):
            self._store.erased.executemany(
                "INSERT OR IGNORE INTO erased VALUES (?)",
                database.execute(
                    f"SELECT key FROM entries WHERE session {IN}"
                    f" UNION ALL SELECT key FROM responses WHERE session {IN}",
                    [sessions, sessions],
                ),
            )
        for start in range(0, len(keys), _AT_ONCE):
            self._store.delete(self._store.load(keys[start : start + _AT_ONCE]))
        for table in _BY_SESSION:
            database.execute(f"DELETE FROM {table} WHERE session {IN}", [sessions])
        database.execute(f"DELETE FROM sessions WHERE id {IN}", [sessions])
        database.execute("DELETE FROM facts WHERE entry NOT IN (SELECT id FROM entries)")
        database.execute(f"UPDATE facts SET session = NULL WHERE session {IN}", [names])
        database.execute(f"DELETE FROM files WHERE session {IN}", [array(map(key_of, erasure.sessions))])
        database.execute("DELETE FROM projects WHERE id = ? AND removed", [erasure.project])
        self._repair_forks()

    def _repair_forks(self) -> None:
        """A fork loses what it repeated from an erased session, and the title that came from there."""
        database, touched = self._store.database, Touched()
        lost = "DELETE FROM inherited WHERE entry NOT IN (SELECT id FROM entries) RETURNING session"
        for (fork,) in set(database.execute(lost)):
            first = "SELECT text FROM entries WHERE session = ? AND kind = 'prompt' ORDER BY id LIMIT 1"
            (prompt,) = database.execute(first, [fork]).fetchone() or [""]
            database.execute("UPDATE sessions SET title = ?, parent = NULL WHERE id = ?", [title_of(prompt), fork])
            touched.add(fork, 0)
        touched.sum_up(database)
