"""Each pane's headline, its cards, and the directive that asks for them."""

from talkak.proto.messages.cards import CardAdded, CardLatest, Cards, CardsErased
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.page import View


def install(api: FeatureApi) -> None:
    def panel() -> View:
        from talkak.ui.desktop.features.cards.panel import CardsPanel

        return CardsPanel(api)

    def directive() -> View:
        from talkak.ui.desktop.features.cards.directive import DirectivePage

        return DirectivePage(api)

    api.add_panel("cards", "Cards", panel, icon="cards", keys="Mod+Alt+C", toolbar=True)
    api.add_page("directive", "Directive for agents", directive, icon="file-text")
    api.add_command(
        "cards.summarize",
        "Summarise this session",
        lambda: api.run("cards.open", summarize=True),
        menu="Pane",
        icon="sparkle",
    )
    _show_headlines(api)


def _show_headlines(api: FeatureApi) -> None:
    latest: dict[str | None, tuple[str, str]] = {}

    def show(pane: str) -> None:
        session, headline = latest.get(pane, ("", ""))
        status = api.model.statuses.get(pane)
        api.indicators.set_headline(pane, headline if status and status.session == session else "")

    def take(reply: Cards) -> None:
        latest.clear()
        latest.update({card.pane: (card.session, card.headline) for card in reply.cards})
        for pane in api.model.statuses:
            show(pane)

    api.bus.live(api, CardLatest, take, on=[CardAdded, CardsErased], pace=0.05)
    api.model.status_changed.connect(show)
