"""Charts of how the work in each project has been going."""

from talkak.ui.desktop.desk import Desk
from talkak.ui.desktop.kit.page import View


def install(desk: Desk) -> None:
    def page() -> View:
        from talkak.ui.desktop.features.pulse.page import PulsePage

        return PulsePage(desk)

    desk.add_page("pulse", "Pulse", page, icon="activity", keys="Mod+Y", order=50)
