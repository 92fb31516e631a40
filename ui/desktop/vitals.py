"""Notices an actor that has died or is failing, and a supervisor that has stopped, and says so over the window."""

import sys

import zmq
from PySide6.QtCore import QEvent, QObject, QProcess, QTimer, Signal
from PySide6.QtGui import QPaintEvent
from zmq.utils.monitor import parse_monitor_message

from talkak.proto.errors import TalkakError, TimedOut
from talkak.proto.line import supervisor_running
from talkak.proto.messages.actor import ACTORS, Ping, Vitals
from talkak.proto.port import Frames, Port, new_socket
from talkak.ui.desktop import theme
from talkak.ui.desktop.desk import Desk
from talkak.ui.desktop.kit import paint
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.labels import Icon, Label
from talkak.ui.desktop.kit.layout import Box

CALM_MILLISECONDS = 60_000  # a death is told by its socket at once; only a hang or a failing store needs asking
TROUBLED_MILLISECONDS = 2000


class Watch(QObject):
    """`trouble` is one line for the user, or empty."""

    changed = Signal()
    started = Signal()  # `talkak up` has ended, well or not

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._desk = desk
        self.trouble, self.stopped, self.starting = "", False, False
        self._problems: dict[str, str] = {}
        self._refusal = ""
        self._actors = {desk.home.address(actor).encode(): actor for actor in ACTORS}
        self._socket = new_socket(zmq.DEALER, reconnect_ivl=250, reconnect_ivl_max=1000)
        events = zmq.EVENT_CONNECTED | zmq.EVENT_DISCONNECTED
        self._monitor = Port(
            desk.loop, self._socket.get_monitor_socket(events, f"inproc://watch-{id(self)}"), self._heard
        )
        for address in self._actors:
            self._socket.connect(address.decode())
        self._seen: set[str] = set()
        self._up = QProcess(self)
        self._up.finished.connect(self._up_ended)
        self._timer = QTimer(self, interval=CALM_MILLISECONDS)
        self._timer.timeout.connect(self._look)
        self._timer.start()

    def start_talkak(self) -> None:
        """In a process of its own, so that the window neither waits nor keeps what that imports."""
        if self._up.state() == QProcess.ProcessState.NotRunning:
            self.starting, self._refusal = not supervisor_running(self._desk.home), ""
            self._up.start(sys.executable, ["-P", "-m", "talkak.ui.cli", "up"])
            self._judge()

    def close(self) -> None:
        self._up.finished.disconnect()
        self._up.terminate()
        self._up.waitForFinished()
        self._timer.stop()
        self._socket.disable_monitor()
        self._monitor.close()
        self._socket.close()

    def _up_ended(self, code: int) -> None:
        said = bytes(self._up.readAllStandardError().data()).decode(errors="replace").strip()
        self.starting, self._refusal = False, said.rpartition("\n")[2].removeprefix("talkak: ") if code else ""
        self.started.emit()
        self._look()

    def _heard(self, frames: Frames) -> None:
        news = parse_monitor_message(frames)
        actor = self._actors[news["endpoint"]]
        if news["event"] == zmq.EVENT_DISCONNECTED:
            self._problems[actor] = f"{actor} stopped, and is being restarted."
            self._judge()
        elif actor in self._seen:
            self._ping(actor)
        self._seen.add(actor)

    def _look(self) -> None:
        home = self._desk.home
        if supervisor_running(home):
            for actor in self._seen:
                self._ping(actor)
        elif home.socket("supervisor").exists() and not self._refusal:
            self.start_talkak()  # it was killed: `talkak down` leaves no socket behind, and is respected
        self._judge()

    def _ping(self, actor: str) -> None:
        def answered(answer: Vitals | TalkakError) -> None:
            if isinstance(answer, TimedOut):
                self._problems.setdefault(actor, f"{actor} does not answer.")
            elif isinstance(answer, Vitals) and answer.problem:
                self._problems[actor] = f"{actor} is failing: {answer.problem}"
            elif isinstance(answer, Vitals):
                self._problems.pop(actor, None)
            self._judge()

        self._desk.ask(Ping(), answered, answered, to=actor)

    def _judge(self) -> None:
        self.stopped = not self.starting and not supervisor_running(self._desk.home)
        if self.starting:
            trouble = "Starting…"
        elif self.stopped:
            trouble = self._refusal or "Talkak is stopped. Your panes keep running."
        elif len(self._problems) > 1:
            trouble = f"{len(self._problems)} actors are down: {', '.join(sorted(self._problems))}."
        else:
            trouble = "".join(self._problems.values())
        if trouble != self.trouble:
            self.trouble = trouble
            self._timer.start(TROUBLED_MILLISECONDS if trouble else CALM_MILLISECONDS)
            self.changed.emit()


class Banner(Box):
    """Floats, because making room for it would resize every terminal."""

    def __init__(self, desk: Desk, watch: Watch) -> None:
        super().__init__(across=True, pad=(10, 4, 5, 4))
        self._desk, self._watch = desk, watch
        self._icon, self._label = Icon("warning-circle-fill"), Label()
        self._start = Button("Start", watch.start_talkak, "primary", small=True)
        self._details = Button("Details", lambda: desk.run("health.open"), small=True)
        self.add(self._icon, self._label, 4, self._start, self._details)
        self.setParent(desk.window)
        self.hide()
        watch.changed.connect(self._refresh)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._refresh()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.smooth(self) as painter:
            outline = theme.color("border") if self._watch.starting else theme.color("danger", 0.6)
            paint.draw_box(painter, self.rect(), theme.color("raised"), outline, radius=8)

    def _refresh(self) -> None:
        watch, window = self._watch, self._desk.window
        self._icon.set(*(("hourglass-medium", "muted") if watch.starting else ("warning-circle-fill", "danger")))
        self._label.set(watch.trouble)
        self._start.setVisible(watch.stopped)
        self._details.setVisible(not watch.stopped and not watch.starting)
        self.setVisible(bool(watch.trouble))
        window.installEventFilter(self) if watch.trouble else window.removeEventFilter(self)
        width = min(self.sizeHint().width(), window.width() - 40)
        self.setGeometry((window.width() - width) // 2, 5, width, theme.scaled(32))
        self.raise_()
