"""Corrections and terms, searched as the user types."""

import time
from typing import Any

from talkak.proto.messages.cards import CardAdded, CardsErased, Term, TermList, TermRemove, Terms
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.controls import Button, CopyButton, LineEdit
from talkak.ui.desktop.kit.labels import Label, Text
from talkak.ui.desktop.kit.layout import STRETCH, Columns, Item, Scroll, column, row
from talkak.ui.desktop.kit.page import View, section
from talkak.ui.desktop.kit.rows import ListRow, RowList
from talkak.ui.text.moments import ago


class NotebookPage(View):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__("Notebook")
        self._api = api
        self._query, self._list, self._detail = LineEdit("Search", icon="magnifying-glass"), RowList(), column(pad=24)
        self._query.setMaxLength(200)
        self._query.setFixedWidth(260)
        self._query.steers = self._list
        self.tools.add(self._query)
        self.set_content(Columns(self._list, Scroll(self._detail), widths=(360,)))
        self._live = api.bus.live(
            self, self._request, self._show, self.show_error, on=[CardAdded, CardsErased], pace=0.3
        )
        self._query.textChanged.connect(self._live.refresh)
        self._list.selected.connect(lambda chosen: self._detail.replace(*self._details(chosen.value), STRETCH))

    def open(self, **_: Any) -> None:
        self._query.setFocus()
        self._live.refresh()

    def _request(self) -> TermList:
        return TermList(query=self._query.text(), limit=2000)

    def _show(self, reply: Terms) -> None:
        self._list.set_rows([_row(term) for term in reply.terms])
        if reply.terms:
            self.show_content()
        elif self._query.text():
            self.show_empty("magnifying-glass", "Nothing matches", "Try fewer words.")
        else:
            hint = "Corrections of your English, and the terms that agents explain in concept cards, collect here."
            start = Button("Phrase something", lambda: self._api.run("phrase.open"), icon="translate")
            self.show_empty("notebook", "The notebook is empty", hint, start)

    def _details(self, term: Term) -> list[Item]:
        session = term.session
        source = Button("Conversation", lambda: self._api.run("reader.open", session=session), small=True)
        remove = Button("Remove", lambda: self._api.bus.ask(TermRemove(id=term.id)), "ghost", icon="trash", small=True)
        origin = Label(self._api.model.project_name(term.project) or term.kind.title(), "caption", "faint")
        return [
            row((origin, 1), CopyButton(lambda: term.text), source if session else None, remove),
            Text(term.text, "title"),
            _part("You wrote", term.original),
            _part("Why" if term.original else "In plain words", term.note),
        ]


def _part(title: str, text: str) -> Item:
    return column(section(title), Text(text), gap=4, pad=(0, 10, 0, 0)) if text else None


def _row(term: Term) -> ListRow:
    when = ago(term.at, time.time())
    if term.kind == "term":
        return ListRow(term.id, term.text, term.note, when, "lightbulb", "special", value=term)
    return ListRow(term.id, term.text, term.original, when, "translate", "accent", value=term)
