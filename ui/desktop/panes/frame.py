"""One pane: its header, its terminal, and an offer when its program has ended or its agent was lost."""

from functools import partial

from PySide6.QtCore import QPointF, QRect, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from talkak.ui.desktop import menus
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit import paint, theme
from talkak.ui.desktop.kit.controls import Button, MenuEntry
from talkak.ui.desktop.kit.labels import Label
from talkak.ui.desktop.kit.layout import row
from talkak.ui.desktop.panes import header
from talkak.ui.desktop.terminal.links import find_file, link_at
from talkak.ui.desktop.terminal.view import TerminalView

RADIUS = 8
FOOT = 5  # keeps the terminal's square corners inside the round ones
OFFER_HEIGHT = 36
SETTLE_MILLISECONDS = 600

Offer = tuple[str, theme.Tone, tuple[tuple[str, str], ...]]  # what happened, and each button's text and command


class PaneFrame(QWidget):
    def __init__(self, api: FeatureApi, pane: str, parent: QWidget) -> None:
        super().__init__(parent)
        self._api, self.pane = api, pane
        self._offered: Offer | None = None
        self._offer_parts: list[QWidget] = []
        self._ring: tuple[theme.Tone | theme.Ground, float] = ("border", 1)
        self.header, self.view = header.PaneHeader(api, pane), TerminalView(api.terminal_context, pane)
        self.offer = row(gap=6, pad=(10, 1, 6, 0))
        for part in (self.header, self.view, self.offer):
            part.setParent(self)
        # Not by Tab, which is also how Qt passes the keyboard on when some other widget goes.
        self.view.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocusProxy(self.view)
        # No event tells of a new folder or program, but the screen changes with either.
        self._settled = QTimer(self, singleShot=True, interval=SETTLE_MILLISECONDS)
        self._settled.timeout.connect(self._look_again)
        self.view.drawn.connect(self._settled.start)
        theme.events.changed.connect(self._place)

    def refresh(self) -> None:
        api = self._api
        self.header.refresh()
        current = bool(api.place.pane and api.place.pane.id == self.pane and api.place.tab != self.pane)
        ring: tuple[theme.Tone | theme.Ground, float] = ("accent", 0.7) if current else ("border", 1)
        if api.model.attention(self.pane) in ("blocked", "question"):
            ring = ("warning", 0.9 if current else 0.45)
        offer = self._offer()
        if offer and offer != self._offered:
            buttons = [
                Button(text, partial(api.run, command, pane=self.pane), "normal" if index else "primary", small=True)
                for index, (text, command) in enumerate(offer[2])
            ]
            self._offer_parts = [Label(offer[0], "small", offer[1]), *buttons]
            self.offer.replace((self._offer_parts[0], 1), *buttons)
        self.offer.setVisible(bool(offer))
        if (ring, offer) != (self._ring, self._offered):
            self._ring, self._offered = ring, offer
            self._place()
            self.update(self.visibleRegion() - self.view.geometry())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._api.navigator.show_pane(self.pane)
        menus.show_pane_menu(self._api, event.globalPos(), self._why_entry(event))

    def _why_entry(self, event: QContextMenuEvent) -> MenuEntry:
        view, point = self.view, self.view.mapFrom(self, event.pos())
        on_text = view.grid and view.rect().contains(point)
        link = link_at(view.grid, view.top, view.columns, view.place_at(QPointF(point))) if on_text else None
        if not link or not link.path:
            return None

        def explain(path: str) -> None:
            self._api.run("why.open", path=path, line=max(1, int(link.line)))

        return f"Why {link.path}:{link.line}?", partial(find_file, view.context, self.pane, link, explain)

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.smooth(self) as painter:
            paint.draw_box(painter, self.rect(), theme.color("terminal"), radius=RADIUS)
            for y in (self.header.geometry().bottom(), *([self.offer.y()] if self._offered else [])):
                painter.fillRect(QRect(1, y, self.width() - 2, 1), theme.color("border", 0.6))
            paint.draw_box(painter, self.rect(), None, theme.color(*self._ring), RADIUS)

    def _place(self) -> None:
        width, top = max(0, self.width() - 2), theme.scaled(header.HEIGHT)
        bottom = self.height() - (theme.scaled(OFFER_HEIGHT) if self._offered else FOOT)
        self.header.setGeometry(1, 1, width, top)
        self.view.setGeometry(1, top + 1, width, max(0, bottom - top - 1))
        self.offer.setGeometry(1, bottom, width, theme.scaled(OFFER_HEIGHT) - 1)
        # In a narrow pane, what happened and the first button matter most; the palette has the others.
        room = width - 10
        for index, part in enumerate(self._offer_parts):
            room -= part.sizeHint().width() + 6
            part.setVisible(index < 2 or room >= 0)

    def _offer(self) -> Offer | None:
        api = self._api
        status, terminal = api.model.statuses.get(self.pane), api.model.terminals.get(self.pane)
        if status and status.resumable:
            several = sum(other.resumable for other in api.model.statuses.values()) > 1
            buttons = (("Resume", "pane.resume"), ("Resume all", "pane.resume_all"))
            return "Conversation cut off", "muted", buttons[: 1 + several]
        if api.model.state(self.pane) != "exited":
            return None
        code = terminal.exit_code if terminal else None
        again = [("Run again", "pane.rerun")] if api.model.panes[self.pane].command else []
        said = "The program is gone" if code is None else f"Exited with code {code}"
        return said, "danger" if code else "muted", (("Open a shell", "pane.reopen"), *again, ("Close", "pane.close"))

    def _look_again(self) -> None:
        if self._api.model.state(self.pane) == "shell":
            self._api.model.look_at_terminals()
