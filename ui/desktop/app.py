"""Runs the window until the user closes it."""

import gc
import signal
import socket
from importlib.resources import files

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from talkak.proto.bus.requester import supervisor_running
from talkak.proto.host.paths import Home
from talkak.proto.messages.status import Statuses, StatusList
from talkak.ui.desktop.frame.window import Window
from talkak.ui.desktop.host.connection import ignore

CHECK_AFTER_MILLISECONDS = 1500  # looking for an upgrade or a stopped actor can wait until the panes are painted


def run(home: Home, folder: str | None) -> int:
    app = QApplication(["talkak"])
    app.setStyle("Fusion")
    app.setDesktopFileName("talkak")
    app.setWindowIcon(QIcon(str(files("talkak.ui") / "icon.svg")))
    window = Window(home)

    def arrive() -> None:
        if folder:
            window.api.run("project.open", folder=folder)
        else:
            window.api.bus.ask(StatusList(), come_home, ignore)

    def come_home(reply: Statuses) -> None:
        """With agents in several projects, no one project's panes tell the whole story."""
        if len({status.project for status in reply.statuses if status.agent}) > 1:
            window.api.run("overview.open")

    def check() -> None:
        if supervisor_running(home):
            window.health.start_talkak()

    if supervisor_running(home):
        arrive()
        QTimer.singleShot(CHECK_AFTER_MILLISECONDS, window, check)
    else:
        window.health.started.connect(arrive, Qt.ConnectionType.SingleShotConnection)
        window.health.start_talkak()
    window.show()
    gc.freeze()  # what start-up made stays, and the collector need not walk it between key presses
    gc.set_threshold(2000)  # the CLI set it higher; here, many short pauses are better than a few long ones

    # Python runs a signal's handler only when it next runs at all, and Qt may sleep for minutes.
    wakes, wake = socket.socketpair()
    with wakes, wake:
        wake.setblocking(False)
        signal.set_wakeup_fd(wake.fileno())
        window.api.bus.loop.watch(wakes.fileno(), lambda: wakes.recv(64))
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: QTimer.singleShot(0, window.close))
        return app.exec()
