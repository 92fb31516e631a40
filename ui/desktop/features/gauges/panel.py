"""Limits in full, and the machine load, which is sampled only while this panel is in sight."""

from talkak.proto.errors import TalkakError
from talkak.proto.messages.gauges import Load, LoadSample
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.gauges.clock import InSightClock
from talkak.ui.desktop.features.gauges.limits import LimitTable, tone_of
from talkak.ui.desktop.kit.labels import Label, Meter
from talkak.ui.desktop.kit.layout import STRETCH, BorderedBox, column, row
from talkak.ui.desktop.kit.page import View, section
from talkak.ui.desktop.kit.rows import ListRow, RowList
from talkak.ui.text.values import byte_size

SAMPLE_SECONDS = 2


class GaugesPanel(View):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__("Limits and machine load")
        self._api = api
        self._cpu, self._memory = Label(style="small", tone="muted"), Label(style="small", tone="muted")
        self._cpu_meter, self._memory_meter = Meter(), Meter()
        self._panes = RowList()
        self._panes.chosen.connect(lambda chosen: api.navigator.show_pane(chosen.key))
        machine = BorderedBox(
            column(row(Label("CPU", "small"), STRETCH, self._cpu), self._cpu_meter, gap=3),
            column(row(Label("Memory", "small"), STRETCH, self._memory), self._memory_meter, gap=3),
        )
        top = column(
            section("Allowance used"),
            BorderedBox(LimitTable(api)),
            6,
            section("Machine load"),
            machine,
            pad=(12, 12, 12, 0),
        )
        self.set_content(top, (self._panes, 1))
        self._live = api.bus.live(self, lambda: LoadSample(wait=False), self._show, self._failed)
        self.clock = InSightClock(self, SAMPLE_SECONDS, self._live.refresh)

    def _failed(self, error: TalkakError) -> None:
        self._panes.set_rows([ListRow("error", str(error), heading=True)])

    def _show(self, load: Load) -> None:
        memory = 100 * load.memory_used / load.memory_total
        self._cpu.set(f"{load.cpu_percent:.0f}% of {load.cores} cores" if load.cpu_known else "measuring…")
        if not load.cpu_known:
            self._live.changed()
        self._memory.set(f"{load.memory_used / 1e9:.1f} of {load.memory_total / 1e9:.1f} GB")
        self._cpu_meter.set(load.cpu_percent / 100, tone_of(load.cpu_percent))
        self._memory_meter.set(memory / 100, tone_of(memory))
        rows = [
            ListRow(
                tree.pane,
                f"{self._api.model.project_name(pane.project)} · {self._api.model.pane_title(pane.id)}",
                meta=f"{tree.cpu_percent:.0f}% CPU · " * load.cpu_known + byte_size(tree.memory),
            )
            for tree in sorted(load.panes, key=lambda tree: -tree.memory)
            if (pane := self._api.model.panes.get(tree.pane))
        ]
        self._panes.set_rows(rows)
