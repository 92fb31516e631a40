"""One entry of a conversation: a message, or a step that is folded to a line."""

import re
import time
from collections.abc import Sequence

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPaintEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from talkak.proto.messages.checkpoints import Turn
from talkak.proto.messages.record import Entry
from talkak.ui.desktop.features.reader.looks import ICONS, TONES
from talkak.ui.desktop.features.reader.prose import Prose, parts
from talkak.ui.desktop.kit import paint, theme
from talkak.ui.desktop.kit.code import CodeView, DiffView
from talkak.ui.desktop.kit.controls import ENTER_KEYS, Button, CopyButton
from talkak.ui.desktop.kit.labels import Chip, Icon, Label
from talkak.ui.desktop.kit.layout import STRETCH, Box, Item, column, row
from talkak.ui.text.conversation import action, ending, speaker
from talkak.ui.text.moments import moment
from talkak.ui.text.values import inert

CODE_LINES = 24  # a longer block scrolls
SHOWN_AT_FIRST = 6000  # characters of a message
_MOST_MARKS = 200
_SUBAGENT_INDENT = 24
# The blocks that Talkak asks agents for are folded: name, the key of their one line, and icon.
_OWN_BLOCKS = {"dk-summary": ("Card", "headline", "note"), "dk-node": ("Fact", "title", ICONS["node"])}
_OWN_BLOCK = re.compile(r"^<(dk-summary|dk-node)>(\{(?:[^<]|<(?!/?dk-))*)</\1>[ \t]*$", re.MULTILINE)


