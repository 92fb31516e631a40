import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QWidget

from talkak.ui.desktop.host.loop import QtLoop
from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.kit.code import CHUNK, CodeView, DiffView
from talkak.ui.desktop.kit.dialogs import Sheet
from talkak.ui.desktop.kit.labels import Label, tooltip
from talkak.ui.desktop.kit.layout import column
from talkak.ui.desktop.kit.rows import ListRow, RowList
from talkak.ui.desktop.kit.syntax import DiffLine, parse_diff

DIFF = """\
diff --git a/q.sql b/q.sql
index 1111111..2222222 100644
--- a/q.sql
+++ b/q.sql
@@ -7,2 +7,2 @@ header
 select 1
--- a comment
+++ not a header
\\ No newline at end of file
"""


def test_a_diff_is_numbered_and_a_removed_comment_is_not_taken_for_a_header():
    assert parse_diff(DIFF) == [
        DiffLine("note", "@@ -7,2 +7,2 @@ header"),
        DiffLine("same", "select 1", 7, 7),
        DiffLine("removed", "-- a comment", 8, None),
        DiffLine("added", "++ not a header", None, 8),
        DiffLine("note", "\\ No newline at end of file"),
    ]


def test_a_long_diff_is_coloured_only_where_it_is_seen_and_its_lines_stay_in_step(qtbot):
    view = DiffView("@@ -0,0 +1,1000 @@\n+# odd \u2029 breaks \r here\n" + "+import os\n" * 999, "a.py")
    qtbot.addWidget(view)
    view.grab()
    coloured = [bool(view.document().findBlockByNumber(number).layout().formats()) for number in (2, 3 * CHUNK)]
    assert coloured == [True, False]
    view.moveCursor(view.textCursor().MoveOperation.End)
    with qtbot.waitSignal(view.line_chosen) as chosen:
        qtbot.keyClick(view, Qt.Key.Key_Return)
    assert chosen.args == [DiffLine("added", "import os", None, 1000)]


def test_markup_and_escapes_stay_text(qtbot):
    document = QTextDocument()
    document.setHtml(tooltip("<img src=x> & <b>b</b>"))
    assert document.toPlainText() == "<img src=x> & <b>b</b>"
    assert Label("two\nlines \x1b[31m\u202e").text() == "two lines \ufffd[31m\ufffd"


def test_a_list_keeps_its_place_and_moves_on_when_that_row_goes(qtbot):
    rows, announced = RowList(), []
    rows.selected.connect(lambda row: announced.append(row.key))
    rows.set_rows([ListRow("", "Today", heading=True), *(ListRow(key, key) for key in "abc")])
    rows.select("b")
    rows.set_rows([ListRow(key, key) for key in "zabc"])
    rows.set_rows([ListRow(key, key) for key in "zac"])
    assert announced == ["a", "b", "c"]


def test_cancelling_a_timer_that_has_fired_leaves_its_successor_alone(qtbot):
    loop, fired = QtLoop(), []
    cancel = loop.later(0, lambda: fired.append(1))
    qtbot.waitUntil(lambda: fired == [1])
    loop.later(0, lambda: fired.append(2))
    cancel()
    qtbot.waitUntil(lambda: fired == [1, 2])


def luminance(color):
    channels = [int(color[start : start + 2], 16) / 255 for start in (1, 3, 5)]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("look", [theme.DARK, theme.LIGHT], ids=["dark", "light"])
def test_every_tone_has_the_contrast_that_wcag_asks_of_text(look):
    for tone in theme.Tone.__args__:
        for ground in ("sidebar", "background", "surface", "raised"):
            darker, lighter = sorted(luminance(getattr(look, name)) for name in (tone, ground))
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5, (tone, ground)


def test_code_in_a_sheet_shows_all_of_its_wrapped_lines(qtbot):
    window = QWidget()
    qtbot.addWidget(window)
    window.resize(900, 700)
    window.show()
    code = CodeView("one\ntwo\n" + "wrapped " * 30, fit=20)
    Sheet(window, column(code, pad=18))
    qtbot.waitUntil(lambda: code.document().lastBlock().lineCount() > 1)
    qtbot.waitUntil(lambda: code.verticalScrollBar().maximum() == 0)
