"""The sidebar: the way to every command, over the list."""

from functools import partial

from PySide6.QtCore import QPoint

from talkak.ui.desktop import menus
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.labels import Label
from talkak.ui.desktop.kit.layout import Box, row
from talkak.ui.desktop.sidebar.outline import Outline


class Sidebar(Box):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__(gap=4, pad=(2, 0, 2, 0))
        self.outline = Outline(api)
        tip = api.commands.tip("palette.open")
        palette = Button("", partial(api.run, "palette.open"), "ghost", icon="command", tip=tip)
        menu = Button("", kind="ghost", icon="list", tip="Menu")
        menu.clicked.connect(lambda: menus.show_main_menu(api, menu.mapToGlobal(QPoint(0, menu.height()))))
        top = row((Label("Talkak", "heading"), 1), palette, menu, gap=0, pad=(8, 0, 0, 0))
        top.setFixedHeight(theme.scaled(30))
        self.add(top, (self.outline, 1))
        self.setMinimumWidth(theme.scaled(160))
        self.setFocusProxy(self.outline)
