"""One agent. Its text is painted, not made of labels, so that fifty tiles open at once."""

import time

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter, QPaintEvent, QTextLayout

from talkak.proto.errors import TalkakError
from talkak.proto.messages.activity import Activities, ActivityList
from talkak.proto.messages.inbox import Inbox, InboxList
from talkak.proto.messages.status import PaneResume, PaneSend
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.gauges.limits import tone_of
from talkak.ui.desktop.features.receipts.badges import look
from talkak.ui.desktop.host.connection import ignore
from talkak.ui.desktop.kit import paint, theme
from talkak.ui.desktop.kit.controls import Button, LineEdit
from talkak.ui.desktop.kit.labels import Chip, tooltip
from talkak.ui.desktop.kit.layout import STRETCH, BorderedBox, row
from talkak.ui.desktop.kit.theme import Tone
from talkak.ui.text.gauges import percent
from talkak.ui.text.overview import Tile
from talkak.ui.text.receipts import receipt_title
from talkak.ui.text.values import duration, one_line

HEIGHT, MARGIN = 150, 14


class TileView(BorderedBox):
    def __init__(self, api: FeatureApi, tile: Tile) -> None:
        super().__init__(on_click=lambda: api.navigator.show_pane(self.tile.pane), pad=(MARGIN, 12))
        self._api, self.tile = api, tile
        self._first_prompt: tuple[str | None, str] = (None, "")  # a session, and its first prompt
        self.reply = LineEdit("Reply…")
        self.reply.returnPressed.connect(self._send)
        self._action = Button("", self._act)
        self._receipt = Chip("", on_click=self._open_receipt)
        self.add(STRETCH, row((self.reply, 100), self._action, STRETCH, self._receipt, gap=4))
        self.stops = (self, self.reply, self._action, self._receipt)
        self.setFixedHeight(theme.scaled(HEIGHT))
        self.show_tile(tile)

    def text(self) -> str:
        return one_line(" · ".join([self.tile.project_name, self._title(), self._state()[0], *self._words()]))

    def show_tile(self, tile: Tile) -> None:
        self.tile = tile
        if not tile.card and tile.session and (self._first_prompt[0] != tile.session or not self._first_prompt[1]):
            self._first_prompt = (tile.session, "")
            request = ActivityList(session=tile.session, kinds=["prompt"], limit=1)
            self._api.bus.ask(request, self._take_prompt, ignore, owner=self)
        action = "Resume" if tile.resumable else "Answer" if tile.state == "blocked" else ""
        self._action.set(action, "play" if tile.resumable else "tray")
        self._action.setVisible(bool(action))
        # What is being typed stays where it is, whatever the agent does meanwhile.
        self.reply.setVisible(not action or bool(self.reply.text()))
        self._receipt.setVisible(bool(tile.receipt))
        if tile.receipt:
            self._receipt.set(receipt_title(tile.receipt), *look(tile.receipt))
            self._receipt.setToolTip(tooltip(f"{tile.receipt.claim}\n{tile.receipt.reason}"))
        self.setAccessibleName(self.text())
        self.set_tone("danger" if tile.trouble else self._state()[1] if tile.needs_user else None)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        line = QRect(MARGIN, 12, self.width() - 2 * MARGIN, theme.scaled(paint.CHIP_HEIGHT))
        headline, detail = self._words()
        with paint.smooth(self) as painter:
            self._paint_head(painter, QRect(line))
            line.translate(0, theme.scaled(29))
            for part in _two_lines(headline, line.width()):
                paint.draw_text(
                    painter, line, part, "strong", "text" if self.tile.card or self.tile.needs_user else "faint"
                )
                line.translate(0, theme.scaled(18))
            line.translate(0, 2)
            paint.draw_text(painter, line, detail, "small", "muted")

    def _take_prompt(self, reply: Activities) -> None:
        for prompt in reply.activities:
            self._first_prompt = (prompt.session, f"“{prompt.text[: paint.MAX_LINE]}”")
            self.update()

    def _paint_head(self, painter: QPainter, line: QRect) -> None:
        (label, tone, icon), seconds = self._state(), time.time() - self.tile.since
        label = f"{label} · {duration(seconds) if seconds >= 60 else '<1m'}"
        chip = line.adjusted(line.width() - paint.chip_width(label, icon), 0, 0, 0)
        paint.draw_chip(painter, chip, label, tone, icon, lit=self.tile.unseen)
        line.setRight(chip.left() - 8)
        if (context := self.tile.context_percent) is not None:
            width = paint.draw_text(painter, line, percent(context), "caption", tone_of(context, "faint"), paint.RIGHT)
            spot = QRect(line.right() - width - theme.scaled(15), line.y(), theme.scaled(14), line.height())
            paint.draw_icon(painter, spot, "chart-pie-slice", tone_of(context, "faint"), 12)
            line.setRight(spot.left() - 6)
        line.setLeft(line.left() + paint.draw_text(painter, line, self._title(), "small", "text") + 6)
        paint.draw_text(painter, line, self.tile.project_name, "small", "faint")

    def _title(self) -> str:
        return self._api.model.pane_title(self.tile.pane)

    def _state(self) -> tuple[str, Tone, str]:
        return self._api.indicators.look(self.tile.pane)

    def _words(self) -> tuple[str, str]:
        tile, card = self.tile, self.tile.card
        if tile.needs_user and tile.detail and tile.state != "done":
            return one_line(tile.detail), one_line(tile.headline)
        if tile.trouble and (task := self._api.model.task_of(tile.pane)) and task.state == "failed":
            return one_line(task.reason), one_line(tile.headline)
        if tile.trouble and tile.receipt:
            return one_line(tile.receipt.reason.replace("`", "")), one_line(f"It said: {tile.receipt.claim}")
        if not card:
            session, prompt = self._first_prompt
            return one_line(prompt if session == tile.session else "") or "No card yet", one_line(
                tile.unhooked or tile.detail
            )
        now = next((step.text for step in card.steps if step.state == "now"), "")
        details = (
            tile.detail if tile.state == "tool" else "",
            card.recommendation and f"Recommended: {card.recommendation}",
            now and f"Step {sum(step.state == 'done' for step in card.steps) + 1} of {len(card.steps)}: {now}",
            card.next and f"Next: {card.next}",
            card.body,
        )
        mark = "Derived" if card.source == "derived" else ""
        return one_line(card.headline), one_line(" · ".join(filter(None, (mark, next(filter(None, details), "")))))

    def _send(self) -> None:
        if self.reply.isReadOnly() or not (text := self.reply.text().strip()):
            return

        def ended(outcome: object) -> None:
            self.reply.setReadOnly(False)
            self._api.complain(outcome) if isinstance(outcome, TalkakError) else self.reply.clear()

        self.reply.setReadOnly(True)
        self._api.bus.ask(PaneSend(pane=self.tile.pane, text=text), ended, ended, owner=self)

    def _act(self) -> None:
        if self.tile.resumable:
            self._api.bus.ask(PaneResume(pane=self.tile.pane))
        else:
            self._api.bus.ask(InboxList(), self._go_to_answer, owner=self)

    def _go_to_answer(self, inbox: Inbox) -> None:
        pane = self.tile.pane
        listed = any(item.pane == pane for item in inbox.items)
        self._api.run("inbox.open", pane=pane) if listed else self._api.navigator.show_pane(pane)

    def _open_receipt(self) -> None:
        self._api.run("receipts.open", pane=self.tile.pane, receipt=self.tile.receipt and self.tile.receipt.id)


def _two_lines(text: str, width: int) -> list[str]:
    layout = QTextLayout(text[: paint.MAX_LINE], theme.font("strong"))
    layout.beginLayout()
    first = layout.createLine()
    first.setLineWidth(width)
    layout.endLayout()
    units = text.encode("utf-16-le")[: 2 * first.textLength()]  # Qt counts in UTF-16
    cut = len(units.decode("utf-16-le", errors="ignore"))
    return list(filter(None, (text[:cut].rstrip(), text[cut:])))
