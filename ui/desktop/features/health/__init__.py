"""The actors: state, restart and logs."""

from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.page import View


def install(api: FeatureApi) -> None:
    def build() -> View:
        from talkak.ui.desktop.features.health.page import HealthPage

        return HealthPage(api)

    api.add_page("health", "Health", build, "heartbeat", order=90)
