"""A task's or a pane's changes: which of them are shown, and the keys that act on them."""

import time
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from talkak.proto.errors import TalkakError
from talkak.proto.message import Request
from talkak.proto.messages.checkpoints import CheckpointDiff, Diffs, Period, TurnReview
from talkak.proto.messages.status import PaneState
from talkak.proto.messages.tasks import ChangedFile, Review, ReviewGet, Task
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.review.dialogs import edit_comment, offer_revert
from talkak.ui.desktop.features.review.file_list import FileList
from talkak.ui.desktop.features.review.rows import Drafts, FileRows
from talkak.ui.desktop.features.review.scope_bar import ALL, SINCE_LAST_LOOK, ScopeBar
from talkak.ui.desktop.features.review.scroll import ReviewScroll
from talkak.ui.desktop.features.review.verdicts import Verdicts
from talkak.ui.desktop.features.tasks.marks import Marks, ReviewMarks
from talkak.ui.desktop.kit.controls import Button, Toggle
from talkak.ui.desktop.kit.key_hints import KeyHints
from talkak.ui.desktop.kit.layout import Columns, Divider, row
from talkak.ui.desktop.kit.page import View
from talkak.ui.text.values import counted

_SIDE_BY_SIDE = "side_by_side"


class ReviewPage(View):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__("Review")
        self._api, self._marks = api, ReviewMarks(api)
        self._pane, self._path, self._content = "", "", ""  # the path and the content are the task's
        self._before = Marks()  # as they were when the page was opened
        self._review: Review | None = None  # of all changes, while those are shown
        self._scope: int | None = None  # of the files that are shown
        self._drafts: dict[str, Drafts] = {}  # kept until they are sent
        self.files, self.diff = FileList(api), ReviewScroll()
        self._live = api.bus.live(self, self._question, self._show, self._show_fault, pace=1)
        self.scope = ScopeBar(api, self._live.refresh)
        self._sides = Toggle("Side by side", api.memory.value(_SIDE_BY_SIDE) == "yes", self._set_sides)
        self.diff.painter.side_by_side = self._sides.isChecked()
        self.verdicts = verdicts = Verdicts(api, self.diff, self._go_on)
        self._take_back = Button("", self._revert, "ghost", icon="arrow-u-up-left", tip="U", small=True)
        refresh = Button("", self._live.refresh, "ghost", icon="arrow-clockwise", tip="Refresh", small=True)
        self.tools.add(self.scope, self._sides, refresh, verdicts)
        self._keys = KeyHints(
            {
                "A": ("accept, and next", verdicts.accept_by_key),
                "Enter": ("comment, or more lines", None),
                "S": ("send comments", verdicts.send.click),
                "V": ("viewed", self.diff.toggle_viewed),
                "N": ("next file", partial(self.diff.step_file, 1)),
                "P": ("previous", partial(self.diff.step_file, -1)),
                "W": ("why", self._ask_why),
                "U": ("", self._revert),
                "B": ("", self._sides.click),
                "M": ("", verdicts.merge.click),
                "R": ("skip", self._go_on),
                "Del": ("discard", verdicts.discard.click),
            }
        )
        self.set_content(
            verdicts.warning,
            (Columns(self.files, self.diff, widths=(260,)), 1),
            Divider(),
            row((self._keys, 1), self._take_back, gap=0, pad=(0, 0, 6, 0)),
        )
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.files.list.selected.connect(lambda chosen: self.diff.go_to_file(chosen.key))
        self.files.list.chosen.connect(lambda _: self.diff.setFocus())
        self.diff.file_entered.connect(self.files.follow)
        self.diff.viewed_changed.connect(self._keep_viewed)
        self.diff.line_chosen.connect(
            lambda path, line: edit_comment(api, self.diff.drafts, path, line, self._show_comments)
        )
        self.diff.prompt_chosen.connect(lambda session: api.run("reader.open", session=session))
        api.bus.follow(
            PaneState, lambda status: self._live.changed() if status.pane == self._pane else None, owner=self
        )
        api.model.tasks_changed.connect(self._follow_task)
        api.unsaved.append(self._unsent)

    @property
    def _task(self) -> Task | None:
        return next((task for task in self._api.model.tasks if task.path == self._path), None)

    def open(self, task: str = "", pane: str = "", turn: int = ALL, **_: Any) -> None:
        """`task` is a path. By default it is the current pane's changes."""
        model, here, before = self._api.model, self._api.place.pane, (self._path, self._pane, self.scope.number)
        pane = pane or ("" if task or not here else here.id)
        self._path = task or (own.path if (own := model.task_of(pane)) else "")
        panes = [pane] if pane else []
        panes += self._task.panes if self._task else []
        self._pane = next((own for own in panes if model.role(own) == "author"), panes[0] if panes else "")
        self._pane, self._before = pane if turn else self._pane, self._marks.of(self._task or self._pane)
        if before != (self._path, self._pane, turn) or not self._question():
            self.subtitle.set("")
            self._show_nothing(
                *(("Reading the changes…", "") if self._pane or self._task else ("No pane to review", ""))
            )
        self.verdicts.start_over()
        self.scope.open(self._pane or None, turn, looked_before=bool(self._before.looked_at))
        self.files.open(self._pane)
        self._live.refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._keys.run(event):
            super().keyPressEvent(event)

    def _question(self) -> Request[Any] | None:
        if self.scope.number == SINCE_LAST_LOOK:
            return CheckpointDiff(folder=self._before.root, period=Period(since=self._before.looked_at), whole=True)
        if self.scope.number:
            return TurnReview(pane=self._pane, turn=self.scope.number, whole=True)
        name, project = (self._task.name, self._task.project) if self._task else ("", None)
        return ReviewGet(pane=self._pane or name, project=project, whole=True) if self._pane or name else None

    def _follow_task(self) -> None:
        if (task := self._task) and task.content != self._content:
            self._content = task.content
            self._live.changed()

    def _show(self, found: Review | Diffs) -> None:
        if isinstance(found, Diffs) and found.unknown:
            return self._show_nothing("These changes are unknown", found.unknown)
        task, scope = self._task, self.scope.number
        base = found.base if isinstance(found, Review) else "your last look"
        added, removed = sum(file.added for file in found.files), sum(file.removed for file in found.files)
        size = f"{counted(len(found.files), 'file')}, +{added:,} -{removed:,}"
        size += f" in {', '.join(found.only)}" if isinstance(found, Review) and found.only else ""
        self.subtitle.set(f"{task.title if task else self._api.model.pane_title(self._pane)} · {size} · against {base}")
        if not found.files:
            self._show_nothing("Nothing has changed", f"The files are the same as at {base}.")
        else:
            self._show_files(found.files, keep=self._scope == scope)
        self._review = found if isinstance(found, Review) and scope == ALL else None
        if self._review:
            self._marks.update(task or self._pane, looked_at=time.time(), root=self._review.root)
        return self._redraw()

    def _unsent(self) -> str:
        count = sum(map(len, self._drafts.values()))
        return f"You have {counted(count, 'comment')} that no agent has been sent." if count else ""

    def _show_files(self, files: list[ChangedFile], *, keep: bool) -> None:
        marked = self._marks.of(self._task or self._pane).viewed
        viewed = {file.path for file in files if file.digest and marked.get(file.path) == file.digest}
        self._scope = self.scope.number
        if not keep:
            self.verdicts.arming.start()
        self.setFocusProxy(self.diff)
        self.show_content()
        self.diff.show_files(files, viewed, self._drafts.setdefault(self._path or self._pane, {}), keep=keep)
        if not keep and (self.window().focusWidget() in (self, self.parentWidget())):
            self.diff.setFocus()

    def _show_fault(self, error: TalkakError) -> None:
        self._show_nothing("This cannot be shown now", str(error))

    def _show_nothing(self, title: str, hint: str) -> None:
        self._review = self._scope = None
        self.setFocusProxy(None)  # type: ignore[arg-type]
        if self.window().focusWidget() in (self.diff, self.files.list, self.parentWidget()):
            self.setFocus()
        self.diff.show_files([], (), self._drafts.setdefault(self._path or self._pane, {}), keep=False)
        self.show_empty("git-diff", title, hint)
        self._redraw()

    def _show_comments(self) -> None:
        self.diff.rebuild()
        self._redraw()

    def _redraw(self) -> None:
        turn = self.scope.turn
        self.files.show_files(self.diff.files, {file.path for file in turn.files if file.undone} if turn else ())
        self._take_back.set("Undo this file" if turn else "Revert this file")
        self._take_back.setVisible(bool(self.diff.files and (turn or self._review)))
        self.verdicts.show_for(self._task, self._pane, self._review)

    def _set_sides(self, on: bool) -> None:
        self._api.memory.setValue(_SIDE_BY_SIDE, "yes" if on else "no")
        self.diff.painter.side_by_side = on
        self.diff.rebuild()

    def _keep_viewed(self, _: FileRows) -> None:
        if self._review:
            viewed = {file.changed.path: file.changed.digest for file in self.diff.files if file.viewed}
            self._marks.update(self._task or self._pane, viewed=viewed)
        self._redraw()

    def _ask_why(self) -> None:
        if self._review and (row := self.diff.current) and row.line and row.line.new:
            self._api.run("why.open", path=f"{self._review.root}/{row.file.changed.path}", line=row.line.new)
        else:
            self._api.toast("Put the cursor on a line that the file has now, with all changes shown.")

    def _revert(self) -> None:
        if (row := self.diff.current) and self._review:
            offer_revert(self._api, self._review, row.file.changed, self._after_revert)
        elif row and self.scope.turn:
            self.scope.undo(row.file.changed.path)

    def _after_revert(self) -> None:
        self.verdicts.start_over()  # the user knows of this change
        self._live.refresh()

    def _go_on(self) -> None:
        self._api.run("task.review_next", after=self._path)
