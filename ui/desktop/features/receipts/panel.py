"""A pane's receipts, and the evidence of the chosen one."""

import time
from typing import Any

from talkak.proto.messages.receipts import Receipt, ReceiptList, Receipts, ReceiptsChanged
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.receipts.badges import look
from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.kit.code import CodeView
from talkak.ui.desktop.kit.controls import Button, CopyButton
from talkak.ui.desktop.kit.labels import Chip, Label, Text
from talkak.ui.desktop.kit.layout import STRETCH, Divider, Item, Scroll, column, row
from talkak.ui.desktop.kit.page import PAD, View, section
from talkak.ui.desktop.kit.rows import ListRow, RowList
from talkak.ui.text.moments import moment
from talkak.ui.text.receipts import plain_verdict, receipt_title, worst

SHOWN_OUTPUT_LINES = 14
LIST_HEIGHT = 165  # three rows


class ReceiptsPanel(View):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__("Receipts")
        self._api = api
        self._pane: str | None = None
        self._wanted: str | None = None
        self._newest = ""
        self._shown: Receipt | None = None
        self._list, self._evidence = RowList(), column(gap=10, pad=PAD)
        self._list.selected.connect(lambda chosen: self._show_evidence(chosen.value))
        self.tools.add(Button("Check", lambda: api.run("check.run", pane=self._pane), icon="play", small=True))
        self._list.setMinimumHeight(theme.scaled(LIST_HEIGHT))
        self.set_content((Scroll(column(self._evidence, Divider(), (self._list, 1), gap=0)), 1))
        self.setFocusProxy(self._list)
        self._live = api.bus.live(self, self._request, self._show, self.show_error, on=[ReceiptsChanged])
        api.place.changed.connect(self.open)

    def open(self, pane: str | None = None, receipt: str | None = None, **_: Any) -> None:
        self._pane = pane or (self._api.place.pane.id if self._api.place.pane else None)
        self._wanted, self._newest = receipt, ""
        self.subtitle.set(self._api.model.pane_title(self._pane) if self._pane else "")
        if not self._pane:
            self._show(Receipts(receipts=[]))
        self._live.refresh()

    def _request(self) -> ReceiptList | None:
        return ReceiptList(pane=self._pane, limit=500) if self._pane else None

    def _show(self, reply: Receipts) -> None:
        receipts = reply.receipts
        if not receipts:
            hint = "When the agent says that a check passed, or that it committed or pushed, the evidence shows here."
            return self.show_empty("receipt", "No claims yet", hint)
        self.show_content()
        self._list.set_rows([_row(receipt) for receipt in receipts])
        if receipts[0].id != self._newest:
            self._list.select(self._wanted or worst([r for r in receipts if r.current] or receipts[:1]).id)
        self._wanted, self._newest = None, receipts[0].id
        return self._show_evidence(self._list.current.value) if self._list.current else None

    def _show_evidence(self, receipt: Receipt) -> None:
        if receipt == self._shown:
            return
        self._shown, changed_verdict = receipt, receipt.verdict != receipt.first_verdict
        chip = Chip(plain_verdict(receipt).capitalize(), *look(receipt))
        sent_back = Chip("Sent back", icon="arrow-u-up-left") if receipt.bounced else None
        read = Button("Open the conversation", self._read, icon="chat-text", small=True) if receipt.session else None
        self._evidence.replace(
            row(chip, sent_back, STRETCH, Label(moment(receipt.at, time.time()), "small", "faint")),
            Text(receipt.claim if receipt.ran_by == "talkak" else f"“{receipt.claim}”", "strong"),
            Text(receipt.reason.replace("`", ""), tone="muted"),
            Text(f"It was {receipt.first_verdict} when claimed.", "small", "faint") if changed_verdict else None,
            *([section("Deleted or skipped"), Text("\n".join(receipt.weakened), "mono")] if receipt.weakened else []),
            *_run(receipt),
            *([section("Changed since"), Text("\n".join(receipt.changed), "mono")] if receipt.changed else []),
            row(read, STRETCH),
        )

    def _read(self) -> None:
        if self._shown:
            self._api.run("reader.open", session=self._shown.session)


def _row(receipt: Receipt) -> ListRow:
    tone, icon = look(receipt)
    return ListRow(
        receipt.id,
        receipt_title(receipt),
        receipt.claim,
        moment(receipt.at, time.time()),
        icon,
        tone,
        value=receipt,
    )


def _run(receipt: Receipt) -> list[Item]:
    command, output = receipt.command, receipt.output.strip("\n").splitlines()
    if not command or not receipt.ran_at:
        return []
    items: list[Item] = [
        section("Command", Label(moment(receipt.ran_at, time.time()), "small", "faint"), CopyButton(lambda: command)),
        CodeView(command, "bash", fit=5),
        section("Outcome", Label(receipt.outcome, "small", "muted")),
    ]
    return (
        [*items, CodeView("\n".join(output[-SHOWN_OUTPUT_LINES:]), fit=SHOWN_OUTPUT_LINES, wrap=False)]
        if output
        else items
    )
