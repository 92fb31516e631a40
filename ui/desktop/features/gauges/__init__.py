"""Limits in the status bar, context use on each pane, and a panel with both limits and system pulse."""

from talkak.proto.messages.gauges import Context, Gauges, GaugesChanged, LimitList
from talkak.ui.desktop.desk import Badge, Desk
from talkak.ui.desktop.features.gauges.limits import LimitStrip, tone_of
from talkak.ui.desktop.kit.page import View
from talkak.ui.text.gauges import percent


def install(desk: Desk) -> None:
    def panel() -> View:
        from talkak.ui.desktop.features.gauges.panel import GaugesPanel

        return GaugesPanel(desk)

    contexts: dict[str, Context] = {}

    def mark(pane: str) -> None:
        context, status = contexts.get(pane), desk.statuses.get(pane)
        if not context or not status or status.session != context.session or status.state in ("shell", "exited"):
            return desk.set_badge(pane, "context", None)
        share = percent(context.used_percent)
        tip = f"{share} of the agent's context is in use"
        badge = Badge(share, tone_of(context.used_percent, "faint"), "chart-pie-slice", tip, order=80)
        return desk.set_badge(pane, "context", badge)

    def take(gauges: Gauges) -> None:
        contexts.clear()
        contexts.update({context.pane: context for context in gauges.contexts})
        for pane in desk.statuses:
            mark(pane)

    desk.add_panel("gauges", "Limits and system pulse", panel, icon="gauge", keys="Mod+Alt+G")
    desk.add_status_item(LimitStrip(desk), 60)
    desk.live(desk, lambda: LimitList(local_tokens=False), take, on=[GaugesChanged], pace=0.5)
    desk.status_changed.connect(mark)
