"""Text, icons, chips and meters."""

import html
from collections.abc import Callable

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QHelpEvent, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QLabel, QSizePolicy, QToolTip, QWidget

from talkak.ui.desktop.kit import paint, theme
from talkak.ui.desktop.kit.theme import Style, Tone
from talkak.ui.text.values import inert, one_line


def tooltip(text: str) -> str:
    """Plain text for `setToolTip`, which would take anything that looks like HTML for HTML."""
    wrap = "pre-wrap" if len(text) > 60 else "pre"
    return f"<p style='white-space:{wrap}'>{html.escape(inert(text[:2000]))}</p>" if text else ""


class Label(QWidget):
    """One line. It gives way when room is short, and then shows the whole text as its tooltip."""

    def __init__(self, text: str = "", style: Style = "body", tone: Tone = "text", *, path: bool = False) -> None:
        super().__init__()
        self._text, self._style, self._tone = "", style, tone
        self.elide = Qt.TextElideMode.ElideMiddle if path else Qt.TextElideMode.ElideRight
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.set(text)

    def text(self) -> str:
        return self._text

    def set(self, text: str, tone: Tone | None = None) -> None:
        shown = (one_line(text[: 4 * paint.MAX_LINE]), tone or self._tone)
        if shown != (self._text, self._tone):
            self._text, self._tone = shown
            self.setAccessibleName(self._text)
            self.updateGeometry()
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(paint.text_width(self._text, self._style), theme.metrics(self._style).height() + 2)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(24, 1000))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and not self.toolTip() and self.sizeHint().width() > self.width():
            QToolTip.showText(event.globalPos(), tooltip(self._text), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.smooth(self) as painter:
            paint.draw_text(painter, self.rect(), self._text, self._style, self._tone, elide=self.elide)


class Text(QLabel):
    """A paragraph that wraps. Pass `selectable=False` inside something that is clicked."""

    def __init__(self, text: str = "", style: Style = "body", tone: Tone = "text", *, selectable: bool = True) -> None:
        super().__init__()
        self._style = style
        self.setProperty("tone", tone)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setMinimumWidth(24)  # without this, one long word would widen the window
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        if selectable:
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        theme.events.changed.connect(self._restyle)
        self._restyle()
        self.set(text)

    def set(self, text: str, tone: Tone | None = None) -> None:
        self.setText(inert(text))
        if tone:
            self.setProperty("tone", tone)  # the style sheet gives the colour
            self.style().polish(self)

    def _restyle(self) -> None:
        self.setFont(theme.font(self._style))


class Icon(QWidget):
    def __init__(self, name: str, tone: Tone = "muted", size: int = 16) -> None:
        super().__init__()
        self._name, self._tone, self._size = name, tone, size
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def set(self, name: str, tone: Tone | None = None) -> None:
        self._name, self._tone = name, tone or self._tone
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(theme.scaled(self._size + 2), theme.scaled(self._size + 2))

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.smooth(self) as painter:
            paint.draw_icon(painter, self.rect(), self._name, self._tone, self._size)


class Chip(QAbstractButton):
    """A short tinted label; with `on_click`, a button too."""

    def __init__(
        self,
        text: str,
        tone: Tone = "muted",
        icon: str = "",
        on_click: Callable[[], object] | None = None,
        tip: str = "",
    ) -> None:
        super().__init__()
        self._text, self._tone, self._icon, self._on_click = text, tone, icon, on_click
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if on_click else Qt.FocusPolicy.NoFocus)
        self.setToolTip(tooltip(tip))
        if on_click:
            self.setCursor(Qt.CursorShape.PointingHandCursor)
            self.setAttribute(Qt.WidgetAttribute.WA_Hover)
            self.clicked.connect(lambda: on_click())
        self.set(text)

    def text(self) -> str:
        return self._text

    def set(self, text: str, tone: Tone | None = None, icon: str | None = None) -> None:
        self._text, self._tone, self._icon = one_line(text), tone or self._tone, self._icon if icon is None else icon
        self.setAccessibleName(self._text)
        self.updateGeometry()
        self.update()

    def hitButton(self, pos: QPoint) -> bool:
        """Without an action of its own, it lets a click through to what it sits on."""
        return bool(self._on_click) and super().hitButton(pos)

    def sizeHint(self) -> QSize:
        return QSize(paint.chip_width(self._text, self._icon), theme.scaled(paint.CHIP_HEIGHT))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(theme.scaled(22 if self._icon else 40), 1000))

    def paintEvent(self, event: QPaintEvent) -> None:
        lit = bool(self._on_click) and (self.underMouse() or self.hasFocus())
        cramped = self._icon and self.width() < min(self.sizeHint().width(), theme.scaled(56))
        with paint.smooth(self) as painter:
            paint.draw_chip(painter, self.rect(), "" if cramped else self._text, self._tone, self._icon, lit)


class Meter(QWidget):
    """A thin bar. A `share` of None is unknown, and leaves it empty."""

    def __init__(self, share: float | None = None, tone: Tone = "accent", width: int = 0) -> None:
        super().__init__()
        self.share, self._tone = share, tone
        self.setFixedHeight(4)
        if width:
            self.setFixedWidth(width)
        else:
            self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def set(self, share: float | None, tone: Tone | None = None) -> None:
        self.share, self._tone = share, tone or self._tone
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.smooth(self) as painter:
            paint.draw_box(painter, self.rect(), theme.color("text", 0.1), radius=2)
            if self.share:
                filled = QRect(0, 0, max(4, round(self.width() * min(1, self.share))), self.height())
                paint.draw_box(painter, filled, theme.color(self._tone), radius=2)
