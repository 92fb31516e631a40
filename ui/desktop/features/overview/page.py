"""The brief and the allowance, over a tile for every agent."""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from talkak.proto.message import Event, Model, Request
from talkak.proto.messages.cards import CardAdded, CardLatest, Cards, CardsErased
from talkak.proto.messages.gauges import Gauges, GaugesChanged, LimitList
from talkak.proto.messages.receipts import ReceiptList, Receipts, ReceiptsChanged
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.gauges.clock import InSightClock
from talkak.ui.desktop.features.gauges.limits import LimitTable
from talkak.ui.desktop.features.overview.brief import BriefCard
from talkak.ui.desktop.features.overview.tile import TileView
from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.labels import Label
from talkak.ui.desktop.kit.layout import STRETCH, BorderedBox, Scroll, Tiles, column, row
from talkak.ui.desktop.kit.page import PAD, EmptyState, View, section
from talkak.ui.text.agents import agent_commands
from talkak.ui.text.overview import Tile, tiles

SIDE_BY_SIDE_WIDTH = 860


class _PageScroll(Scroll):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows are left to the page."""
        paging = event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
        super().keyPressEvent(event) if paging else event.ignore()


class OverviewPage(View):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__("Overview")
        self._api = api
        self._replies: dict[type[Model], Any] = {
            Cards: Cards(cards=[]),
            Receipts: Receipts(receipts=[]),
            Gauges: Gauges(limits=[], contexts=[]),
        }
        self.views: dict[str, TileView] = {}
        self._grid = Tiles(theme.scaled(300))
        self._none = EmptyState(
            "squares-four",
            "No agent is running",
            f"Type {agent_commands(api.model.agents)} in a pane, and it gets a tile here.",
            Button("Go to the panes", api.navigator.show_panes, "primary"),
        )
        system = Button("", lambda: api.run("gauges.open"), "ghost", icon="cpu", tip="Machine load", small=True)
        self._allowance = BorderedBox(
            row(Label("Allowance used", "heading"), STRETCH, system), LimitTable(api), STRETCH, pad=(16, 10, 16, 14)
        )
        self.brief = BriefCard(api)
        top = row((self.brief, 202), (self._allowance, 100), gap=12)
        self._scroll = _PageScroll(column(top, 8, section("Agents"), self._grid, self._none, STRETCH, pad=PAD))
        self.set_content(self._scroll)
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._draw)
        self._keep(CardLatest, [CardAdded, CardsErased], 0.05)
        self._keep(lambda: ReceiptList(current=True, limit=2000), [ReceiptsChanged], 0.2)
        self._keep(lambda: LimitList(local_tokens=False), [GaugesChanged], 1)
        api.model.status_changed.connect(self._changed)
        api.model.workspace_changed.connect(self._changed)
        api.indicators.pane_changed.connect(self._changed)
        InSightClock(self, 20, self._grid.update)

    def showEvent(self, event: object) -> None:
        self._draw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        # The status bar has the limits too, and the tiles must not be pushed out of sight.
        self._allowance.setVisible(self.width() >= theme.scaled(SIDE_BY_SIDE_WIDTH))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """An arrow goes to the first tile, and then from tile to tile."""
        tiles, columns = self._grid.tiles, self._grid.columns
        steps: dict[int, int] = {
            Qt.Key.Key_Left: -1,
            Qt.Key.Key_Right: 1,
            Qt.Key.Key_Up: -columns,
            Qt.Key.Key_Down: columns,
        }
        if not tiles or not (step := steps.get(event.key())):
            return super().keyPressEvent(event)
        here = next((index for index, tile in enumerate(tiles) if tile.hasFocus()), None)
        tile = tiles[0 if here is None else min(max(here + step, 0), len(tiles) - 1)]
        tile.setFocus()
        return self._scroll.ensureWidgetVisible(tile)

    def _keep(self, request: Callable[[], Request[Any]], changes: list[type[Event]], pace: float) -> None:
        def take(reply: Model) -> None:
            self._replies[type(reply)] = reply
            self._changed()

        self._api.bus.live(self, request, take, on=changes, pace=pace)

    def _changed(self, *_: object) -> None:
        if self.isVisible() and not self._soon.isActive():
            self._soon.start(10)

    def _draw(self) -> None:
        known = (self._replies[Cards].cards, self._replies[Receipts].receipts, self._replies[Gauges].contexts)
        found = tiles(self._api.model.workspace, self._api.model.statuses.values(), *known, self._api.model.tasks)
        self.views = {tile.pane: self.views.get(tile.pane) or TileView(self._api, tile) for tile in found}
        for tile in found:
            if self.views[tile.pane].tile != tile:
                self.views[tile.pane].show_tile(tile)
        if list(self.views.values()) != self._grid.tiles:
            self._grid.replace(*self.views.values())
            for before, after in pairwise(stop for view in self.views.values() for stop in view.stops):
                QWidget.setTabOrder(before, after)
        self._grid.update()
        self._none.setVisible(not found)
        self.subtitle.set(_summary(found))


def _summary(found: list[Tile]) -> str:
    def doing(tile: Tile) -> str:
        if tile.trouble:
            return "in trouble"
        if tile.needs_user:
            return "waiting" if tile.attention in ("blocked", "question") else "stopped"
        return "working" if tile.state in ("thinking", "tool") else "at rest"

    return " · ".join(f"{count} {label}" for label, count in Counter(map(doing, found)).items())
