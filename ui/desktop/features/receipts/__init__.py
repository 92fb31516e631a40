"""Each pane's latest claims as a badge, which opens their evidence."""

from talkak.ui.desktop.desk import Desk
from talkak.ui.desktop.features.receipts.badges import Badges
from talkak.ui.desktop.kit.page import View


def install(desk: Desk) -> None:
    def build() -> View:
        from talkak.ui.desktop.features.receipts.panel import ReceiptsPanel

        return ReceiptsPanel(desk)

    desk.add_panel("receipts", "Receipts", build, icon="receipt", keys="Mod+Alt+E")
    Badges(desk)
