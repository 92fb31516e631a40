"""The window's frame: the sidebar, the panes or a page, a side panel, and the status bar."""

import sys

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QCloseEvent, QFocusEvent, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QMenuBar, QSplitter

from talkak.proto.host.paths import Home
from talkak.ui.desktop import features, menus
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.frame.banner import Banner
from talkak.ui.desktop.frame.faults import report_faults
from talkak.ui.desktop.frame.preferences import Preferences, apply_look, load_settings
from talkak.ui.desktop.frame.room import RoomReport
from talkak.ui.desktop.host.actor_health import HealthWatch
from talkak.ui.desktop.host.connection import HostConnection
from talkak.ui.desktop.host.model import HostModel
from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.kit.dialogs import confirm
from talkak.ui.desktop.kit.layout import Box, column, row
from talkak.ui.desktop.panes.area import GAP
from talkak.ui.desktop.panes.project_view import ProjectView
from talkak.ui.desktop.sidebar.frame import Sidebar

SIDEBAR_WIDTH, PANEL_WIDTH = 248, 380
FIRST_SIZE = QSize(1280, 800)
FRAME = QSize(16, 48)  # room for the title bar and borders, which are not known before the window shows


class Window(Box):
    def __init__(self, home: Home) -> None:
        settings = load_settings(home)
        apply_look(settings)
        super().__init__(gap=0)
        self.api = api = FeatureApi(home, self, HostModel(HostConnection(home, self)))
        report_faults(api)
        self.health = HealthWatch(api.bus)
        self._add_commands()
        features.install_all(api)
        Preferences(api).bind_keys(settings)
        self.sidebar, self.project_view = Sidebar(api), ProjectView(api)
        self._columns = QSplitter(handleWidth=GAP, childrenCollapsible=False)
        self._columns.setObjectName("gaps")
        RoomReport(api, middle := column(self.project_view, api.navigator.pages))
        for part in (self.sidebar, middle, api.navigator.panels):
            self._columns.addWidget(part)
        api.navigator.panels.setMinimumWidth(300)
        self._columns.setStretchFactor(1, 1)
        self._columns.setSizes([theme.scaled(SIDEBAR_WIDTH), 1, theme.scaled(PANEL_WIDTH)])
        self.add((row(self._columns, pad=(GAP, GAP, GAP, 0)), 1), self._status_bar())
        Banner(api, self.health)
        if sys.platform == "darwin":  # elsewhere a menu bar would take Alt and a line from the terminals
            menus.fill(api, QMenuBar(self))
        api.navigator.pages.changed.connect(self._turn)
        for signal in (api.model.workspace_changed, api.place.changed):
            signal.connect(self._retitle)
        self._retitle()
        self._restore()
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            event.ignore()
        elif self.api.navigator.panels.isAncestorOf(self.focusWidget() or self):
            self.api.navigator.close_panel()
        else:
            self.api.navigator.back()

    def focusInEvent(self, event: QFocusEvent) -> None:
        if page := self.api.navigator.pages.current:
            self.api.navigator.pages.view(page).setFocus()
        else:
            self.project_view.area.take_keyboard()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), theme.color("sidebar"))

    def closeEvent(self, event: QCloseEvent) -> None:
        if event.spontaneous() and self._asks_first():
            event.ignore()
            return
        self.api.memory.setValue("geometry", self.saveGeometry())
        self.api.memory.setValue("sidebar", 0 if self.sidebar.isHidden() else self.sidebar.width())
        self.project_view.area.shutdown()
        self.api.close()

    def _asks_first(self) -> bool:
        if lost := " ".join(filter(None, (tell() for tell in self.api.unsaved))):
            confirm(self, "Close the window?", lost, "Close anyway", self.close)
        return bool(lost)

    def _restore(self) -> None:
        self.setMinimumSize(720, 440)
        self.resize(FIRST_SIZE.boundedTo(self.screen().availableSize() - FRAME))
        if isinstance(geometry := self.api.memory.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        width = str(self.api.memory.value("sidebar", ""))
        if width == "0":
            self.sidebar.hide()
        elif width.isdecimal():
            self._columns.setSizes([min(int(width), 600), 1, theme.scaled(PANEL_WIDTH)])

    def _add_commands(self) -> None:
        add = self.api.add_command
        add("view.panes", "Back to the panes", self.api.navigator.show_panes, (), "Go", "terminal-window")
        add("view.sidebar", "Show or hide the sidebar", self._toggle_sidebar, "Mod+B", "View", "layout")
        add("view.focus_sidebar", "Go to the sidebar", self._focus_sidebar, "Mod+Alt+B", "Go")
        add("view.full_screen", "Full screen", self._toggle_full_screen, "Mod+Alt+F", "View", "corners-out")
        add("talkak.start", "Start Talkak's actors", self.health.start_talkak, (), "Help", "power")
        add("talkak.quit", "Close the window", lambda: self._asks_first() or self.close(), "Mod+Q", "View", "sign-out")

    def _status_bar(self) -> Box:
        items = sorted(self.api.indicators.status_items, key=lambda item: item[0])
        left, right = ([widget for order, widget in items if (order < 50) == first] for first in (True, False))
        bar = row(*left, (self.api.toasts, 1), *right, gap=12, pad=(10, 0))
        bar.setFixedHeight(theme.scaled(28))
        return bar

    def _toggle_sidebar(self) -> None:
        self.sidebar.setVisible(self.sidebar.isHidden())

    def _focus_sidebar(self) -> None:
        self.sidebar.show()
        self.sidebar.setFocus()

    def _toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _turn(self) -> None:
        if self.api.navigator.pages.current:
            self.project_view.hide()
        else:
            self.api.navigator.pages.hide()
            self.project_view.show()
            self.project_view.area.take_keyboard()

    def _retitle(self) -> None:
        self.setWindowTitle(f"{self.api.place.project.name} – Talkak" if self.api.place.project else "Talkak")
