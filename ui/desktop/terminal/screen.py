"""A pane's screen on the canvas: the stream, the emulator behind it, and the history or the selection over it."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QClipboard, QGuiApplication, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from talkak.proto.bus.terminal_stream import stream_socket
from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.terminal.appearance import load_settings, painter_for
from talkak.ui.desktop.terminal.canvas import Canvas
from talkak.ui.desktop.terminal.cells import EMPTY, Cursor, Span
from talkak.ui.desktop.terminal.context import TerminalContext
from talkak.ui.desktop.terminal.engine.emulator import SCHEME_REPORTS, SYNCHRONIZED, Emulator
from talkak.ui.desktop.terminal.marks import Highlight
from talkak.ui.desktop.terminal.overlays import Overlays
from talkak.ui.desktop.terminal.pacing import Pacer
from talkak.ui.desktop.terminal.scrollback import Scrollback
from talkak.ui.desktop.terminal.selection import Selection
from talkak.ui.desktop.terminal.stream import TerminalStream

RESIZE_MILLISECONDS = 60  # each resize makes an agent draw its whole conversation again


class PaneScreen(Canvas):
    def __init__(self, context: TerminalContext, pane: str) -> None:
        super().__init__()
        self.context, self.pane = context, pane
        self.emulator = self.shown = Emulator(80, 24)
        self.emulator.listen(
            self._reply, QGuiApplication.clipboard().setText, lambda: QApplication.alert(self.window())
        )
        self.stream = TerminalStream(self, stream_socket(context.bus.home), pane, self._received)
        self.pacer = Pacer(self.refresh, lambda: self.emulator.mode(SYNCHRONIZED))
        self.scrollback = Scrollback(self, context.bus, pane)
        self.overlays = Overlays(self, self.scrollback)
        self.selection: Selection | None = None
        self.cursor_at: Cursor | None = None
        self._attached = self._closed = False
        self._resizing = QTimer(self, singleShot=True)
        self._resizing.timeout.connect(self._fit)
        self.scrollback.changed.connect(self._scrolled)
        theme.events.changed.connect(self.restyle)
        self.rescaled.connect(self.restyle, Qt.ConnectionType.QueuedConnection)
        context.config_changed.connect(self.restyle)
        self.restyle()

    def shutdown(self) -> None:
        self._closed = True
        self.stream.close()
        self.pacer.cancel()

    def restyle(self) -> None:
        self.settings = load_settings(self.context)
        self.ratio = self.devicePixelRatioF()
        self.painter = painter_for(self.ratio, self.context, self.settings)
        self.emulator.set_colours(self.painter.palette.foreground, self.painter.palette.background)
        if self.emulator.mode(SCHEME_REPORTS):
            self._reply(b"\x1b[?997;1n" if theme.current().dark else b"\x1b[?997;2n")
        self._resizing.start(RESIZE_MILLISECONDS)
        self.update()
        self.refresh()

    def refresh(self) -> None:
        """Draw what has changed. A hidden pane only keeps its emulator up to date."""
        if not isValid(self) or not self.isVisible():
            return
        shown, before = self.scrollback.snapshot or self.emulator, self.grid
        self.grid = (before + [EMPTY] * (shown.rows - len(before)))[: shown.rows]
        for index, row in shown.changes(everything=shown is not self.shown):
            self.grid[index] = row
        if self.selection and (shown is not self.shown or (shown is self.emulator and self.grid != before)):
            self.selection.verify(shown)
        self.shown, self.columns, self.top = shown, shown.columns, self.scrollback.top
        self.cursor_at = shown.cursor() if shown is self.emulator else None
        self.present(self.cursor_at, self.marks())

    def marks(self) -> list[tuple[Span, Highlight]]:
        marks = self.overlays.find_bar.marks(self.top, len(self.grid)) if self.overlays.find_bar else []
        return [*marks, (self.selection.span, Highlight.SELECTED)] if self.selection and self.selection.span else marks

    def screen_text(self) -> str:
        """The rows in view, as they were last drawn."""
        return "\n".join("".join(row.texts()).rstrip(" ") for row in self.grid).rstrip("\n")

    def select(self, selection: Selection | None) -> None:
        self.selection = selection
        if selection:
            selection.text = ""
            selection.measure(self.scrollback.snapshot or self.emulator)
        self.refresh()

    def finish_selection(self) -> None:
        """Only tmux knows for sure which rows wrap, so the text is read again from its history."""

        def read() -> None:
            if selection is self.selection and selection:
                selection.read(self.scrollback.snapshot or self.emulator)
                if selection.text and QGuiApplication.clipboard().supportsSelection():
                    QGuiApplication.clipboard().setText(selection.text, QClipboard.Mode.Selection)

        if (selection := self.selection) and selection.span:
            if not self.scrollback.snapshot:
                selection.read(self.emulator)
            self.scrollback.with_snapshot(read)
        else:
            self.scrollback.settle()

    def return_to_live(self) -> None:
        if self.selection or self.scrollback.in_use:
            self.selection = None
            self.scrollback.leave()

    def showEvent(self, event: QShowEvent) -> None:
        self._resizing.start(0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resizing.start(RESIZE_MILLISECONDS if self._attached else 0)
        self.overlays.arrange()

    def _fit(self) -> None:
        if self._closed or not self.isVisible():
            return
        size = self.fitting_size()
        if not self._attached or size != (self.emulator.columns, self.emulator.rows):
            self._attached = True
            self.return_to_live()
            self.emulator.resize(*size)
            self.stream.set_size(*size)
        self.refresh()

    def _received(self, data: bytes) -> None:
        self.emulator.feed(data)
        if self.scrollback.snapshot:
            self.overlays.note_output()
        elif self.isVisible():
            self.pacer.output(data.count(b"\n") / self.emulator.rows)
        if self.pacer.racing or not self.isVisible():
            self.stream.gather()

    def _reply(self, data: bytes) -> None:
        self.stream.reply(data)

    def _scrolled(self) -> None:
        bar = self.overlays.find_bar
        if bar and not bar.isHidden() and not self.scrollback.in_use:
            bar.dismiss()
        self.overlays.arrange()
        self.refresh()
