"""Qt fixes the screen's scale when it starts, so each scale gets a process."""

import os
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QApplication, QWidget

from talkak.ui.desktop.terminal.canvas import Canvas
from talkak.ui.desktop.terminal.engine.emulator import Emulator
from talkak.ui.desktop.terminal.glyphs import Typeface
from talkak.ui.desktop.terminal.painter import RowPainter
from talkak.ui.desktop.terminal.palette import Palette


@pytest.mark.parametrize("scale", ["1.25", "1.5", "2"])
def test_painting_row_by_row_leaves_no_seams_or_remains(scale):
    env = os.environ | {"QT_SCALE_FACTOR": scale, "QT_QPA_PLATFORM": "offscreen"}
    done = subprocess.run([sys.executable, __file__], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def paint_row_by_row():
    app, frame, canvas, emulator = QApplication([]), QWidget(), Canvas(), Emulator(4, 6)
    canvas.painter = RowPainter(Typeface(("monospace",), 19), Palette(0xFFFFFF, 0, 0, 0, 0, (0,) * 16))
    canvas.setParent(frame)
    frame.resize(120, 200)
    frame.show()

    def whites_after(character):
        for row in range(6):
            emulator.feed(f"\x1b[{row + 1}H{character}".encode())
            canvas.grid = [row for _, row in emulator.changes(everything=True)]
            canvas.present(None, [])
        image = app.primaryScreen().grabWindow(frame.winId()).toImage()
        return sum(image.pixel(x, y) == 0xFFFFFFFF for x in range(50) for y in range(image.height()))

    for offset in range(4):
        canvas.setGeometry(offset, offset, 100, 180)
        app.processEvents()
        assert whites_after("█") == 6 * canvas.painter.typeface.width * canvas.painter.typeface.height
        assert whites_after(" ") == 0


if __name__ == "__main__":
    paint_row_by_row()
