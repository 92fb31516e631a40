"""The project's check. `check.run` takes `pane`, by default the current one, and shows the run in a panel."""

from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.page import View


def install(api: FeatureApi) -> None:
    def build() -> View:
        from talkak.ui.desktop.features.check.panel import CheckPanel

        return CheckPanel(api)

    def run(pane: str | None = None) -> None:
        api.run("check.open", pane=pane, start=True)

    api.add_panel("check", "Check", build, icon="list-bullets")
    api.add_command("check.run", "Run the project's check", run, (), "Pane", "play")
