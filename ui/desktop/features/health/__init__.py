"""The actors: state, restart and logs."""

from talkak.ui.desktop.desk import Desk
from talkak.ui.desktop.kit.page import View


def install(desk: Desk) -> None:
    def build() -> View:
        from talkak.ui.desktop.features.health.page import HealthPage

        return HealthPage(desk)

    desk.add_page("health", "Health", build, "heartbeat", order=90)
