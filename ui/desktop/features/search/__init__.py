"""The search page, and the import's progress in the status bar."""

from talkak.proto.messages.record import Import, ImportGet, ImportProgress
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.labels import Label, Meter
from talkak.ui.desktop.kit.layout import row
from talkak.ui.desktop.kit.page import View
from talkak.ui.text.values import byte_size

SMALLEST_SHOWN_IMPORT = 1_000_000  # bytes; less is a live session's latest lines


def install(api: FeatureApi) -> None:
    def page() -> View:
        from talkak.ui.desktop.features.search.page import SearchPage

        return SearchPage(api)

    label, meter = Label(style="small", tone="muted"), Meter(width=72)
    strip = row(label, meter)

    def show(progress: Import) -> None:
        importing = progress.done < progress.total > SMALLEST_SHOWN_IMPORT
        strip.setVisible(importing)
        if importing:
            label.set(f"Importing past sessions: {byte_size(progress.done)} of {byte_size(progress.total)}")
            meter.set(progress.done / progress.total)

    strip.hide()
    api.add_page("search", "Search", page, icon="magnifying-glass", keys="Mod+S", order=30)
    api.indicators.add_status_item(strip, 30)
    api.bus.live(api, ImportGet, show, on=[ImportProgress], pace=0.3)
