"""Marks a result as seen once the user has acted with its pane in sight. An open window alone proves nothing."""

from PySide6.QtCore import QEvent, QObject

from talkak.proto.messages.status import PaneSeen
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.host.connection import ignore

_INPUT = (QEvent.Type.KeyPress, QEvent.Type.KeyRelease, QEvent.Type.MouseButtonPress, QEvent.Type.Wheel)


class SeenMarker(QObject):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__(api)
        self._api = api
        api.navigator.went_to_panes.connect(self._mark)

    def watch(self) -> None:
        """Listen for input only while it would count, so that typing does not pay for this."""
        if handle := self._api.window.windowHandle():
            handle.installEventFilter(self) if self._unseen() else handle.removeEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _INPUT:
            watched.removeEventFilter(self)
            self._mark()
        return False

    def _unseen(self) -> list[str]:
        statuses = self._api.model.statuses
        return [pane for pane in self._api.navigator.panes_in_sight() if pane in statuses and statuses[pane].unseen]

    def _mark(self) -> None:
        if panes := self._unseen():
            self._api.bus.ask(PaneSeen(panes=panes), on_error=ignore)
