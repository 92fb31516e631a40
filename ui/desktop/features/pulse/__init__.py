"""Charts of how the work in each project has been going."""

from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.page import View


def install(api: FeatureApi) -> None:
    def page() -> View:
        from talkak.ui.desktop.features.pulse.page import PulsePage

        return PulsePage(api)

    api.add_page("pulse", "Pulse", page, icon="activity", keys="Mod+Y", order=50)
