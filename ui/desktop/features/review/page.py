"""A pane's changes, or one turn's: the files and receipts at the left, and one file's diff, which takes comments."""

from pathlib import PurePath
from typing import Any

from talkak.proto.messages.checkpoints import TurnReview
from talkak.proto.messages.receipts import ReceiptList, Receipts, ReceiptsChanged
from talkak.proto.messages.status import PaneState
from talkak.proto.messages.tasks import ChangedFile, Review, ReviewComment, ReviewGet
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.receipts.badges import look
from talkak.ui.desktop.features.review.dialogs import remove_task
from talkak.ui.desktop.features.review.file import Drafts, FileView
from talkak.ui.desktop.features.review.merging import merge_tasks
from talkak.ui.desktop.features.review.turn_bar import ALL, TurnBar
from talkak.ui.desktop.features.turns.looks import FILE_LOOKS
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.labels import Chip, Text
from talkak.ui.desktop.kit.layout import STRETCH, BorderedBox, Columns, Divider, column, row
from talkak.ui.desktop.kit.page import View, section
from talkak.ui.desktop.kit.rows import ListRow, RowList
from talkak.ui.desktop.kit.theme import Tone
from talkak.ui.text.receipts import receipt_title
from talkak.ui.text.reviews import change_size
from talkak.ui.text.values import counted

MAX_RECEIPTS = 4


class ReviewPage(View):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__("Review")
        self._api = api
        self._pane: str | None = None
        self._review: Review | None = None
        self._drafts: dict[str, Drafts] = {}  # by pane, kept until they are sent
        self.files, self.file = RowList(), FileView(api, self._count_drafts)
        self._receipts = column(gap=6, pad=12)
        self._send = Button("Send comments", self._send_comments, kind="primary", small=True)
        self._merge = Button("Merge", self._merge_task, icon="git-merge", small=True)
        self._remove = Button("Remove worktree", self._remove_task, kind="ghost", small=True)
        self._live = api.bus.live(self, self._question, self._show, self.show_error, pace=1)
        refresh = Button("", self._live.refresh, kind="ghost", icon="arrow-clockwise", tip="Refresh", small=True)
        self.turns = TurnBar(api, self._live.refresh)
        self.tools.add(self.turns, refresh, self._remove, self._merge, self._send)
        self.set_content(
            (Columns(column((self.files, 1), Divider(), self._receipts, gap=0), self.file, widths=(300,)), 1)
        )
        self._live_receipts = api.bus.live(
            self, lambda: ReceiptList(pane=self._pane or "", current=True), self._show_receipts, on=[ReceiptsChanged]
        )
        api.bus.follow(
            PaneState, lambda status: self._live.changed() if status.pane == self._pane else None, owner=self
        )
        self.files.selected.connect(lambda chosen: self._show_file(chosen.value))
        self.files.chosen.connect(lambda _: self.file.setFocus())
        self.setFocusProxy(self.files)

    def open(self, **arguments: Any) -> None:
        pane = arguments.get("pane") or (self._api.place.pane.id if self._api.place.pane else None)
        turn = arguments.get("turn") or ALL
        if pane != self._pane or turn != self.turns.number or not pane:
            self._pane, self._review = pane, None
            self.subtitle.set("")
            for button in (self._merge, self._remove, self._send):
                button.hide()
            self.show_empty(
                "git-diff", "Reading the changes…" if pane else "No pane to review", "" if pane else "Open one first."
            )
        self.turns.open(pane, turn)
        self._live.refresh()
        self._live_receipts.refresh()

    def _question(self) -> ReviewGet | TurnReview | None:
        if self._pane and self.turns.number:
            return TurnReview(pane=self._pane, turn=self.turns.number)
        return ReviewGet(pane=self._pane) if self._pane else None

    def _show(self, review: Review) -> None:
        first, self._review = self._review is None, review
        added, removed = (sum(getattr(file, side) for file in review.files) for side in ("added", "removed"))
        size = f"{counted(len(review.files), 'file')}, +{added:,} -{removed:,}"
        size += f" in {', '.join(review.only)}" if review.only else ""
        self.subtitle.set(f"{self._api.model.pane_title(review.pane)} · {size} · against {review.base}")
        self._merge.setVisible(bool(review.task and review.files and not self.turns.number))
        self._remove.setVisible(bool(review.task and not self.turns.number))
        self._count_drafts()
        if not review.files:
            hint = "This turn changed no file." if self.turns.number else f"The checkout is the same as {review.base}."
            self.show_empty("git-diff", "Nothing has changed", hint)
            return
        self.show_content()
        self.files.set_rows([_row(file, self._is_undone(file)) for file in review.files], keep=not first)
        if current := self.files.current:
            self._show_file(current.value)
        if first:
            self.setFocus()

    def _show_file(self, file: ChangedFile) -> None:
        undo = Button("Undo this file", lambda: self.turns.undo(file.path), "ghost", icon="arrow-u-up-left", small=True)
        offered = self.turns.turn and not self._is_undone(file) and not file.old_path
        self.file.show_file(file, self._drafts.setdefault(self._pane or "", {}), undo if offered else None)

    def _is_undone(self, file: ChangedFile) -> bool:
        return bool(self.turns.turn and any(own.undone and own.path == file.path for own in self.turns.turn.files))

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
        ]
        self._receipts.replace(
            section("Receipts"), *cards, None if cards else Text("The agent has claimed nothing.", "small", "muted")
        )

    def _count_drafts(self) -> None:
        count = len(self._drafts.get(self._pane or "", ()))
        self._send.set(f"Send {counted(count, 'comment')}")
        self._send.setVisible(bool(count))

    def _send_comments(self) -> None:
        pane = self._pane or ""
        drafts = self._drafts[pane]
        sending = dict(drafts)

        def sent(_: object) -> None:
            for key in sending:
                drafts.pop(key, None)
            self._send.setEnabled(True)
            self._api.navigator.show_pane(pane)

        def failed(error: Exception) -> None:
            self._send.setEnabled(True)
            self._api.complain(error)

        self._send.setEnabled(False)
        self._api.bus.ask(ReviewComment(pane=pane, comments=list(sending.values())), sent, failed)

    def _merge_task(self) -> None:
        if self._review and self._review.task:
            key, seen = (self._review.project, self._review.task), {f.path: f.digest for f in self._review.files}
            merge_tasks(self._api, [key], {key: seen})

    def _remove_task(self) -> None:
        if self._review and self._review.task:
            remove_task(self._api, self._review.project, self._review.task)


def _row(file: ChangedFile, undone: bool) -> ListRow:
    icon, tone = FILE_LOOKS[file.status]
    chips: list[tuple[str, Tone]] = [("Tests", "warning")] if file.warnings else []
    chips += [("Undone", "muted")] if undone else []
    path = PurePath(file.path)
    folder = "" if file.path == path.name else f"{path.parent}/"
    return ListRow(file.path, path.name, folder, change_size(file), icon, tone, chips, value=file)
