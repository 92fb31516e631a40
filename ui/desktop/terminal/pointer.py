"""The mouse: for the program if it asks for it and Shift is not held, or else to select, scroll and follow links."""

from time import monotonic
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPointF, Qt, QTimer
from PySide6.QtGui import QClipboard, QGuiApplication, QMouseEvent, QSinglePointEvent, QWheelEvent

from talkak.ui.desktop.terminal.cells import Place, Span
from talkak.ui.desktop.terminal.engine.emulator import APPLICATION_CURSOR, MOUSE_CLICKS, MOUSE_DRAGS, MOUSE_MOVES
from talkak.ui.desktop.terminal.engine.text import hyperlink_at
from talkak.ui.desktop.terminal.keys import CONTROL, Modifier, cursor_key
from talkak.ui.desktop.terminal.links import TerminalLink, link_at, open_link
from talkak.ui.desktop.terminal.selection import Selection, Unit

if TYPE_CHECKING:
    from talkak.ui.desktop.terminal.view import TerminalView

Button = Qt.MouseButton
HOLD = "selection"
NOTCH, ROWS_PER_NOTCH = 120, 3
GESTURE_SECONDS = 0.3  # wheel events this close need no new look at whether the program is full-screen
AUTOSCROLL_MILLISECONDS = 40
_BUTTONS = {Button.LeftButton: 0, Button.MiddleButton: 1, Button.RightButton: 2}
_NO_BUTTON, _MOTION, _WHEEL = 3, 32, 64


