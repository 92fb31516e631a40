"""Desktop notifications for panes out of sight, through the desktop's own tool."""

import contextlib
import html
import os
import shutil
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QObject, QProcess, QTimer
from PySide6.QtWidgets import QApplication

from talkak.proto import config
from talkak.proto.errors import Invalid
from talkak.proto.messages.status import PaneAttention
from talkak.proto.settings.notify import Notify
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.kit.toasts import Toast
from talkak.ui.text.values import one_line

HEAD_START_MILLISECONDS = 200  # lets another window that has the pane in sight take the event first
MARKER_MILLISECONDS = 10_000
_APPLESCRIPT = ("on run words_", "display notification (item 2 of words_) with title (item 1 of words_)", "end run")


def notify_command(title: str, body: str, *, clickable: bool = True) -> list[str]:
    if sys.platform == "darwin":
        return ["osascript", *(word for line in _APPLESCRIPT for word in ("-e", line)), "--", title, body]
    # The desktop reads markup in the body, and notify-send reads backslash escapes.
    body = html.escape(body, quote=False).replace("\\", "\\\\")
    return ["notify-send", "--app-name=Talkak", *(["--action=default=Open"] if clickable else []), "--", title, body]


class Notices(QObject):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__(api)
        self._api = api
        self._open: dict[str, QProcess] = {}
        self._toasts: dict[str, Toast] = {}
        self._markers: list[Path] = []
        api.bus.follow(PaneAttention, self._heard)
        api.model.status_changed.connect(self._withdraw_if_answered)
        for moved in (api.place.changed, api.navigator.pages.changed):
            moved.connect(self._withdraw_in_sight)
        api.bus.closing.connect(self._close)

    def _heard(self, event: PaneAttention) -> None:
        if event.pane in self._api.navigator.panes_in_sight():
            self._reserve(event)
        else:
            QTimer.singleShot(
                HEAD_START_MILLISECONDS, self, lambda: self._tell(event) if self._reserve(event) else None
            )

    def _reserve(self, event: PaneAttention) -> bool:
        """True for the first of the open windows to ask, which alone deals with the event."""
        marker = self._api.home.runtime / f"notice-{event.boot}-{event.seq}"
        try:
            marker.touch(exist_ok=False)
        except OSError as error:
            return not isinstance(error, FileExistsError)
        self._markers.append(marker)
        QTimer.singleShot(MARKER_MILLISECONDS, self, lambda: self._markers.pop(0).unlink(missing_ok=True))
        return True

    def _tell(self, event: PaneAttention, *, clickable: bool = True) -> None:
        api = self._api
        with contextlib.suppress(Invalid):  # the window has said what is wrong with the file
            if not config.load(api.home, Notify, (api.model.project_name(event.project), event.project)).desktop:
                return
        QApplication.alert(api.window)
        program, *arguments = notify_command(
            one_line(self._title(event)), one_line(event.detail)[:300], clickable=clickable
        )
        if not shutil.which(program):
            self._toast(event)
            return
        self._withdraw(event.pane)
        process = self._open[event.pane] = QProcess(self)
        process.finished.connect(lambda code, _: self._ended(event, process, code))
        process.start(program, arguments)

    def _title(self, event: PaneAttention) -> str:
        """The event has a task's name, and the window shows its title everywhere."""
        task = self._api.model.task_of(event.pane)
        return event.title.replace(f": {task.name} ", f": “{task.title}” ", 1) if task else event.title

    def _withdraw_in_sight(self) -> None:
        for pane in self._api.navigator.panes_in_sight():
            self._withdraw(pane)

    def _withdraw(self, pane: str) -> None:
        if toast := self._toasts.pop(pane, None):
            self._api.toasts.remove(toast)
        if (process := self._open.pop(pane, None)) and process.processId():
            os.kill(process.processId(), signal.SIGINT)  # notify-send then takes its notification down

    def _withdraw_if_answered(self, pane: str) -> None:
        status = self._api.model.statuses.get(pane)
        if not status or not (status.attention or status.state == "exited"):
            self._withdraw(pane)

    def _close(self) -> None:
        for pane in list(self._open):
            self._withdraw(pane)
        for process in self.findChildren(QProcess):
            process.waitForFinished(200)
        for marker in self._markers:
            marker.unlink(missing_ok=True)

    def _toast(self, event: PaneAttention) -> None:
        """Tell the user in the window, on a desktop that shows no notifications."""
        go = ("Go", lambda: self._api.navigator.show_pane(event.pane))
        self._toasts[event.pane] = self._api.toasts.post(self._title(event), theme.STATE_TONES[event.state], go)

    def _ended(self, event: PaneAttention, process: QProcess, code: int) -> None:
        process.deleteLater()
        if self._open.get(event.pane) is not process:
            return
        del self._open[event.pane]
        if code and "--action=default=Open" in process.arguments():
            self._tell(event, clickable=False)  # notify-send has actions from 0.7.10 on
        elif code:
            self._toast(event)
        elif process.readAllStandardOutput().trimmed() == b"default":
            self._api.navigator.show_pane(event.pane)
            self._api.window.raise_()
            self._api.window.activateWindow()
