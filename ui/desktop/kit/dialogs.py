"""Dialogs, drawn inside the window. None of them blocks: each calls back."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPaintEvent
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from talkak.ui.desktop.kit import paint, theme
from talkak.ui.desktop.kit.controls import ENTER_KEYS, Button, LineEdit
from talkak.ui.desktop.kit.labels import Text
from talkak.ui.desktop.kit.layout import STRETCH, Item, column, discard, row


class Sheet(QWidget):
    """Shows `content` over the dimmed window and keeps the keyboard, until Esc or a click outside."""

    closed = Signal()
    gives_way = True  # a shortcut closes it and runs; otherwise shortcuts do nothing while it is open

    def __init__(self, parent: QWidget, content: QWidget, width: int = 440) -> None:
        window = parent.window()
        super().__init__(window)
        self._content, self._width, self._before = content, theme.scaled(width), window.focusWidget()
        content.setParent(self)
        window.installEventFilter(self)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._place()
        self.show()
        self.setFocus()
        self.focusNextPrevChild(True)

    @staticmethod
    def over(window: QWidget) -> "Sheet | None":
        """The topmost one that is open."""
        return next((c for c in reversed(window.children()) if isinstance(c, Sheet) and not c.isHidden()), None)

    def dismiss(self) -> None:
        if self.isHidden():
            return
        if self._before and isValid(self._before) and self._before.isVisible():
            self._before.setFocus()
        else:
            self.window().setFocus()
        discard(self)
        self.closed.emit()

    def focusNextPrevChild(self, forward: bool) -> bool:
        stops = [
            widget
            for widget in self.findChildren(QWidget)
            if widget.isVisible() and widget.isEnabled() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        ]
        if stops:
            here = next((index for index, stop in enumerate(stops) if stop.hasFocus()), -1 if forward else 0)
            stops[(here + (1 if forward else -1)) % len(stops)].setFocus(Qt.FocusReason.TabFocusReason)
        return True

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._place()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._content.geometry().contains(event.position().toPoint()):
            self.dismiss()

    def paintEvent(self, event: QPaintEvent) -> None:
        frame, dark = self._content.geometry(), theme.current().dark
        with paint.smooth(self) as painter:
            painter.fillRect(self.rect(), theme.color("sidebar", 0.6) if dark else theme.color("text", 0.18))
            paint.draw_raised(painter, frame)

    def _place(self) -> None:
        room = self.window().rect()
        self.setGeometry(room)
        width = min(self._width, room.width() - 32)
        wanted = self._content.heightForWidth(width)
        height = min(wanted if wanted > 0 else self._content.sizeHint().height(), room.height() - 48)
        top = min(room.height() // 6, (room.height() - height) // 2)
        self._content.setGeometry(QRect((room.width() - width) // 2, top, width, height))
        self.update()


class Dialog(Sheet):
    """A title, `items`, and two buttons. It closes when `on_accept` has run, unless that returns False."""

    gives_way = False

    def __init__(
        self,
        parent: QWidget,
        title: str,
        *items: Item,
        action: str,
        on_accept: Callable[[], object],
        danger: bool = False,
        width: int = 440,
        cancel: str = "Cancel",
        wary: bool = False,
    ) -> None:
        """With an empty `cancel`, there is one button. With `wary`, Enter cancels, and `action` needs its button."""
        self._on_accept = on_accept
        self.title, self.problem = Text(title, "heading"), Text(style="small", tone="danger")
        self.problem.hide()
        self.accept_button = Button(action, self.accept, "danger" if danger else "normal" if wary else "primary")
        other = Button(cancel, self.dismiss, "primary" if wary else "normal") if cancel else None
        self.default_button = other if wary and other else self.accept_button
        buttons = row(STRETCH, other, self.accept_button)
        super().__init__(parent, column(self.title, *items, self.problem, 4, buttons, gap=10, pad=18), width)
        if wary or (other and other.hasFocus()):
            self.default_button.setFocus()

    def accept(self) -> None:
        if self._on_accept() is not False:
            self.dismiss()

    def complain(self, problem: object) -> None:
        """Say what is wrong with the input."""
        self.problem.set(str(problem))
        self.problem.show()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.default_button.click() if event.key() in ENTER_KEYS else super().keyPressEvent(event)


def confirm(
    parent: QWidget, title: str, detail: str, action: str, on_yes: Callable[[], object], *, danger: bool = True
) -> Dialog:
    return Dialog(parent, title, Text(detail, tone="muted"), action=action, on_accept=on_yes, danger=danger)


def tell(parent: QWidget, title: str, detail: Item) -> None:
    """In a dialog, because a toast would be gone before a command or a path was copied from it."""
    Dialog(parent, title, detail, action="OK", on_accept=lambda: None, width=560, cancel="").accept_button.setFocus()


def prompt(
    parent: QWidget, title: str, action: str, on_text: Callable[[str], object], text: str = "", placeholder: str = ""
) -> Dialog:
    field = LineEdit(placeholder, text)
    field.setMaxLength(200)
    field.selectAll()
    return Dialog(parent, title, field, action=action, on_accept=lambda: on_text(field.text()))
