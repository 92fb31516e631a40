"""Six charts over a range of days. A click on a chart, or on one of its marks, lists the sessions behind it."""

import time
from collections.abc import Callable
from functools import partial
from itertools import cycle
from typing import Any

from PySide6.QtCore import QSize

from talkak.proto.messages.graph import GraphChanged
from talkak.proto.messages.pulse import Figure, Pulse, PulseDrill, PulseGet, PulseSessions
from talkak.proto.messages.record import Forgotten, RecordGrew
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.gauges.clock import InSightClock
from talkak.ui.desktop.features.pulse.chart import Chart, MarkTarget
from talkak.ui.desktop.features.pulse.plots import (
    Parts,
    Segment,
    Series,
    day_grid,
    height_for,
    project_bars,
    stacked_days,
)
from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.kit.controls import Segmented, Select
from talkak.ui.desktop.kit.dialogs import Sheet
from talkak.ui.desktop.kit.labels import Label, Text
from talkak.ui.desktop.kit.layout import STRETCH, BorderedBox, Divider, Scroll, Tiles, column, row
from talkak.ui.desktop.kit.page import PAD, View
from talkak.ui.desktop.kit.rows import ListRow, RowList
from talkak.ui.text.moments import moment, own_zone
from talkak.ui.text.pulse import MEASURES
from talkak.ui.text.values import counted

RANGES = {7: "7 days", 14: "14 days", 30: "30 days", 90: "90 days", 365: "Year"}


def _ratio_bars(figure: Figure) -> Callable[[Series, QSize], Parts]:
    return partial(project_bars, [Segment(lambda tally: MEASURES[figure].value(tally) or 0)])


_PLOTS: dict[Figure, Callable[[Series, QSize], Parts]] = {
    "effort": stacked_days,
    "momentum": day_grid,
    "fan_out": _ratio_bars("fan_out"),
    "exploring": partial(
        project_bars,
        [
            Segment(lambda tally: tally.reads / max(1, tally.reads + tally.edits), "faint", "Exploring"),
            Segment(lambda tally: tally.edits / max(1, tally.reads + tally.edits), "accent", "Producing"),
        ],
    ),
    "friction": partial(
        project_bars,
        [
            Segment(lambda tally: tally.waits, "warning", "Waits"),
            Segment(lambda tally: tally.tool_errors, "danger", "Tool errors"),
        ],
    ),
    "shipped": _ratio_bars("shipped"),
}


class FigureCard(BorderedBox):
    def __init__(self, figure: Figure, drill: Callable[[Figure, MarkTarget], object]) -> None:
        super().__init__(on_click=lambda: drill(figure, MarkTarget(None, None, "")), gap=2, pad=(16, 14))
        self.figure, self.value, self.chart = figure, Label(style="figure"), Chart(partial(drill, figure))
        measure = MEASURES[figure]
        self.unit = Label(style="small", tone="faint")
        unit = column(STRETCH, self.unit, 3, gap=0)
        self.add(Label(measure.title, "strong", "muted"), row(self.value, (unit, 1)), 12, (self.chart, 1))


class PulsePage(View):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__("Pulse")
        self._api = api
        self._range = Segmented(RANGES, lambda _: self._live.refresh(), 14)
        self._project: Select[str | None] = Select({None: "All projects"}, lambda _: self._live.refresh())
        self.tools.add(self._range, self._project)
        self.cards = [FigureCard(figure, self._drill) for figure in MEASURES]
        self._missing = Text(tone="warning")
        tiles = Tiles(theme.scaled(420))
        tiles.replace(*self.cards)
        self.set_content(Scroll(column(self._missing, tiles, STRETCH, pad=PAD)))
        changes = (RecordGrew, GraphChanged, Forgotten)
        self._live = api.bus.live(
            self, lambda: PulseGet(**self._scope()), self._show, self.show_error, on=changes, pace=3
        )
        InSightClock(self, 600, self._live.refresh)  # the charts move on by a day at midnight

    def open(self, **_: Any) -> None:
        self._project.set_options({None: "All projects", **{p.id: p.name for p in self._api.model.workspace.projects}})

    def _scope(self) -> dict[str, Any]:
        return {"days": self._range.value, "project": self._project.value, "zone": own_zone()}

    def _show(self, pulse: Pulse) -> None:
        self.subtitle.set(f"{pulse.days[0].day} {pulse.days[0]:%b} – {pulse.days[-1].day} {pulse.days[-1]:%b %Y}")
        self._missing.set(" ".join(pulse.missing))
        self._missing.setVisible(bool(pulse.missing))
        tones = dict(
            zip((project.id for project in self._api.model.workspace.projects), cycle(theme.SERIES), strict=False)
        )
        active = [
            (p, tones.get(p.project, "muted")) for p in pulse.projects if p.total.active_days or p.total.output_tokens
        ]
        if not active:
            hint = "Choose a longer range, or add a project that agents have worked in: their past sessions count too."
            self.show_empty("activity", "No work in these days", hint)
            return
        for card in self.cards:
            series = Series(pulse.days, active, MEASURES[card.figure])
            card.value.set(series.measure.text(pulse.total))
            one_day = card.figure == "momentum" and pulse.total.active_days == 1
            card.unit.set(series.measure.unit.removesuffix("s") if one_day else series.measure.unit)
            card.chart.set_plot(partial(_PLOTS[card.figure], series), height_for(card.figure, len(active)))
        self.show_content()

    def _drill(self, figure: Figure, target: MarkTarget) -> None:
        scope: dict[str, Any] = self._scope() | ({"project": target.project} if target.project else {})
        scope |= {"days": 1, "last_day": target.day} if target.day else {}
        when = f"{target.day:%a %d %b}" if target.day else self.subtitle.text()
        about = " · ".join(filter(None, (MEASURES[figure].title, self._api.model.project_name(scope["project"]), when)))
        request = PulseDrill(figure=figure, limit=300, **scope)
        self._api.bus.ask(request, lambda behind: self._list_sessions(about, figure, behind), owner=self)

    def _list_sessions(self, about: str, figure: Figure, behind: PulseSessions) -> None:
        if not behind.sessions:
            self._api.toast(f"No recorded session adds to {about}.")
            return
        rows = [
            ListRow(
                one.session,
                one.title or one.session,
                f"{self._api.model.project_name(one.project)} · {one.agent} · {MEASURES[figure].parts(one.tally)}",
                moment(one.at, time.time()),
                "chat-text",
            )
            for one in behind.sessions
        ]
        sessions = RowList()
        sessions.set_rows(rows)
        sessions.setFixedHeight(theme.scaled(50) * min(8, len(rows)) + 14)
        count = f"{f'the first {len(rows)} of ' if behind.count > len(rows) else ''}{counted(behind.count, 'session')}"
        head = row((Label(about, "heading"), 1), Label(count, "small", "faint"), pad=(16, 12))
        sheet = Sheet(self, column(head, Divider(), sessions, gap=0), 640)

        def open_session(chosen: ListRow) -> None:
            sheet.dismiss()
            self._api.run("reader.open", session=chosen.key)

        sessions.chosen.connect(open_session)
