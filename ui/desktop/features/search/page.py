"""Search as you type. Before anything is typed, the page lists the latest sessions."""

import time
from typing import Any

from talkak.proto.errors import Invalid, TalkakError
from talkak.proto.message import Request
from talkak.proto.messages.record import Forgotten, RecordGrew, Session, SessionList, Sessions
from talkak.proto.messages.search import Hit, Hits, Search
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.reader.looks import ICONS, TONES
from talkak.ui.desktop.features.search.filters import Filters
from talkak.ui.desktop.kit.controls import LineEdit
from talkak.ui.desktop.kit.layout import Divider, column
from talkak.ui.desktop.kit.page import PAD, EmptyState, View
from talkak.ui.desktop.kit.rows import ListRow, RowList
from talkak.ui.text.moments import moment
from talkak.ui.text.values import counted

PAGE, MOST = 50, 1000


class SearchPage(View):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__("Search")
        self._api, self._limit, self._same_question = api, PAGE, False
        self.field = LineEdit("Prompts, replies, commands, output, paths, commits, nodes", icon="magnifying-glass")
        self.filters, self.results = Filters(api, self._ask_anew), RowList()
        self._nothing = EmptyState("magnifying-glass", "")
        self._nothing.hide()
        self.field.steers = self.filters.file.steers = self.results
        self.field.textChanged.connect(self._ask_anew)
        self.results.chosen.connect(self._open)
        self.results.near_end.connect(self._ask_for_more)
        self.set_content(
            column(self.field, self.filters, pad=(PAD, 12)), Divider(), (self.results, 1), (self._nothing, 1)
        )
        self.setFocusProxy(self.field)
        self._live = api.bus.live(self, self._question, self._show, self._fail, on=[RecordGrew, Forgotten], pace=0.25)

    def open(self, query: str | None = None, project: str | None = None, **_: Any) -> None:
        if project:
            self.filters.project.choose(project)
        self.field.selectAll() if query is None else self.field.setText(query)
        self.field.setFocus()

    def _ask_anew(self) -> None:
        self._limit, self._same_question = PAGE, False
        self._live.refresh()

    def _ask_for_more(self) -> None:
        if self._limit == len(self.results.rows) < MOST:
            self._limit = min(MOST, self._limit * 3)
            self._live.refresh()

    def _question(self) -> Request[Any] | None:
        try:
            bounds = self.filters.of_sessions()
        except Invalid as error:
            self._say("Not a date yet", str(error))
            return None
        if self.field.text().strip() or self.filters.of_entries():
            return Search(query=self.field.text(), limit=self._limit, **bounds, **self.filters.of_entries())
        return SessionList(limit=self._limit, **bounds)

    def _show(self, found: Hits | Sessions) -> None:
        if isinstance(found, Hits):
            rows, noun = [self._hit_row(hit) for hit in found.hits], "hit"
        else:
            rows, noun = [self._session_row(session) for session in found.sessions], "session"
        if rows != self.results.rows or not self._same_question:
            self.results.set_rows(rows, keep=self._same_question)
        self._same_question = True
        if not rows and isinstance(found, Hits):
            return self._say("Nothing matches", "Every word must start a word, or a part of an identifier.")
        if not rows:
            return self._say("No sessions here yet", "Past and future sessions of a project's folders are listed here.")
        which = "" if len(rows) < self._limit else "The best " if noun == "hit" else "The latest "
        self.subtitle.set(which + counted(len(rows), noun))
        self._nothing.hide()
        return self.results.show()

    def _fail(self, error: TalkakError) -> None:
        self._say("The record cannot be searched now", str(error))

    def _say(self, title: str, hint: str) -> None:
        self.subtitle.set("")
        self.results.set_rows([])
        self.results.hide()
        self._nothing.title.set(title)
        self._nothing.hint.set(hint)
        self._nothing.show()

    def _hit_row(self, hit: Hit) -> ListRow:
        where = [
            hit.kind.title(),
            self._api.model.project_name(hit.project),
            self._api.model.agent_name(hit.agent or ""),
        ]
        where.append("" if hit.snippet.startswith(hit.title) else hit.title)
        return ListRow(
            key=str(hit.entry),
            title=hit.snippet,
            detail=" · ".join(filter(None, where)),
            meta=moment(hit.at, time.time()),
            icon=ICONS[hit.kind],
            tone=TONES.get(hit.kind, "muted"),
            title_marks=hit.highlights,
            mono=hit.kind in ("command", "edit", "read", "tool"),
            value=hit,
        )

    def _session_row(self, session: Session) -> ListRow:
        about = [self._api.model.project_name(session.project), self._api.model.agent_name(session.agent)]
        return ListRow(
            key=session.session,
            title=session.title or session.session,
            detail=" · ".join([*about, counted(session.prompts, "prompt")]),
            meta=moment(session.ended_at, time.time()),
            icon="git-fork" if session.parent else "chats",
            value=session,
        )

    def _open(self, chosen: ListRow) -> None:
        found = chosen.value
        if isinstance(found, Session):
            self._api.run("reader.open", session=found.session)
        elif found.kind in ("commit", "node"):
            self._api.run("graph.open", project=found.project, node=found.ref)
        else:
            words = [found.snippet[start:end] for start, end in found.highlights]
            self._api.run("reader.open", session=found.session, entry=found.entry, words=words)
