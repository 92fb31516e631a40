"""Tells the workspace actor how large a terminal can be here, so that it splits only where there is room."""

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from talkak.proto.messages.workspace import RoomSet, WorkspaceChanged
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.host.connection import ignore
from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.terminal.appearance import load_settings, painter_for

SETTLE_MILLISECONDS = 200
BARS = 76  # pixels of the project's bar, a pane's header and the margins
MARGINS = 20


class RoomReport(QObject):
    def __init__(self, api: FeatureApi, area: QWidget) -> None:
        super().__init__(area)
        self._api, self._area = api, area
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MILLISECONDS)
        self._settle.timeout.connect(self._report)
        area.installEventFilter(self)
        api.config_changed.connect(self._settle.start)
        api.bus.closing.connect(self._settle.stop)
        api.bus.follow(WorkspaceChanged, ignore, self._settle.start, owner=self)  # a restarted actor has forgotten

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._settle.start()
        return False

    def _report(self) -> None:
        context, ratio = self._api.terminal_context, self._area.devicePixelRatioF()
        cell = painter_for(ratio, context, load_settings(context)).typeface
        columns = (self._area.width() - MARGINS) * ratio // cell.width
        rows = (self._area.height() - theme.scaled(BARS)) * ratio // cell.height
        self._api.bus.ask(RoomSet(columns=max(1, int(columns)), rows=max(1, int(rows))), on_error=ignore)
