"""The changed files and the receipts, at the left of a review."""

from collections.abc import Container, Sequence
from pathlib import PurePath

from talkak.proto.messages.receipts import ReceiptList, Receipts, ReceiptsChanged
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.receipts.badges import look
from talkak.ui.desktop.features.review.rows import FileRows
from talkak.ui.desktop.features.turns.looks import FILE_LOOKS
from talkak.ui.desktop.kit.labels import Chip, Text
from talkak.ui.desktop.kit.layout import STRETCH, BorderedBox, Box, Divider, column, row
from talkak.ui.desktop.kit.page import section
from talkak.ui.desktop.kit.rows import ListRow, RowList
from talkak.ui.desktop.kit.theme import Tone
from talkak.ui.text.receipts import receipt_title
from talkak.ui.text.reviews import change_size

MAX_RECEIPTS = 3
VIEWED: tuple[str, Tone] = ("check", "faint")


class FileList(Box):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__(gap=0)
        self._api, self._pane = api, ""
        self.list, self._receipts = RowList(), column(gap=6, pad=12)
        self.add((self.list, 1), Divider(), self._receipts)
        self._live = api.bus.live(
            self, lambda: ReceiptList(pane=self._pane, current=True), self._show_receipts, on=[ReceiptsChanged]
        )

    def open(self, pane: str) -> None:
        if pane != self._pane:
            self._pane = pane
            self._receipts.replace()
        self._live.refresh()

    def show_files(self, files: Sequence[FileRows], undone: Container[str]) -> None:
        self.list.blockSignals(True)
        self.list.set_rows([_row(file, file.changed.path in undone) for file in files])
        self.list.blockSignals(False)

    def follow(self, path: str) -> None:
        self.list.blockSignals(True)
        self.list.select(path)
        self.list.blockSignals(False)

    def _show_receipts(self, found: Receipts) -> None:
        cards = [
            BorderedBox(
                row(Chip(receipt_title(receipt), look(receipt)[0]), STRETCH),
                Text(receipt.claim[:160], "small", selectable=False),
                on_click=lambda: self._api.run("receipts.open", pane=self._pane),
                gap=4,
                pad=(10, 8),
            )
            for receipt in found.receipts[:MAX_RECEIPTS]
            if receipt.pane == self._pane
        ]
        nothing = None if cards or not self._pane else Text("The agent has claimed nothing.", "small", "muted")
        self._receipts.replace(section("Receipts") if self._pane else None, *cards, nothing)


def _row(file: FileRows, undone: bool) -> ListRow:
    changed, path = file.changed, PurePath(file.changed.path)
    icon, tone = VIEWED if file.viewed else FILE_LOOKS[changed.status]
    chips: list[tuple[str, Tone]] = [("Tests", "warning")] if changed.warnings else []
    chips += [("Undone", "muted")] if undone else []
    folder = "" if changed.path == path.name else f"{path.parent}/"
    return ListRow(changed.path, path.name, folder, change_size(changed), icon, tone, chips, tip=changed.path)
