"""Each pane's headline, its cards, and the directive that asks for them."""

from talkak.proto.messages.cards import CardAdded, CardLatest, Cards, CardsErased
from talkak.ui.desktop.desk import Desk
from talkak.ui.desktop.kit.page import View


def install(desk: Desk) -> None:
    def panel() -> View:
        from talkak.ui.desktop.features.cards.panel import CardsPanel

        return CardsPanel(desk)

    def directive() -> View:
        from talkak.ui.desktop.features.cards.directive import DirectivePage

        return DirectivePage(desk)

    desk.add_panel("cards", "Cards", panel, icon="cards", keys="Mod+Alt+C", toolbar=True)
    desk.add_page("directive", "Directive for agents", directive, icon="file-text")
    desk.add_command(
        "cards.summarize",
        "Summarise this session",
        lambda: desk.run("cards.open", summarize=True),
        menu="Pane",
        icon="sparkle",
    )
    _show_headlines(desk)


def _show_headlines(desk: Desk) -> None:
    latest: dict[str | None, tuple[str, str]] = {}

    def show(pane: str) -> None:
        session, headline = latest.get(pane, ("", ""))
        status = desk.statuses.get(pane)
        desk.set_headline(pane, headline if status and status.session == session else "")

    def take(reply: Cards) -> None:
        latest.clear()
        latest.update({card.pane: (card.session, card.headline) for card in reply.cards})
        for pane in desk.statuses:
            show(pane)

    desk.live(desk, CardLatest, take, on=[CardAdded, CardsErased], pace=0.05)
    desk.status_changed.connect(show)
