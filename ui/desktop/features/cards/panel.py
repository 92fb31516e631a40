"""The cards of the current pane, newest first."""

from typing import Any

from talkak.proto.errors import TalkakError
from talkak.proto.messages.cards import Card, CardAdded, CardList, Cards, CardsErased, JobCancel, Summarize
from talkak.proto.messages.status import PaneSend
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.cards.card import CardView
from talkak.ui.desktop.host.connection import ignore
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.layout import STRETCH, Scroll, column, row
from talkak.ui.desktop.kit.page import View

PAGE, MOST = 15, 500


class CardsPanel(View):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__("Cards")
        self._api, self._limit = api, PAGE
        self._jobs: dict[str, str] = {}  # by pane
        self._cards: list[Card] = []
        self._views: dict[tuple[str, float, bool], CardView] = {}
        self._list = column(gap=10, pad=12)
        tip = "A card for the whole session, made by your own agent CLI. It spends a few of your tokens."
        self._summarize = Button("Summarise", self._toggle_job, icon="sparkle", tip=tip, small=True)
        self.tools.add(self._summarize)
        self.set_content(Scroll(self._list))
        self._live = api.bus.live(
            self, self._request, self._take, self.show_error, on=[CardAdded, CardsErased], pace=0.05
        )
        api.place.changed.connect(self._follow_pane)
        api.model.status_changed.connect(self._status_changed)

    def open(self, pane: str | None = None, summarize: bool = False, **_: Any) -> None:
        if pane:
            self._api.place.select(pane)
        self._follow_pane()
        if summarize and self._pane not in self._jobs:
            self._toggle_job()

    @property
    def _pane(self) -> str:
        return self._api.place.pane.id if self._api.place.pane else ""

    def _request(self) -> CardList | None:
        return CardList(pane=self._pane, limit=self._limit) if self._pane else None

    def _follow_pane(self) -> None:
        self._limit = PAGE
        self._show_job()
        self._live.refresh()
        if not self._pane:
            self.show_empty("cards", "No pane is open", "Open one, and start an agent in it.")

    def _status_changed(self, pane: str) -> None:
        if pane == self._pane and self.isVisible() and self._cards and self._cards[0].kind == "question":
            self._draw()

    def _take(self, reply: Cards) -> None:
        self._cards = reply.cards
        self._draw()

    def _draw(self) -> None:
        status, before, self._views = self._api.model.statuses.get(self._pane), self._views, {}
        for card in self._cards:
            asked = card is self._cards[0] and card.kind == "question"
            is_open = bool(asked and status and (status.state, status.session) == ("done", card.session))
            key = (card.id, card.at, is_open)
            self._views[key] = before.get(key) or CardView(card, self._answer if is_open else None)
        more = MOST > len(self._cards) >= self._limit
        older = row(STRETCH, Button("Show older", self._show_older, "ghost", small=True), STRETCH) if more else None
        self._list.replace(*self._views.values(), older, STRETCH)
        if self._cards:
            self.show_content()
        else:
            self.show_empty("cards", "No cards yet", "One appears each time the agent in this pane finishes a turn.")

    def _show_older(self) -> None:
        self._limit = min(MOST, 2 * self._limit)
        self._live.refresh()

    def _answer(self, option: str) -> None:
        self._api.bus.ask(PaneSend(pane=self._cards[0].pane or "", text=option))

    def _toggle_job(self) -> None:
        if not (pane := self._pane):
            return
        if job := self._jobs.pop(pane, None):
            self._api.bus.ask(JobCancel(job=job), on_error=ignore)
        else:
            request = Summarize(target=pane)
            self._jobs[pane] = request.job

            def ended(outcome: Card | TalkakError) -> None:
                if self._jobs.get(pane) == request.job:
                    del self._jobs[pane]
                    self._show_job()
                    if isinstance(outcome, TalkakError):
                        self._api.complain(outcome)

            self._api.bus.ask(request, ended, ended, owner=self)
        self._show_job()

    def _show_job(self) -> None:
        busy = self._pane in self._jobs
        self._summarize.set(*(("Cancel", "x") if busy else ("Summarise", "sparkle")))
        self._summarize.setEnabled(bool(self._pane))
        self.subtitle.set("Summarising…" if busy else self._api.model.pane_title(self._pane))
