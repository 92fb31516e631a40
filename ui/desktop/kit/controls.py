"""Buttons, choices and fields."""

from collections.abc import Callable, Mapping
from typing import Generic, Literal, TypeVar

from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QLineEdit, QMenu, QPlainTextEdit, QSizePolicy, QWidget

from talkak.ui.desktop.kit import paint, theme
from talkak.ui.desktop.kit.labels import tooltip
from talkak.ui.desktop.kit.layout import Box
from talkak.ui.text.values import one_line

Kind = Literal["normal", "primary", "danger", "ghost"]
ValueT = TypeVar("ValueT")
ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class Button(QAbstractButton):
    """With an icon and no text, give it a `tip`. A click leaves the keyboard where it was; Tab reaches it."""

    def __init__(
        self,
        text: str = "",
        on_click: Callable[[], object] | None = None,
        kind: Kind = "normal",
        *,
        icon: str = "",
        tip: str = "",
        small: bool = False,
    ) -> None:
        super().__init__()
        self._text, self._icon, self._kind, self._small, self._trailing = text, icon, kind, small, ""
        self._style: theme.Style = "small" if small else "strong"
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.set(text, tip=tip)
        if on_click:
            self.clicked.connect(lambda: on_click())

    def text(self) -> str:
        return self._text

    def set(self, text: str = "", icon: str | None = None, tip: str | None = None) -> None:
        self._text, self._icon = one_line(text), self._icon if icon is None else icon
        if tip is not None:
            self.setToolTip(tooltip(tip))
        self.setAccessibleName(self._text or tip or self.accessibleName())
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        height = theme.scaled(22 if self._small else 28)
        icons = theme.scaled(19) * bool(self._icon) + theme.scaled(14) * bool(self._trailing)
        width = min(paint.text_width(self._text, self._style), 320) + icons + 2 * self._padding()
        return QSize(width if self._text else height, height)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.click() if event.key() in ENTER_KEYS else super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        fill, outline, ink = self._colors()
        with paint.smooth(self) as painter:
            painter.setOpacity(1 if self.isEnabled() else 0.45)
            paint.draw_box(painter, self.rect(), fill, outline)
            if self.hasFocus():
                paint.draw_box(painter, self.rect(), None, theme.color("text" if self._kind == "primary" else "accent"))
            inner = self.rect().adjusted(self._padding(), 0, -self._padding(), 0)
            if self._icon:
                spot = QRect(inner.x() - 2, 0, theme.scaled(17), self.height()) if self._text else self.rect()
                paint.draw_icon(painter, spot, self._icon, ink, 14 if self._small else 16)
                inner.setLeft(inner.left() + theme.scaled(19))
            if self._trailing:
                paint.draw_icon(painter, QRect(inner.right() - 10, 0, 14, self.height()), self._trailing, "muted", 11)
                inner.setRight(inner.right() - theme.scaled(14))
            paint.draw_text(painter, inner, self._text, self._style, ink)

    def _padding(self) -> int:
        return 8 if self._small else 11

    def _colors(self) -> tuple[QColor, QColor | None, QColor]:
        lit = self.isEnabled() and (self.underMouse() + self.isDown())
        if self._kind == "primary":
            return theme.color("accent", 1 - 0.12 * lit), None, theme.color("on_accent")
        if self._kind == "danger":
            return theme.color("danger", 0.12 + 0.08 * lit), theme.color("danger", 0.3), theme.color("danger")
        if self._kind == "ghost":
            on = self.isChecked()
            return theme.color("text", 0.1 if on else 0.06 * lit), None, theme.color("text" if lit or on else "muted")
        return theme.color("text", 0.03 + 0.05 * lit), theme.color("text", 0.13), theme.color("text")


class CopyButton(Button):
    def __init__(self, text: Callable[[], str], tip: str = "Copy") -> None:
        super().__init__(kind="ghost", icon="copy", tip=tip, small=True)
        self._source = text
        self.clicked.connect(self._copy)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self._source())
        self.set(icon="check")

    def leaveEvent(self, event: object) -> None:
        self.set(icon="copy")


