"""The conversation reader. `reader.open` takes `session` and `entry`, or `pane`; by default the current pane."""

from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.page import View


def install(api: FeatureApi) -> None:
    def page() -> View:
        from talkak.ui.desktop.features.reader.page import ReaderPage

        return ReaderPage(api)

    api.add_page("reader", "Conversation", page, icon="chats", keys="Mod+R", toolbar=True)
