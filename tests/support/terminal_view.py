"""One terminal widget on its own, with nothing of the window around it."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.host.connection import HostConnection
from talkak.ui.desktop.host.model import HostModel
from talkak.ui.desktop.terminal.view import TerminalView
from tests.support.terminals import tmux
from tests.support.waiting import eventually
from tests.support.window import application, spin

LEFT, NO_MODIFIER = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def until(look, what=""):
    return eventually(lambda: spin() or look(), what)


class Shown:
    def __init__(self, instance, pane, size=(660, 440)):
        application()
        self.instance, self.pane, self.frame = instance, pane, QWidget()
        self.bus, self.complaints = HostConnection(instance.home, self.frame), []
        self.bus.failed.connect(self.complaints.append)
        self.api = FeatureApi(instance.home, self.frame, HostModel(self.bus))
        self.view = TerminalView(self.api.terminal_context, pane)
        self.view.setParent(self.frame)
        self.frame.resize(*size)
        self.view.resize(*size)
        self.frame.show()
        self.frame.activateWindow()
        self.view.setFocus()
        until(self.view.hasFocus)
        self.wait_for_size()

    def close(self):
        self.view.shutdown()
        self.api.close()
        self.frame.deleteLater()
        spin()

    def wait_for_size(self):
        def size():
            return tuple(
                map(int, tmux(self.instance, "display", "-pt", self.pane, "#{pane_width} #{pane_height}").split())
            )

        until(lambda: size() == self.view.fitting_size() and self.view.emulator.mode(1049), size)

    def wait_for_text(self, text):
        until(lambda: text in self.view.screen_text(), self.view.screen_text)

    def wait_until_like_tmux(self):
        def captured():
            return tmux(self.instance, "capture-pane", "-pt", self.pane).rstrip("\n")

        until(lambda: self.view.screen_text() == captured(), lambda: f"{self.view.screen_text()}\n--\n{captured()}")

    def locate(self, text):
        """The row and column in view of text that has only narrow characters before it."""
        self.wait_for_text(text)
        lines = self.view.screen_text().split("\n")
        return next((row, line.index(text)) for row, line in enumerate(lines) if text in line)

    def point(self, row, column):
        return self.view.cell_rect(row, column).topLeft().toPoint() + QPoint(2, 5)

    def click(self, row, column, modifier=NO_MODIFIER, times=1):
        for _ in range(times):
            QTest.mouseClick(self.view, LEFT, modifier, self.point(row, column))

    def drag(self, start, end, modifier=NO_MODIFIER):
        QTest.mousePress(self.view, LEFT, modifier, self.point(*start))
        QTest.mouseMove(self.view, self.point(*end))
        QTest.mouseRelease(self.view, LEFT, modifier, self.point(*end))

    def wheel(self, notches, at=(0, 0)):
        spot, phase = QPointF(self.point(*at)), Qt.ScrollPhase.NoScrollPhase
        turn = QPoint(0, 120 * notches)
        QApplication.sendEvent(
            self.view, QWheelEvent(spot, spot, QPoint(), turn, Qt.MouseButton.NoButton, NO_MODIFIER, phase, False)
        )

    def copied(self):
        QApplication.clipboard().clear()
        self.view.copy()
        return until(QApplication.clipboard().text)
