"""The real window on an instance, in the test's own process or in one of its own."""

import contextlib
import logging.handlers
import os
import subprocess
import time
from unittest import mock

from PySide6.QtCore import QEvent, QEventLoop, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QPlainTextEdit, QTextEdit, QWidget

from talkak.ui.desktop.commands import parse_keys
from talkak.ui.desktop.frame.window import Window
from talkak.ui.desktop.kit import stylesheet, theme
from talkak.ui.desktop.kit.rows import RowList
from tests.support.waiting import PATIENCE, eventually


def application():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication.instance() or QApplication(["talkak"])
    if not app.styleSheet():
        app.setStyle("Fusion")
    return app


def spin(seconds=0.005):
    """Run Qt's loop for a moment."""
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


class Driver:
    """Acts on the window as a user does, and reads what it shows."""

    def __init__(self, window):
        self.window, self.api = window, window.api
        self.acts = 0  # clicks and keys, typing aside

    def until(self, look, what=None):
        """Run the window until `look()` is true, and return that value."""
        deadline = time.monotonic() + PATIENCE
        while not (found := look()):
            assert time.monotonic() < deadline, what() if what else f"the window shows:\n{self.text()}"
            spin()
        return found

    def find(self, kind, within=None):
        """The widgets of a class that are in sight."""
        return [widget for widget in (within or self.window).findChildren(kind) if widget.isVisible()]

    def text(self, within=None):
        """All that labels, buttons, lists and text views in sight say."""
        lines = []
        for widget in self.find(QWidget, within):
            if isinstance(widget, RowList):
                lines += [" ".join([r.title, r.detail, *(text for text, _ in r.chips), r.meta]) for r in widget.rows]
            elif isinstance(widget, QPlainTextEdit | QTextEdit):
                lines.append(widget.toPlainText())
            elif callable(getattr(widget, "text", None)):
                lines.append(widget.text())
        return "\n".join(filter(None, lines))

    def wait_for_text(self, text, within=None):
        self.until(lambda: text in self.text(within))

    def wait_for_screen(self, pane, text):
        def screen():
            return self.api.terminal_views[pane].screen_text() if pane in self.api.terminal_views else ""

        self.until(lambda: text in screen(), screen)

    def run(self, words):
        """Run a command through the palette."""
        self.press("Mod+P")
        self.type(f"{words}\r")

    def click(self, label, within=None):
        """Click the button or chip with this text or tip, once there is one."""

        def named():
            buttons = self.find(QAbstractButton, within)
            return [b for b in buttons if b.isEnabled() and label in (b.text(), b.accessibleName().split("   ")[0])]

        self.acts += 1
        QTest.mouseClick(self.until(named)[-1], Qt.MouseButton.LeftButton)
        spin()

    def press(self, *keys):
        """Keys such as `Mod+P` or `Return`, to wherever the keyboard is."""
        for key in keys:
            self.acts += 1
            QTest.keySequence(self.window.windowHandle(), parse_keys(key) or QKeySequence())
            spin()

    def type(self, text):
        QTest.keyClicks(self.window.focusWidget(), text)
        spin()

    def screenshot(self, path):
        spin(0.05)
        assert self.window.grab().save(str(path))

    def screenshots(self, stem):
        """Save STEM-light.png and STEM-dark.png."""
        for name, look in (("light", theme.LIGHT), ("dark", theme.DARK)):
            theme.use(look)
            stylesheet.dress(application())
            self.screenshot(f"{stem}-{name}.png")


@contextlib.contextmanager
def open_window(instance, size=(1280, 800)):
    """Yield a `Driver` once the workspace has arrived. The process has the instance's environment meanwhile."""
    application()
    problems = logging.handlers.BufferingHandler(1000)
    problems.setLevel(logging.ERROR)
    logging.getLogger("talkak").addHandler(problems)
    with mock.patch.dict(os.environ, instance.env, clear=True):
        window = Window(instance.home)
        try:
            window.resize(*size)
            window.show()
            window.activateWindow()
            driver = Driver(window)
            driver.until(lambda: driver.api.model.loaded and window.isActiveWindow())
            yield driver
        finally:
            window.close()
            window.deleteLater()
            spin()
            logging.getLogger("talkak").removeHandler(problems)
    assert not problems.buffer, [problems.format(record) for record in problems.buffer]


@contextlib.contextmanager
def window_process(instance, display, *arguments):
    """`talkak open` on an X display, as a user starts it."""
    command = [instance.command, "open", *map(str, arguments)]
    with subprocess.Popen(command, env=instance.env | {"DISPLAY": display}, cwd=instance.user) as process:
        try:
            yield process
        finally:
            process.terminate()


def xdotool(display, *arguments):
    command = ["xdotool", *map(str, arguments)]
    return subprocess.run(command, env=os.environ | {"DISPLAY": display}, capture_output=True, text=True).stdout


def focus(display, process, project):
    """Wait for that process's window on that project. There is no window manager to focus it."""
    search = ("search", "--all", "--onlyvisible", "--pid", process.pid, "--name", f"^{project} ")
    window = eventually(lambda: xdotool(display, *search)).split()[0]
    xdotool(display, "windowmove", window, 0, 0, "windowraise", window, "windowfocus", "--sync", window)
