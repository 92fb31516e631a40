"""The line over a pane: its state, its name, what it is at, and its badges."""

from functools import partial

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QSizePolicy

from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.indicators import Badge
from talkak.ui.desktop.kit import dragging, theme
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.labels import Chip, Icon, Label
from talkak.ui.desktop.kit.layout import Box, row

HEIGHT = 30
ICON_CHIP = 22
QUIET = ("muted", "faint")
NAME = 380  # the most that a name takes before any badge gets room
ROOMY = 560  # from this width on, the buttons stay when the mouse leaves


class PaneHeader(Box):
    def __init__(self, api: FeatureApi, pane: str) -> None:
        super().__init__(across=True, gap=7, pad=(8, 0, 4, 0))
        self._api, self._pane, self._pressed_at = api, pane, QPoint()
        self._badges: list[Badge] = []
        self._chips: list[Chip] = []
        self.icon, self.title = Icon("terminal", size=14), Label(style="strong")
        self.state, self.note = Label(style="small"), Label(style="small", tone="faint")
        self.note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._zoom = self._button("pane.zoom")
        self._splits = row(self._button("pane.split_right"), self._button("pane.split_down"), gap=0)
        self._marks, self._buttons = row(gap=4), row(self._splits, self._zoom, self._button("pane.close"), gap=0)
        self.add(self.icon, self.title, self.state, (self.note, 1), self._marks, self._buttons)

    def refresh(self) -> None:
        api, pane = self._api, self._pane
        label, tone, icon = api.indicators.look(pane)
        self.icon.set(icon, tone)
        self.title.set(api.model.pane_title(pane), "text" if self._current() else "muted")
        self.state.set("" if label == theme.STATE_LABELS["shell"] else label, tone)
        self.note.set(note := api.indicators.pane_note(pane))
        self.note.elide = Qt.TextElideMode.ElideLeft if note.startswith(("/", "~/")) else Qt.TextElideMode.ElideRight
        self._zoom.set(*(("Show all", "arrows-in-simple") if self._zoomed() else ("", "arrows-out-simple")))
        badges = sorted(api.indicators.badges.get(pane, {}).values(), key=lambda badge: badge.order)
        if badges != self._badges:
            self._badges, self._chips = badges, [self._chip(badge) for badge in badges]
            self._marks.replace(*self._chips)
        self._fit()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Enter, QEvent.Type.Leave):
            self._fit()
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position().toPoint()
        self._api.navigator.show_pane(self._pane)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if dragging.far_enough(self._pressed_at, event):
            dragging.carry(self, "pane", self._pane, self.title.text())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._run("pane.zoom")

    def _fit(self) -> None:
        """Room goes to the name, coloured badges, the state in words, what the agent is at, and then quiet badges."""
        roomy = self.width() >= theme.scaled(ROOMY)
        self._splits.setVisible(roomy)
        self._buttons.setVisible(self.underMouse() or self._zoomed() or (roomy and self._current()))
        buttons = 0 if self._buttons.isHidden() else self._buttons.sizeHint().width()
        narrow = theme.scaled(ICON_CHIP)
        left = self.width() - min(self.title.sizeHint().width(), theme.scaled(NAME)) - buttons - 56
        chips = sorted(zip(self._badges, self._chips, strict=True), key=lambda pair: pair[0].tone in QUIET)
        fitting = max(0, left // (narrow + 4))
        for _, chip in chips[fitting:]:
            chip.hide()
        chips = chips[:fitting]
        left -= len(chips) * (narrow + 4)
        left = self._widen([pair for pair in chips if pair[0].tone not in QUIET], left)
        state = self.state.sizeHint().width()
        self.state.setVisible(0 < state <= left)
        note = min(self.note.sizeHint().width(), 150) if self._api.model.state(self._pane) != "shell" else 0
        quiet = sorted((pair for pair in chips if pair[0].tone in QUIET), key=lambda pair: len(pair[0].text))
        self._widen(quiet, left - state - note)
        self._marks.setVisible(bool(self._chips))

    def _widen(self, chips: list[tuple[Badge, Chip]], left: int) -> int:
        """Give each chip its text while room is left, and return the rest."""
        narrow = theme.scaled(ICON_CHIP)
        for badge, chip in chips:
            wanted = min(chip.sizeHint().width(), theme.scaled(170))
            whole = wanted - narrow <= left
            left -= wanted - narrow if whole else 0
            chip.setFixedWidth(wanted if whole else narrow)
            chip.setVisible(whole or bool(badge.icon))
        return left

    def _chip(self, badge: Badge) -> Chip:
        run = partial(self._api.run, badge.command, pane=self._pane) if badge.command else None
        return Chip(badge.text, badge.tone, badge.icon, run, badge.tip or badge.text)

    def _button(self, command: str) -> Button:
        icon, tip = self._api.commands[command].icon, self._api.commands.tip(command)
        return Button("", lambda: self._run(command), "ghost", icon=icon, tip=tip, small=True)

    def _run(self, command: str) -> None:
        self._api.navigator.show_pane(self._pane)
        self._api.run(command)

    def _current(self) -> bool:
        return bool(self._api.place.pane and self._api.place.pane.id == self._pane)

    def _zoomed(self) -> bool:
        return self._api.place.zoomed == self._pane