class Toggle(Button):
    """A choice that is on or off."""

    def __init__(self, text: str, on: bool = False, on_change: Callable[[bool], object] = lambda _: None) -> None:
        super().__init__(text, kind="ghost", small=True)
        self.setCheckable(True)
        self.setChecked(on)
        self.toggled.connect(self._show)
        self.clicked.connect(lambda: on_change(self.isChecked()))
        self._show()

    def _show(self) -> None:
        self.set(self._text, "check-square-fill" if self.isChecked() else "square")


class Segmented(Box, Generic[ValueT]):
    """A few choices side by side. `options` maps each value to its label."""

    def __init__(
        self, options: Mapping[ValueT, str], on_change: Callable[[ValueT], object], value: ValueT | None = None
    ) -> None:
        super().__init__(across=True, gap=2)
        self._on_change = on_change
        self._buttons = {option: Button(label, kind="ghost", small=True) for option, label in options.items()}
        for option, button in self._buttons.items():
            button.setCheckable(True)
            button.clicked.connect(lambda _=False, option=option: self.choose(option))
        self.add(*self._buttons.values())
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.set_value(value if value in options else next(iter(options)))  # type: ignore[arg-type]

    def set_value(self, value: ValueT) -> None:
        self.value = value
        for option, button in self._buttons.items():
            button.setChecked(option == value)

    def choose(self, value: ValueT) -> None:
        """Set the value and run `on_change`, as a click does."""
        self.set_value(value)
        self._on_change(value)


class Select(Button, Generic[ValueT]):
    """One choice from a menu. `options` maps each value to its label."""

    def __init__(
        self, options: Mapping[ValueT, str], on_change: Callable[[ValueT], object], value: ValueT | None = None
    ) -> None:
        super().__init__()
        self._on_change, self._trailing, self._style = on_change, "caret-down-bold", "body"
        self.value: ValueT = value  # type: ignore[assignment]
        self.set_options(options)
        self.clicked.connect(self._drop)

    def set_options(self, options: Mapping[ValueT, str]) -> None:
        self._options = dict(options)
        self.set_value(self.value if self.value in options else next(iter(options), self.value))

    def set_value(self, value: ValueT) -> None:
        self.value = value
        self.set(self._options.get(value, "–"))

    def choose(self, value: ValueT) -> None:
        """Set the value and run `on_change`, as a click does."""
        self.set_value(value)
        self._on_change(value)

    def _drop(self) -> None:
        def entry(value: ValueT) -> MenuEntry:
            return self._options[value], lambda: self.choose(value)

        show_menu(self, [entry(value) for value in self._options])


MenuEntry = tuple[str, Callable[[], object]] | None


def show_menu(anchor: QWidget, entries: list[MenuEntry], at: QPoint | None = None) -> QMenu:
    """Below `anchor`, or at a point on the screen. None is a separator."""
    menu = QMenu(anchor)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for entry in entries:
        if entry:
            menu.addAction(entry[0].replace("&", "&&")).triggered.connect(lambda _=False, run=entry[1]: run())
        else:
            menu.addSeparator()
    menu.popup(at or anchor.mapToGlobal(QPoint(0, anchor.height() + 2)))
    return menu


class LineEdit(QLineEdit):
    """Set `steers` to a list, and the arrow keys and Enter go there while the user types here."""

    def __init__(self, placeholder: str = "", text: str = "", *, icon: str = "") -> None:
        super().__init__(text)
        self._icon = icon
        self.steers: QWidget | None = None
        self.setPlaceholderText(placeholder)
        self.setAccessibleName(placeholder)
        self.setMinimumHeight(theme.scaled(28))
        self.setTextMargins(theme.scaled(20) if icon else 0, 0, 0, 0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steering = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown, *ENTER_KEYS)
        if self.steers and event.key() in steering:
            self.steers.keyPressEvent(event)
            event.accept()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._icon:
            with paint.smooth(self) as painter:
                paint.draw_icon(painter, QRect(7, 0, theme.scaled(18), self.height()), self._icon, "faint", 15)


class TextArea(QPlainTextEdit):
    """A few lines to type. Enter submits, and Shift+Enter makes a new line."""

    submitted = Signal(str)

    def __init__(self, placeholder: str = "", lines: int = 3) -> None:
        super().__init__()
        self.setPlaceholderText(placeholder)
        self.setAccessibleName(placeholder)
        self.setTabChangesFocus(True)
        self.setFixedHeight(lines * theme.metrics().lineSpacing() + 20)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ENTER_KEYS:
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
        else:
            self.submitted.emit(self.toPlainText())
