"""The home screen: what happened, who needs the user, and how much allowance is left."""

from talkak.ui.desktop.desk import Desk
from talkak.ui.desktop.features.overview.presence import Presence
from talkak.ui.desktop.kit.page import View


def install(desk: Desk) -> None:
    def page() -> View:
        from talkak.ui.desktop.features.overview.page import OverviewPage

        return OverviewPage(desk)

    desk.add_page("overview", "Overview", page, icon="squares-four", keys="Mod+O", order=10)
    Presence(desk)
