"""Limits in the status bar, context use on each pane, and a panel with both limits and machine load."""

from talkak.proto.messages.gauges import Context, Gauges, GaugesChanged, LimitList
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.gauges.limits import LimitStrip, tone_of
from talkak.ui.desktop.indicators import Badge
from talkak.ui.desktop.kit.page import View
from talkak.ui.text.gauges import percent


def install(api: FeatureApi) -> None:
    def panel() -> View:
        from talkak.ui.desktop.features.gauges.panel import GaugesPanel

        return GaugesPanel(api)

    contexts: dict[str, Context] = {}

    def mark(pane: str) -> None:
        context, status = contexts.get(pane), api.model.statuses.get(pane)
        if not context or not status or status.session != context.session or status.state in ("shell", "exited"):
            return api.indicators.set_badge(pane, "context", None)
        share = percent(context.used_percent)
        tip = f"{share} of the agent's context is in use"
        badge = Badge(share, tone_of(context.used_percent, "faint"), "chart-pie-slice", tip, order=80)
        return api.indicators.set_badge(pane, "context", badge)

    def take(gauges: Gauges) -> None:
        contexts.clear()
        contexts.update({context.pane: context for context in gauges.contexts})
        for pane in api.model.statuses:
            mark(pane)

    api.add_panel("gauges", "Limits and machine load", panel, icon="gauge", keys="Mod+Alt+G")
    api.indicators.add_status_item(LimitStrip(api), 60)
    api.bus.live(api, lambda: LimitList(local_tokens=False), take, on=[GaugesChanged], pace=0.5)
    api.model.status_changed.connect(mark)
