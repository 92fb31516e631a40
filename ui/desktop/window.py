"""The window's frame: the sidebar, the panes or a page, a side panel, and the status bar."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from talkak.proto import config
from talkak.proto.paths import Home
from talkak.proto.settings.window import WindowSettings
from talkak.ui.desktop import features, theme
from talkak.ui.desktop.desk import Desk
from talkak.ui.desktop.kit.layout import STRETCH, Box, row
from talkak.ui.desktop.preferences import Preferences, apply_look


class Window(Box):
    def __init__(self, home: Home) -> None:
        settings = config.load(home, WindowSettings)
        apply_look(settings)
        super().__init__(gap=0)
        self.desk = desk = Desk(home, self)
        features.install_all(desk)
        Preferences(desk).bind_keys(settings)
        side = QWidget()
        side.setFixedWidth(232)
        desk.panels.setFixedWidth(380)
        items = [widget for _, widget in sorted(desk.status_items, key=lambda item: item[0])]
        self.add((row(side, (desk.pages, 1), desk.panels, pad=6), 1), row(STRETCH, *items, pad=(8, 2)))
        self.resize(1280, 800)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.desk.back()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), theme.color("sidebar"))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.desk.close()
