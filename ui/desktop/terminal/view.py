"""The terminal widget: the keyboard, input methods, the clipboard and the mouse, on top of a pane's screen."""

from PySide6.QtCore import QEvent, QMimeData, QRectF, Qt
from PySide6.QtGui import (
    QClipboard,
    QContextMenuEvent,
    QDragEnterEvent,
    QDropEvent,
    QFocusEvent,
    QGuiApplication,
    QInputMethodEvent,
    QKeyEvent,
    QMouseEvent,
    QWheelEvent,
)

from talkak.proto.bus.terminal_stream import Frame, check_paste
from talkak.proto.errors import TalkakError
from talkak.ui.desktop.terminal.canvas import RIGHT
from talkak.ui.desktop.terminal.cells import Place, Span
from talkak.ui.desktop.terminal.context import TerminalContext
from talkak.ui.desktop.terminal.engine.emulator import APPLICATION_CURSOR, FOCUS_REPORTS
from talkak.ui.desktop.terminal.keys import encode_key
from talkak.ui.desktop.terminal.marks import Highlight
from talkak.ui.desktop.terminal.pasting import can_paste, text_to_paste
from talkak.ui.desktop.terminal.pointer import Pointer
from talkak.ui.desktop.terminal.screen import PaneScreen
from talkak.ui.desktop.terminal.selection import Selection, Unit

Query = Qt.InputMethodQuery
_HINTS = Qt.InputMethodHint.ImhNoAutoUppercase | Qt.InputMethodHint.ImhNoPredictiveText


class TerminalView(PaneScreen):
    def __init__(self, context: TerminalContext, pane: str) -> None:
        super().__init__(context, pane)
        self._pointer = Pointer(self)
        self._complained = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
        self.setInputMethodHints(_HINTS)
        self.setAcceptDrops(True)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.IBeamCursor)
        self.setAccessibleName("Terminal")

    def send(self, data: bytes, kind: Frame = Frame.INPUT) -> None:
        """Send what the user typed or did to the pane."""
        sent = self.stream.send(kind, data)
        self.pacer.typed()
        if not sent and not self._complained:
            self.context.bus.complain("The pane is not connected, so that was not typed. It reconnects by itself.")
        self._complained = not sent

    def selected_text(self) -> str:
        return self.selection.text if self.selection else ""

    def copy(self) -> None:
        def copy() -> None:
            if text := self.selected_text():
                QGuiApplication.clipboard().setText(text)

        self.scrollback.with_snapshot(copy) if self.scrollback.in_use else copy()

    def paste(self, mode: QClipboard.Mode = QClipboard.Mode.Clipboard) -> None:
        if data := QGuiApplication.clipboard().mimeData(mode):
            self._paste(data)

    def paste_text(self, text: str) -> None:
        data = QMimeData()
        data.setText(text)
        self._paste(data)

    def select_all(self) -> None:
        def select() -> None:
            self.select(Selection(Place(-self.scrollback.lines, 0), Place(len(self.grid) - 1, 0), Unit.LINE))
            self.finish_selection()

        self.scrollback.with_snapshot(select)

    def find_text(self) -> None:
        self.overlays.find(self.selected_text().partition("\n")[0][:200])

    def scroll_pages(self, pages: float) -> None:
        self.scrollback.scroll_by(round(pages * max(len(self.grid) - 1, 1)))

    def marks(self) -> list[tuple[Span, Highlight]]:
        link = self._pointer.link
        return [*super().marks(), (link.span, Highlight.UNDERLINED)] if link else super().marks()

    def focusNextPrevChild(self, forward: bool) -> bool:
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        application, option_as_alt = self.emulator.mode(APPLICATION_CURSOR), self.settings.option_as_alt
        if data := encode_key(event, application=application, option_as_alt=option_as_alt):
            self.send(data)
            self.return_to_live()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._pointer.hover(None)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        if committed := event.commitString():
            self.send(committed.encode(errors="replace"))
        self.preedit = event.preeditString()
        carets = (found.start for found in event.attributes() if found.type == QInputMethodEvent.AttributeType.Cursor)
        self.preedit_caret = next(carets, len(self.preedit))
        if committed or self.preedit:
            self.return_to_live()
        self.refresh()
        QGuiApplication.inputMethod().update(Query.ImCursorRectangle)

    def inputMethodQuery(self, query: Query) -> object:
        if query == Query.ImCursorRectangle:
            return self.cell_rect(*self.cursor_at[:2]).toRect() if self.cursor_at else QRectF().toRect()
        return super().inputMethodQuery(query)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._report_focus(b"\x1b[I")

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.preedit = ""
        self._report_focus(b"\x1b[O")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer.press(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.overlays.point_at_edge(event.position().x() > self.width() - 3 * RIGHT)
        self._pointer.move(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pointer.release(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._pointer.wheel(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer.hover(None)
        self.overlays.point_at_edge(False)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        event.setAccepted(by_mouse and self._pointer.is_for_program(event.modifiers()))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.setAccepted(can_paste(event.mimeData()))

    def dropEvent(self, event: QDropEvent) -> None:
        self._paste(event.mimeData())
        self.setFocus()
        event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the source would delete the file
        event.accept()

    def _paste(self, data: QMimeData) -> None:
        try:
            text = text_to_paste(data, self.context.bus.home.runtime / "pasted").encode(errors="replace")
            check_paste(len(text))
        except TalkakError as error:
            self.context.bus.complain(error)
            return
        if text:
            QGuiApplication.inputMethod().commit()
            self.send(text, Frame.PASTE)
            self.return_to_live()

    def _report_focus(self, report: bytes) -> None:
        # One write of the whole sequence: its first byte alone would be Esc, and interrupt an agent.
        if self.emulator.mode(FOCUS_REPORTS):
            self.stream.send(Frame.REPORT, report)
        self.pacer.output()
