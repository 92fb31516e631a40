"""The sidebar: the way to every command, the list, those who wait, and the other pages."""

from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtGui import QResizeEvent

from talkak.ui.desktop import menus
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.labels import Label
from talkak.ui.desktop.kit.layout import Box, Divider, column, row
from talkak.ui.desktop.sidebar.lines import FIRST_IN_FOOTER, list_lines, list_pages, list_waits
from talkak.ui.desktop.sidebar.outline import Outline


class Sidebar(Box):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__(gap=4, pad=(2, 0, 2, 0))
        self.outline, self.waits = Outline(api, list_lines), Outline(api, list_waits)
        self.pages = Outline(api, list_pages)
        for fixed in (self.pages, self.waits):
            fixed.setAcceptDrops(False)
        theme.events.changed.connect(self._fit)
        self._waits_title = Label(style="caption", tone="warning")
        self._waiting = column(Divider(), row(self._waits_title, pad=(8, 4, 0, 0)), self.waits, gap=2)
        self.waits.relisted.connect(self._fit)
        tip = api.commands.tip("palette.open")
        palette = Button("", partial(api.run, "palette.open"), "ghost", icon="command", tip=tip)
        menu = Button("", kind="ghost", icon="list", tip="Menu")
        menu.clicked.connect(lambda: menus.show_main_menu(api, menu.mapToGlobal(QPoint(0, menu.height()))))
        top = row((Label("Talkak", "heading"), 1), palette, menu, gap=0, pad=(8, 0, 0, 0))
        top.setFixedHeight(theme.scaled(30))
        self.add(top, self.pages, (self.outline, 1), self._waiting, _footer(api))
        self._fit()
        self.setMinimumWidth(theme.scaled(160))
        self.setFocusProxy(self.outline)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        self.pages.setFixedHeight(sum(line.height for line in self.pages.lines) + 2)
        lines = self.waits.lines
        self._waits_title.set(f"Needs you: {len(lines)}")
        self.waits.setFixedHeight(min(sum(line.height for line in lines) + 2, self.height() // 2))
        self._waiting.setVisible(bool(lines))


def _footer(api: FeatureApi) -> Box:
    pages = sorted((page.order or 0, f"{name}.open") for name, page in api.navigator.pages.entries.items())
    names = [name for order, name in pages if order >= FIRST_IN_FOOTER]
    buttons = [
        Button("", partial(api.run, n), "ghost", icon=api.commands[n].icon, tip=api.commands.tip(n)) for n in names
    ]
    return row(*((button, 1) for button in buttons), gap=0)
