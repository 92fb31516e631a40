"""Where a line came from, opened from a review or from a `file:line` in a pane."""

from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.page import View


def install(api: FeatureApi) -> None:
    def panel() -> View:
        from talkak.ui.desktop.features.why.panel import WhyPanel

        return WhyPanel(api)

    api.add_panel("why", "Why", panel, "question", listed=False)
