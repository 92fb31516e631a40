"""Each agent's limits: as a strip for the status bar, and in full."""

import time
from collections.abc import Callable
from itertools import groupby

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from talkak.proto.messages.gauges import Gauges, GaugesChanged, Limit, LimitList
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.gauges.clock import InSightClock
from talkak.ui.desktop.kit.labels import Label, Meter, tooltip
from talkak.ui.desktop.kit.layout import STRETCH, Box, Item, column, row
from talkak.ui.desktop.kit.theme import Tone
from talkak.ui.text import gauges as words
from talkak.ui.text.values import compact


def tone_of(percent: float | None, calm: Tone = "accent") -> Tone:
    return calm if not percent or percent < 75 else "warning" if percent < 90 else "danger"


def _tone(limit: Limit) -> Tone:
    return tone_of(limit.used_percent, "warning" if limit.runs_out_at else "accent")


def _meter(limit: Limit, width: int = 0) -> Meter:
    return Meter(None if limit.used_percent is None else limit.used_percent / 100, _tone(limit), width)


def _follow(api: FeatureApi, owner: QWidget, show: Callable[[list[Limit]], object]) -> None:
    def take(gauges: Gauges) -> None:
        show(gauges.limits)

    # Ages and forecasts move with the clock, and a window may reset with no agent at work.
    InSightClock(owner, 60, api.bus.live(owner, LimitList, take, on=[GaugesChanged], pace=2).refresh)


class LimitStrip(Box):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__(across=True, gap=6)
        self._api = api
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        _follow(api, self, self._show)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._api.run("gauges.open")

    def _show(self, limits: list[Limit]) -> None:
        items: list[Item] = []
        for agent, group in groupby(limits, lambda limit: limit.agent):
            if known := [limit for limit in group if limit.used_percent is not None]:
                items += [8, Label(agent.title(), "caption", "muted"), *map(_small_gauge, known)]
        self.replace(*items)
        lines = [f"{limit.agent.title()} {limit.window}: {words.describe(limit, time.time())}" for limit in limits]
        self.setToolTip(tooltip("\n".join(lines)))


class LimitTable(Box):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__(gap=7)
        self._api = api
        _follow(api, self, self._show)

    def _show(self, limits: list[Limit]) -> None:
        now = time.time()
        items: list[Item] = []
        for agent, group in groupby(limits, lambda limit: limit.agent):
            own = list(group)
            oldest = min(own, key=lambda limit: limit.seen_at or now)
            name, age = (
                Label(self._api.model.agent_name(agent), "strong"),
                Label(words.age(oldest, now), "small", "faint"),
            )
            items += [6 if items else None, row(name, STRETCH, age), *(_gauge(limit, now) for limit in own)]
        self.replace(*items)


def _small_gauge(limit: Limit) -> Box:
    tokens = f" ({compact(limit.local_tokens)} tokens)" if limit.local_tokens else ""
    label = Label(f"{limit.window} {words.used(limit)}{tokens}", "caption", "faint")
    return row(label, _meter(limit, 28), gap=5, pad=(0, 0, 4, 0))


def _gauge(limit: Limit, now: float) -> Box:
    known = limit.used_percent is not None
    used = Label(f"{limit.window} {words.used(limit)}", "small", "text" if known else "muted")
    pace = Label(
        words.outlook(limit, now).removesuffix(" at this rate"), "small", _tone(limit) if limit.runs_out_at else "faint"
    )
    gauge = column(row(used, (pace, 1), Label(words.reset(limit, now), "small", "faint")), _meter(limit), gap=3)
    gauge.setToolTip(tooltip(words.describe(limit, now)))
    return gauge
