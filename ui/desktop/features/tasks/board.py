"""Every task of every project by its state, beside the one that is selected."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeyEvent

from talkak.proto.messages.tasks import Task
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.tasks.detail import TaskDetail, task_chips
from talkak.ui.desktop.features.tasks.marks import ReviewMarks
from talkak.ui.desktop.features.tasks.merging import merge_tasks
from talkak.ui.desktop.features.tasks.removing import clear_merged, remove_task
from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.key_hints import KeyHints
from talkak.ui.desktop.kit.layout import Divider, Scroll, row
from talkak.ui.desktop.kit.page import View
from talkak.ui.desktop.kit.rows import ListRow, RowList
from talkak.ui.text.tasks import task_size
from talkak.ui.text.values import counted

DETAIL_WIDTH = 340
_MERGEABLE = ("ready", "failed", "waiting")
_NONE = "A task gives an agent a prompt, a branch and a worktree of its own. Paste a list to start several."


class BoardPage(View):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__("Board")
        self._api, self._marks, self._wanted, self._empty = api, ReviewMarks(api), "", False
        self.list, self.detail = RowList(), TaskDetail(api)
        new, review = self._new_task, partial(api.run, "task.review_next")
        self._review = Button("", review, small=True, icon="git-pull-request")
        self._merge = Button("", self._merge_chosen, small=True, icon="git-merge")
        self._clear = Button("", partial(clear_merged, api), "ghost", small=True)
        self.tools.add(
            self._clear, self._merge, self._review, Button("New task", new, "primary", icon="plus", small=True)
        )
        self._keys = KeyHints(
            {
                "N": ("new", new),
                "R": ("review next", review),
                "Enter": ("review this", None),
                "O": ("open", self._on_current(api.navigator.show_task)),
                "Space": ("choose", self._on_current(self._choose)),
                "M": ("merge the chosen", self._merge_chosen),
                "C": ("clear the merged", partial(clear_merged, api)),
                "Del": ("discard", self._on_current(partial(remove_task, api))),
            }
        )
        side = Scroll(self.detail)
        side.setMinimumWidth(theme.scaled(DETAIL_WIDTH))
        self.set_content((row((self.list, 2), Divider(upright=True), (side, 1), gap=0), 1), Divider(), self._keys)
        self.setFocusProxy(self.list)
        self.list.selected.connect(lambda chosen: self.detail.show_task(chosen.value))
        self.list.doubleClicked.connect(self._on_current(self._enter))
        self.list.entered_by_key.connect(self._on_current(self._enter))
        self._soon = QTimer(self, singleShot=True, interval=20)
        self._soon.timeout.connect(self._draw)
        for signal in (api.model.tasks_changed, api.marks_changed, api.indicators.pane_changed):
            signal.connect(self._changed)

    def open(self, **arguments: Any) -> None:
        """`task=` selects the task with that path."""
        self._wanted = arguments.get("task", "")
        self._api.model.look_at_tasks()
        self._draw()

    def showEvent(self, event: object) -> None:
        self._changed()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._keys.run(event):
            super().keyPressEvent(event)

    def _changed(self) -> None:
        if self.isVisible() and not self._soon.isActive():
            self._soon.start()

    def _draw(self) -> None:
        tasks, rows, counts = self._api.model.tasks, list[ListRow](), []
        for state, (label, _, _) in theme.TASK_LOOKS.items():
            if own := [task for task in tasks if task.state == state]:
                rows += [ListRow(state, f"{label}: {len(own)}", heading=True), *map(self._row, own)]
                counts.append(f"{len(own)} {state}")
        self.subtitle.set(" · ".join(counts))
        due, merged = sum(map(self._marks.is_due, tasks)), sum(task.state == "merged" for task in tasks)
        for button, count, text in (
            (self._review, due, f"Review {counted(due, 'task')}"),
            (self._merge, chosen := len(self._chosen()), f"Merge {chosen} chosen"),
            (self._clear, merged, f"Clear {merged} merged"),
        ):
            button.set(text)
            button.setVisible(bool(count))
        if self._empty != (not rows):
            self._set_empty(not rows)
        if rows != self.list.rows:
            self.list.set_rows(rows)
        if any(task.path == self._wanted for task in tasks):
            self.list.select(self._wanted)
            self._wanted = ""
        if current := self.list.current:
            self.detail.show_task(current.value)

    def _set_empty(self, empty: bool) -> None:
        """The keyboard moves on first, as it is lost with a widget that goes."""
        focused, start = self.window().focusWidget(), Button("New task", self._new_task, "primary")
        self._empty = empty
        self.setFocusProxy(self.list)
        self.show_empty("list-bullets", "No tasks", _NONE, start) if empty else self.show_content()
        self.setFocusProxy(start if empty else self.list)
        if not focused or focused is self.parentWidget() or self.isAncestorOf(focused):
            self.setFocus()

    def _new_task(self) -> None:
        self._api.run("task.new", project=self.list.current.value.project if self.list.current else "")

    def _row(self, task: Task) -> ListRow:
        model, (_, tone, icon) = self._api.model, theme.TASK_LOOKS[task.state]
        verdict, chips = self._marks.verdict(task), task_chips(self._api, task)
        if verdict == "accepted":
            icon, chips = "check-square-fill", [("Chosen", "accent"), *chips]
        reason = task.reason if task.state in ("failed", "waiting", "merging") else task.name
        about = (model.project_name(task.project), task.agent and model.agent_name(task.agent), reason)
        return ListRow(
            task.path, task.title, " · ".join(filter(None, about)), task_size(task), icon, tone, chips, value=task
        )

    def _on_current(self, act: Callable[[Task], object]) -> Callable[..., object]:
        return lambda *_: self.list.current and act(self.list.current.value)

    def _enter(self, task: Task) -> None:
        reviewable = task.files and task.state in ("ready", "failed")
        self._api.run("review.open", task=task.path) if reviewable else self._api.navigator.show_task(task)

    def _choose(self, task: Task) -> None:
        verdict = None if self._marks.verdict(task) == "accepted" else "accepted"
        self._marks.update(task, verdict=verdict, content=task.content)

    def _chosen(self) -> list[Task]:
        return [t for t in self._api.model.tasks if t.state in _MERGEABLE and self._marks.verdict(t) == "accepted"]

    def _merge_chosen(self) -> None:
        """With none chosen, the one that is selected."""
        if tasks := self._chosen() or ([self.list.current.value] if self.list.current else []):
            merge_tasks(self._api, tasks)
