"""Notices an actor that has died or is failing, a supervisor that has stopped, and an upgrade."""

import subprocess
import sys
from functools import partial

import zmq
from PySide6.QtCore import QObject, QTimer, Signal

from talkak.proto.bus.requester import supervisor_running
from talkak.proto.bus.socket import Frames, LoopSocket, new_socket
from talkak.proto.errors import TalkakError
from talkak.proto.host.build import installed_build
from talkak.proto.messages.actor import ACTORS, Ping, Vitals
from talkak.ui.desktop.host.connection import HostConnection

CALM_MILLISECONDS = 60_000  # a death is told by its socket at once; only a hang or a failing store needs asking
TROUBLED_MILLISECONDS = 2000


def _up() -> str:
    """Why Talkak did not start, or nothing."""
    command = [sys.executable, "-P", "-m", "talkak.ui.cli", "up"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", start_new_session=True)
    return done.stderr.strip().rpartition("\n")[2].removeprefix("talkak: ") if done.returncode else ""


class HealthWatch(QObject):
    """`trouble` is one line for the user, or empty."""

    changed = Signal()
    started = Signal()  # `talkak up` has ended, well or not

    def __init__(self, bus: HostConnection) -> None:
        super().__init__(bus)
        self._bus = bus
        self.trouble, self.stopped, self.starting = "", False, False
        self._problems: dict[str, str] = {}
        self._refusal = ""
        self._actors = {bus.home.address(actor).encode(): actor for actor in ACTORS}
        self._socket = new_socket(zmq.DEALER, reconnect_ivl=250, reconnect_ivl_max=1000)
        events = zmq.EVENT_CONNECTED | zmq.EVENT_DISCONNECTED
        self._monitor = LoopSocket(
            bus.loop, self._socket.get_monitor_socket(events, f"inproc://watch-{id(self)}"), self._heard
        )
        for address in self._actors:
            self._socket.connect(address.decode())
        self._asked: set[str] = set()
        self._running_up = self._upgraded = False
        self._own_build = ""
        bus.in_thread(installed_build, partial(setattr, self, "_own_build"))
        self._timer = QTimer(self, interval=CALM_MILLISECONDS)
        self._timer.timeout.connect(self._look)
        self._timer.start()
        bus.closing.connect(self._close)

    def start_talkak(self) -> None:
        """`talkak up` in a process of its own, which goes on if the window closes, and keeps its imports to itself."""
        if not self._running_up:
            self._running_up, self.starting, self._refusal = True, not supervisor_running(self._bus.home), ""
            self._bus.in_thread(_up, self._up_ended, lambda error: self._up_ended(str(error)))
            self._judge()

    def _close(self) -> None:
        self._timer.stop()
        self._socket.disable_monitor()
        self._monitor.close()
        self._socket.close()

    def _up_ended(self, refusal: str) -> None:
        self._running_up, self.starting, self._refusal = False, False, refusal
        if refusal and supervisor_running(self._bus.home):
            self._bus.complain(refusal)
        self.started.emit()
        self._look()

    def _heard(self, frames: Frames) -> None:
        # zmq.utils.monitor would parse this, but it imports asyncio, which delays the window's start.
        event, actor = int.from_bytes(frames[0][:2], sys.byteorder), self._actors[frames[1]]
        if event == zmq.EVENT_DISCONNECTED:
            self._problems[actor] = f"{actor} has stopped."
            self._judge()
        elif actor in self._problems:
            self._ping(actor)

    def _look(self) -> None:
        home = self._bus.home
        if supervisor_running(home):
            self._refusal = ""
            for actor in (actor for actor in ACTORS if home.socket(actor).exists()):
                self._ping(actor)
        elif home.socket("supervisor").exists() and not self._refusal:
            self.start_talkak()  # the supervisor was killed, since `talkak down` leaves no socket behind
        self._judge()

    def _ping(self, actor: str) -> None:
        def answered(answer: Vitals | TalkakError) -> None:
            self._asked.remove(actor)
            if isinstance(answer, TalkakError):
                self._problems[actor] = f"{actor} does not answer. If it was stopped, `talkak up` starts it."
            elif answer.problem:
                self._problems[actor] = f"{actor} is failing: {answer.problem}"
            else:
                self._problems.pop(actor, None)
                self._compare_builds(answer.build)
            self._judge()

        if actor not in self._asked:
            self._asked.add(actor)
            self._bus.ask(Ping(), answered, answered, to=actor)

    def _compare_builds(self, running: str) -> None:
        """Views load their code when first shown, so they cannot work once other code is installed."""
        if not self._upgraded and self._own_build not in ("", running):
            self._upgraded = installed_build() != self._own_build

    def _judge(self) -> None:
        self.stopped = not self.starting and not supervisor_running(self._bus.home)
        if self.starting:
            trouble = "Starting…"
        elif self.stopped:
            trouble = self._refusal or "Talkak is stopped. Your panes keep running."
        elif self._upgraded:
            trouble = "Talkak was upgraded. Close this window and open it again."
        elif len(self._problems) > 1:
            trouble = f"{len(self._problems)} actors are down: {', '.join(sorted(self._problems))}."
        else:
            trouble = "".join(self._problems.values())
        if trouble != self.trouble:
            self.trouble = trouble
            self._timer.start(TROUBLED_MILLISECONDS if trouble else CALM_MILLISECONDS)
            self.changed.emit()