class Pointer(QObject):
    def __init__(self, view: "TerminalView") -> None:
        super().__init__(view)
        self._view = view
        self.link: TerminalLink | None = None
        self._selecting = self._reporting = False
        self._position = QPointF()
        self._last_place = Place(-1, -1)
        self._clicks, self._clicked_at, self._clicked = 0, 0.0, Place(-1, -1)
        self._wheel, self._turned_at = 0.0, 0.0
        self._autoscroll = QTimer(self, interval=AUTOSCROLL_MILLISECONDS)
        self._autoscroll.timeout.connect(self._scroll_on)

    def is_for_program(self, modifiers: Qt.KeyboardModifier) -> bool:
        view = self._view
        asked = any(map(view.emulator.mode, (MOUSE_CLICKS, MOUSE_DRAGS, MOUSE_MOVES)))
        return asked and not view.top and not modifiers & Modifier.ShiftModifier

    def press(self, event: QMouseEvent) -> None:
        view, button = self._view, event.button()
        self.hover(event)
        if self.link and button == Button.LeftButton:
            open_link(view.context, view.pane, self.link, view.settings.editor)
        elif button in _BUTTONS and self.is_for_program(event.modifiers()):
            self._reporting = True
            view.select(None)
            self._report(event, _BUTTONS[button])
        elif button == Button.MiddleButton:
            view.paste(QClipboard.Mode.Selection)
        elif button == Button.LeftButton:
            self._begin_selecting(event)

    def move(self, event: QMouseEvent) -> None:
        view = self._view
        if self._selecting:
            self._position = event.position()
            self._extend()
            if not self._autoscroll.isActive():
                self._autoscroll.start()
            return
        self.hover(event)
        held = next((code for button, code in _BUTTONS.items() if event.buttons() & button), _NO_BUTTON)
        dragging = self._reporting and view.emulator.mode(MOUSE_DRAGS)
        wanted = dragging or (view.emulator.mode(MOUSE_MOVES) and self.is_for_program(event.modifiers()))
        if wanted and view.place_at(event.position()) != self._last_place:
            self._report(event, held + _MOTION)

    def release(self, event: QMouseEvent) -> None:
        if self._reporting and event.button() in _BUTTONS:
            self._reporting = bool(event.buttons())
            self._report(event, _BUTTONS[event.button()], "m")
        elif self._selecting and event.button() == Button.LeftButton:
            self._selecting = False
            self._autoscroll.stop()
            self._view.scrollback.holds.discard(HOLD)
            self._view.finish_selection()

    def wheel(self, event: QWheelEvent) -> None:
        view, for_program = self._view, self.is_for_program(event.modifiers())
        if event.pixelDelta().y() and event.phase() != Qt.ScrollPhase.NoScrollPhase:  # a touchpad
            self._wheel += event.pixelDelta().y() / view.cell_rect(0, 0).height()
        else:
            self._wheel += event.angleDelta().y() / NOTCH * (1 if for_program else ROWS_PER_NOTCH)
        up = int(self._wheel)
        self._wheel -= up
        if for_program:
            for _ in range(abs(up)):
                self._report(event, _WHEEL + (up < 0))
        elif up:
            self._turn(up)

    def hover(self, event: QSinglePointEvent | None) -> None:
        """Underline the link under the pointer while Ctrl, or Cmd on macOS, is held."""
        view, link = self._view, None
        if event and event.modifiers() & Modifier.ControlModifier and view.grid:
            place = view.place_at(event.position())
            link = link_at(view.grid, view.top, view.columns, place)
            if target := hyperlink_at(view.shown, place):
                link = TerminalLink(link.span if link else Span(place, place), url=target)
        if link != self.link:
            self.link = link
            view.setCursor(Qt.CursorShape.PointingHandCursor if link else Qt.CursorShape.IBeamCursor)
            view.overlays.show_target(link.url if link else "")
            view.refresh()

    def _turn(self, up: int) -> None:
        """A full-screen program has no history, and gets arrow keys. Only tmux knows which kind runs."""
        scrollback, now = self._view.scrollback, monotonic()

        def turn() -> None:
            if scrollback.full_screen:
                key = cursor_key("A" if up > 0 else "B", self._view.emulator.mode(APPLICATION_CURSOR))
                self._view.send(key.encode() * abs(up))
            else:
                scrollback.scroll_by(-up)

        turn() if scrollback.in_use or now < self._turned_at + GESTURE_SECONDS else scrollback.measure(turn)
        self._turned_at = now

    def _report(self, event: QSinglePointEvent, code: int, final: str = "M") -> None:
        """tmux always asks for this encoding, and gives the program the one that it wants."""
        row, column = self._last_place = self._view.place_at(event.position())
        code += 8 * bool(event.modifiers() & Modifier.AltModifier) + 16 * bool(event.modifiers() & CONTROL)
        self._view.send(f"\x1b[<{code};{column + 1};{row - self._view.top + 1}{final}".encode())

    def _begin_selecting(self, event: QMouseEvent) -> None:
        view, now = self._view, monotonic()
        self._selecting, self._position, cell = True, event.position(), view.place_at(event.position())
        again = (
            cell == self._clicked
            and now - self._clicked_at < QGuiApplication.styleHints().mouseDoubleClickInterval() / 1000
        )
        self._clicks, self._clicked_at, self._clicked = self._clicks % 3 + 1 if again else 1, now, cell
        extending = event.modifiers() & Modifier.ShiftModifier and not self.is_for_program(Modifier.NoModifier)
        if not (extending and view.selection and self._clicks == 1):
            anchor = view.place_at(event.position(), between=self._clicks == 1)
            view.select(Selection(anchor, anchor, Unit(self._clicks)))
        self._extend()

    def _extend(self) -> None:
        view = self._view
        if selection := view.selection:
            selection.head = view.place_at(self._position, between=selection.unit is Unit.CHARACTER)
            view.select(selection)
            if selection.span and HOLD not in view.scrollback.holds:
                view.scrollback.holds.add(HOLD)
                view.scrollback.with_snapshot(lambda: view.select(view.selection))

    def _scroll_on(self) -> None:
        """While a drag is above or below the pane, the faster the further."""
        y, height = self._position.y(), self._view.height()
        if beyond := min(y, 0) + max(y - height, 0):
            self._view.scrollback.scroll_by(int(beyond / 12) + (1 if beyond > 0 else -1))
            self._extend()
