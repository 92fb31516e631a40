"""The inbox page, its count in the sidebar, and a mark on each pane whose request shows no dialog."""

from talkak.proto.messages.inbox import Inbox, InboxChanged, InboxList, Item
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.indicators import Badge
from talkak.ui.desktop.kit.page import View
from talkak.ui.text.waits import without_item


def install(api: FeatureApi) -> None:
    def build() -> View:
        from talkak.ui.desktop.features.inbox.page import InboxPage

        return InboxPage(api)

    marked: set[str] = set()
    items: list[Item] = []

    def count() -> None:
        open_panes = (status for status in api.model.statuses.values() if status.pane in api.model.panes)
        api.indicators.set_count("inbox", len(items) + len(without_item(open_panes, items)))

    def changed(inbox: Inbox) -> None:
        items[:] = inbox.items
        count()
        # The pane itself offers nowhere to answer these.
        held = {item.pane: item for item in reversed(inbox.items) if item.held}
        for pane in marked - held.keys():
            api.indicators.set_badge(pane, "inbox", None)
        for pane, item in held.items():
            api.indicators.set_badge(
                pane, "inbox", Badge("Allow or deny…", "warning", "hand", item.summary, "inbox.open", 0)
            )
        marked.clear()
        marked.update(held)

    api.add_page("inbox", "Inbox", build, icon="tray", keys="Mod+I", order=20)
    api.bus.live(api, InboxList, changed, on=[InboxChanged])
    for signal in (api.model.status_changed, api.model.workspace_changed):
        signal.connect(lambda *_: count())