class EntryView(Box):
    def __init__(self, entry: Entry, pad: tuple[int, int]) -> None:
        self._indent = _SUBAGENT_INDENT if entry.subagent else 0
        super().__init__(gap=4, pad=(pad[0] + self._indent, pad[1], pad[0], pad[1]))
        self.entry, self.unfolded, self._sought = entry, False, False
        self.first_mark: tuple[QTextEdit | QPlainTextEdit, QTextCursor] | None = None

    def unfold(self) -> None:
        self.unfolded = True

    def point_out(self, words: Sequence[str]) -> None:
        """Frame the entry, and mark these words in it."""
        self._sought = True
        self.unfold()
        views: list[QTextEdit | QPlainTextEdit] = [*self.findChildren(Prose), *self.findChildren(CodeView)]
        for view in views:
            marks = [mark for word in set(words) for mark in _marks(view, word)]
            view.setExtraSelections(marks)
            if marks and not self.first_mark:
                # A copy, because a mark's own cursor is deleted with the mark.
                first = QTextCursor(min((mark.cursor for mark in marks), key=QTextCursor.position))
                self.first_mark = view, first
                if isinstance(view, CodeView):
                    view.verticalScrollBar().setValue(max(0, first.block().firstLineNumber() - 3))

    def mark_depth(self) -> int:
        """How far below the entry's top its first mark is."""
        if not self.first_mark or isinstance(self.first_mark[0], CodeView):
            return 0
        view, cursor = self.first_mark
        return view.mapTo(self, QPoint(0, view.cursorRect(cursor).top())).y()

    def paintEvent(self, event: QPaintEvent) -> None:
        fill = theme.color("accent", 0.08) if self.entry.kind == "prompt" else None
        outline = theme.color("warning", 0.6) if self._sought else None
        with paint.smooth(self) as painter:
            paint.draw_box(painter, self.rect().adjusted(self._indent, 0, 0, 0), fill, outline, radius=8)
            if self._indent:
                painter.fillRect(self._indent // 2, 0, 1, self.height(), theme.color("border"))


class Message(EntryView):
    def __init__(self, entry: Entry) -> None:
        super().__init__(entry, (12, 8))
        self._head = row(
            Label(speaker(entry), "strong", TONES.get(entry.kind, "muted")),
            Label(moment(entry.at, time.time()), "small", "faint"),
            STRETCH,
            CopyButton(lambda: inert(entry.text), "Copy this message"),
        )
        self.unfolded = len(entry.text) <= SHOWN_AT_FIRST
        more = None if self.unfolded else row(Button("Show all", self.unfold, small=True), STRETCH)
        self.turn: Turn | None = None  # that this prompt began, if it changed files
        self._foot = column(gap=0)
        self.add(self._head, *self._body(entry.text[:SHOWN_AT_FIRST]), more, self._foot)
        self._foot.hide()

    def show_turn(self, turn: Turn | None, files: Item) -> None:
        self.turn = turn
        self._foot.replace(files)
        self._foot.setVisible(bool(turn))

    def unfold(self) -> None:
        if not self.unfolded:
            self.unfolded = True
            self.replace(self._head, *self._body(self.entry.text), self._foot)
            self._foot.setVisible(bool(self.turn))

    def _body(self, text: str) -> list[QWidget]:
        if self.entry.kind == "prompt":
            return [Prose(inert(text))]
        pieces = parts(_OWN_BLOCK.sub(r"```\1\n\2\n```", inert(text)))
        return [Prose(piece) if isinstance(piece, list) else self._block(piece.content, piece.info) for piece in pieces]

    def _block(self, code: str, language: str) -> QWidget:
        if language not in _OWN_BLOCKS:
            return _code(code, language.partition(" ")[0])
        name, key, icon = _OWN_BLOCKS[language]
        line = found[1] if (found := re.search(rf'"{key}":\s*"((?:[^"\\]|\\.)*)"', code)) else code
        return StepView(
            self.entry.model_copy(update={"kind": "note", "text": code, "subagent": None}), (name, line, icon)
        )


class StepView(EntryView):
    def __init__(self, entry: Entry, look: tuple[str, str, str] | None = None) -> None:
        """`look` is the name, the line and the icon of a step inside a message."""
        super().__init__(entry, (0 if look else 12, 3))
        self._caret = Icon("caret-right", "faint", 12)
        path = entry.path.removeprefix(f"{entry.cwd}/") if entry.kind != "command" else ""
        style: theme.Style = "small" if entry.kind in ("note", "decision") else "mono"
        name, line, icon = look or (action(entry), path or entry.text[:500], ICONS[entry.kind])
        self._head = row(
            self._caret,
            Icon(icon, TONES.get(entry.kind, "faint"), 14),
            Label(name, "small", "muted"),
            (Label(line, style, "muted", path=bool(path)), 1),
            *self._marks(),
            gap=6,
        )
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._head.setCursor(Qt.CursorShape.PointingHandCursor)
        self.add(self._head)

    def unfold(self) -> None:
        entry = self.entry
        self.unfolded = True
        self._caret.set("caret-down")
        if entry.kind == "edit":
            given = _with_copy(DiffView(entry.text, entry.path, fit=CODE_LINES), entry.text)
        else:
            given = _code(entry.text or entry.path or entry.tool, "bash" if entry.kind == "command" else "")
        self.replace(self._head, given, _code(entry.output, "") if entry.output else None)

    def toggle(self) -> None:
        if not self.unfolded:
            return self.unfold()
        self.unfolded, self.first_mark = False, None
        self._caret.set("caret-right")
        return self.replace(self._head)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and event.position().y() <= self._head.geometry().bottom() + 3:
            self.toggle()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.toggle() if self.hasFocus() and event.key() in (*ENTER_KEYS, Qt.Key.Key_Space) else event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.hasFocus():
            with paint.smooth(self) as painter:
                paint.draw_box(painter, self.rect(), None, theme.color("accent"), radius=8)

    def _marks(self) -> list[Item]:
        entry, marks = self.entry, list[Item]()
        if entry.kind == "edit":
            added, removed = (f"\n{entry.text}".count(f"\n{sign}") for sign in "+-")
            marks += [Label(f"+{added}", "small", "success"), Label(f"−{removed}", "small", "danger")]
        if text := ending(entry):
            marks.append(Chip(text, "danger" if entry.outcome == "failed" else "warning"))
        return marks


def view_of(entry: Entry) -> EntryView:
    return Message(entry) if entry.kind in ("prompt", "reply") else StepView(entry)


def _code(text: str, language: str) -> QWidget:
    return _with_copy(CodeView(text.removesuffix("\n"), language, fit=CODE_LINES), text)


def _with_copy(view: QWidget, text: str) -> QWidget:
    return row((view, 1), column(CopyButton(lambda: inert(text)), STRETCH), gap=2, pad=(0, 0, 0, 4))


def _marks(view: QTextEdit | QPlainTextEdit, word: str) -> list[QTextEdit.ExtraSelection]:
    marks: list[QTextEdit.ExtraSelection] = []
    cursor = QTextCursor()
    while len(marks) < _MOST_MARKS and not (cursor := view.document().find(word, cursor)).isNull():
        mark = QTextEdit.ExtraSelection()
        mark.cursor = cursor
        mark.format.setBackground(theme.color("warning", 0.28))
        marks.append(mark)
    return marks
