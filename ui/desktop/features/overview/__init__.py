"""The home screen: what happened, who needs the user, and how much allowance is left."""

from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.overview.presence import Presence
from talkak.ui.desktop.kit.page import View


def install(api: FeatureApi) -> None:
    def page() -> View:
        from talkak.ui.desktop.features.overview.page import OverviewPage

        return OverviewPage(api)

    api.add_page("overview", "Overview", page, icon="squares-four", keys="Mod+O", order=10)
    Presence(api)
