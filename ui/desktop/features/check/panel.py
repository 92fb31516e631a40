"""A pane's check: choosing the command, its output while it runs, and its receipt."""

from typing import Any

from talkak.proto.messages import checks as m
from talkak.proto.messages.receipts import ReceiptList, Receipts, ReceiptsChanged
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.receipts.badges import look
from talkak.ui.desktop.kit.code import CodeView
from talkak.ui.desktop.kit.controls import Button, LineEdit
from talkak.ui.desktop.kit.labels import Chip, Text
from talkak.ui.desktop.kit.layout import STRETCH, column, row
from talkak.ui.desktop.kit.page import PAD, View
from talkak.ui.text.receipts import plain_verdict
from talkak.ui.text.values import counted

ASK = "Give the command that tells whether this project is in order. It is saved in your settings."


class CheckPanel(View):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__("Check")
        self._api, self._pane = api, ""
        self._status: m.CheckStatus | None = None
        self._receipts = Receipts(receipts=[])
        self._start_wanted = False
        self._headline: object = None  # what the top of the panel was last drawn from
        self._top, self.output, self._printed = column(gap=10), CodeView(wrap=False), ""
        self.set_content((column(self._top, (self.output, 100), STRETCH, gap=10, pad=PAD), 1))
        self._live = api.bus.live(self, self._question, self._take, self._failed, on=[m.CheckChanged], pace=0.2)
        self._live_receipts = api.bus.live(
            self, lambda: ReceiptList(pane=self._pane, limit=20), self._take_receipts, on=[ReceiptsChanged]
        )
        api.place.changed.connect(self.open)
        api.config_changed.connect(self._live.refresh)

    def open(self, pane: str | None = None, start: bool = False, **_: Any) -> None:
        self._pane = pane or (self._api.place.pane.id if self._api.place.pane else "")
        self._start_wanted = start
        self.subtitle.set(self._api.model.pane_title(self._pane) if self._pane else "")
        if not self._pane:
            self.show_empty("list-bullets", "No pane to check", "Open one first.")
        self._live.refresh()
        self._live_receipts.refresh()

    def _question(self) -> m.CheckGet | None:
        return m.CheckGet(pane=self._pane) if self._pane else None

    def _failed(self, error: Exception) -> None:
        self._start_wanted = False
        self.show_error(error)

    def _take(self, status: m.CheckStatus) -> None:
        if status.pane != self._pane:
            return
        self._status = status
        if self._start_wanted and status.command:
            self._start()
        self._start_wanted = False
        self.show_content()
        self._show_top(status)
        self._show_output(status.latest.output if status.latest and status.command else "")

    def _take_receipts(self, found: Receipts) -> None:
        self._receipts = found
        if self._status:
            self._show_top(self._status)

    def _show_top(self, status: m.CheckStatus) -> None:
        run = status.latest
        running, error = bool(run and run.running), run.error if run else ""
        own = (
            r
            for r in self._receipts.receipts
            if r.ran_by == "talkak" and (r.pane, r.command) == (status.pane, status.command)
        )
        receipt = None if running or error else next(own, None)
        headline = status.pane, status.project, status.command, running, error, receipt
        if headline == self._headline:
            return
        self._headline = headline
        if not status.command:
            self._ask_for_command(status.project)
            return
        if running:
            chip = Chip("Running", icon="play")
            button = Button("Cancel", lambda: self._api.bus.ask(m.CheckCancel(pane=status.pane)), small=True)
        else:
            chip = Chip(plain_verdict(receipt).capitalize(), *look(receipt)) if receipt else Chip("No result")
            again = bool(receipt and receipt.verdict != "stale")
            button = Button("Run again" if again else "Run", lambda: self._start(again=again), icon="play", small=True)
        words = error or (receipt.reason.replace("`", "") if receipt else "")
        self._top.replace(
            row(chip, STRETCH, button),
            CodeView(status.command, "bash", fit=4),
            Text(words, tone="danger" if error else "muted") if words else None,
        )

    def _show_output(self, text: str) -> None:
        self.output.setVisible(bool(text))
        if text != self._printed:
            bar, self._printed = self.output.verticalScrollBar(), text
            place = None if bar.value() == bar.maximum() else bar.value()
            self.output.set(text)
            bar.setValue(bar.maximum() if place is None else place)

    def _ask_for_command(self, project: str) -> None:
        field, note = LineEdit("A command, such as pytest -q"), Text(ASK, tone="muted")

        def accept() -> None:
            self._api.bus.ask(m.CheckSet(project=project, command=field.text()), lambda _: self._start(), owner=self)

        def suggested(found: m.Suggestion) -> None:
            if found.command and not field.text():
                # All of it must be in sight before one click accepts it, and the field shows only a part.
                note.set(f"Agents here ran this, and it passed {counted(found.passes, 'time')}:\n\n{found.command}")
                field.setText(found.command)

        field.returnPressed.connect(accept)
        button = Button("Save and run", accept, kind="primary", small=True)
        self._top.replace(Text("This project has no check", "strong"), note, field, row(button, STRETCH))
        self._api.bus.ask(m.CheckSuggest(project=project), suggested, lambda _: None, owner=field)

    def _start(self, *, again: bool = False) -> None:
        self._api.bus.ask(m.CheckStart(pane=self._pane, again=again))
