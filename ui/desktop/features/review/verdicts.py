"""What the user can do with a review: accept it, send its comments, merge its task or discard that."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer

from talkak.proto.errors import TalkakError
from talkak.proto.messages.status import PaneSeen
from talkak.proto.messages.tasks import Review, ReviewComment, ReviewGet, Task
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.review.scroll import ReviewScroll
from talkak.ui.desktop.features.tasks.marks import ReviewMarks
from talkak.ui.desktop.features.tasks.merging import merge_tasks
from talkak.ui.desktop.features.tasks.removing import remove_task
from talkak.ui.desktop.host.connection import ignore
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.labels import Text
from talkak.ui.desktop.kit.layout import Box
from talkak.ui.text.values import counted

ARMING_MILLISECONDS = 400  # a key that was meant for the last task must not accept the next one unseen
MAX_NAMED = 5


class Verdicts(Box):
    def __init__(self, api: FeatureApi, diff: ReviewScroll, go_on: Callable[[], object]) -> None:
        super().__init__(across=True, gap=6)
        self._api, self._diff, self._go_on, self._marks = api, diff, go_on, ReviewMarks(api)
        self._task: Task | None = None
        self._review: Review | None = None
        self._pane = ""
        self._digests: dict[str, str] = {}  # of all changes, as last shown
        self._unread: list[str] = []  # the files that have changed under the user's eyes
        self.arming = QTimer(self, singleShot=True, interval=ARMING_MILLISECONDS)
        self.arming.timeout.connect(self.refresh)
        self.warning = Text(style="small", tone="warning")  # for the page to place
        self.warning.setContentsMargins(16, 6, 16, 6)
        self.send = Button("", self._send_comments, "primary", small=True)
        self._accept = Button("Accept", self._accept_task, "primary", icon="check", small=True)
        self.merge = Button("Merge", self._merge_task, icon="git-merge", small=True)
        self.discard = Button("Discard", self._discard_task, "ghost", small=True)
        self.add(self.discard, self.merge, self._accept, self.send)

    def start_over(self) -> None:
        """What is shown next is not news."""
        self._digests, self._unread = {}, []

    def show_for(self, task: Task | None, pane: str, review: Review | None) -> None:
        """`review` is None unless all changes are shown."""
        if review:
            now, before = _digests(review), self._digests
            changed = [path for path in now | before if before and now.get(path) != before.get(path)]
            self._digests, self._unread = now, list(dict.fromkeys((*self._unread, *changed)))
        self._task, self._pane, self._review = task, pane, review
        self.refresh()

    def refresh(self) -> None:
        """A button that is hidden is disabled too, and so its key does nothing."""
        task, drafts = self._task if not self._review or self._review.task else None, len(self._diff.drafts)
        self.send.set(f"Send {counted(drafts, 'comment')}")
        for button, offered in (
            (self.send, drafts),
            (self._accept, task and self._diff.files and not drafts),
            (self.merge, task and self._diff.files and self._review),
            (self.discard, task and self._review),
        ):
            button.setVisible(bool(offered))
            button.setEnabled(bool(offered) and not (button is self._accept and self.arming.isActive()))
        failure = task.reason if task and task.state == "failed" else ""
        unread = f"Changed while you were reading: {', '.join(self._unread[:MAX_NAMED])}." if self._unread else ""
        self.warning.set(f"{failure} {unread}".strip())
        self.warning.setVisible(bool(failure or unread))

    def accept_by_key(self) -> None:
        if self._diff.drafts:
            self._api.toast("This task has comments. Send them with S, or delete them by emptying their text.")
        self._accept.click()

    def _accept_task(self) -> None:
        def accept(task: Task, review: Review) -> None:
            self._marks.update(task, verdict="accepted", content=review.content, seen=_digests(review))
            self._api.bus.ask(PaneSeen(panes=task.panes), on_error=ignore)
            self._leave(task)

        if self._unread:
            self._diff.go_to_file(self._unread[0])
            self._api.toast(
                f"{counted(len(self._unread), 'file')} changed. Accept again when you have looked.", "warning"
            )
            self._unread = []
            self.arming.start()
            self.refresh()
        elif self._task and self._review:
            accept(self._task, self._review)
        elif self._task:
            self._api.bus.ask(ReviewGet(pane=self._task.name, project=self._task.project), partial(accept, self._task))

    def _send_comments(self) -> None:
        api, task, pane, drafts = self._api, self._task, self._pane, self._diff.drafts
        sending, began = dict(drafts), time.time()

        def sent(_: object) -> None:
            for key in sending:
                drafts.pop(key, None)
            self._diff.rebuild()
            self.refresh()
            if task:
                self._marks.update(task, verdict="commented", content=task.content, commented_at=began)
                self._leave(task)
            elif self.isVisible() and pane == self._pane:
                api.navigator.show_pane(pane)
            api.toast(f"Sent {counted(len(sending), 'comment')} to {api.model.pane_title(pane)}.")

        def failed(error: TalkakError) -> None:
            self.refresh()
            api.complain(error)

        if not pane:
            return api.complain("This task has no pane. Open it from the board, and start an agent there.")
        self.send.setEnabled(False)
        return api.bus.ask(ReviewComment(pane=pane, comments=list(sending.values())), sent, failed)

    def _merge_task(self) -> None:
        if self._task and self._review:
            merge_tasks(self._api, [self._task], _digests(self._review))

    def _discard_task(self) -> None:
        if task := self._task:
            remove_task(self._api, task, partial(self._leave, task))

    def _leave(self, task: Task) -> None:
        """Unless the user has gone elsewhere meanwhile."""
        if self.isVisible() and (not self._task or self._task.path == task.path):
            self._go_on()


def _digests(review: Review) -> dict[str, str]:
    return {file.path: file.digest for file in review.files}
