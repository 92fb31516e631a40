"""Each pane's latest claims as a badge, which opens their evidence."""

from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.receipts.badges import Badges
from talkak.ui.desktop.kit.page import View


def install(api: FeatureApi) -> None:
    def build() -> View:
        from talkak.ui.desktop.features.receipts.panel import ReceiptsPanel

        return ReceiptsPanel(api)

    api.add_panel("receipts", "Receipts", build, icon="receipt", keys="Mod+Alt+E")
    Badges(api)
