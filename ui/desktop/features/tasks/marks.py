"""What the user has viewed and accepted. It is kept with the window's other memories."""

import hashlib
from typing import Any, Literal

from pydantic import ValidationError

from talkak.proto.message import Model
from talkak.proto.messages.tasks import Task
from talkak.ui.desktop.feature_api import FeatureApi

_GROUP = "review"


class Marks(Model):
    viewed: dict[str, str] = {}  # the digest that each file had when it was marked
    looked_at: float = 0
    root: str = ""
    verdict: Literal["accepted", "commented"] | None = None
    content: str = ""  # the verdict holds while the task has this content
    commented_at: float = 0
    seen: dict[str, str] | None = None  # the digests of the files that were accepted in a review


class ReviewMarks:
    """A subject is a task, or the id of a pane that is in none."""

    def __init__(self, api: FeatureApi) -> None:
        self._api = api

    def of(self, subject: Task | str) -> Marks:
        try:
            return Marks.model_validate_json(str(self._api.memory.value(_key(subject), "{}")))
        except ValidationError:
            return Marks()

    def update(self, subject: Task | str, **changes: Any) -> None:
        self._api.memory.setValue(_key(subject), self.of(subject).model_copy(update=changes).model_dump_json())
        if "verdict" in changes:
            self._api.marks_changed.emit()

    def verdict(self, task: Task) -> str | None:
        """Comments count only until the agent has answered them, even if it changed nothing."""
        marks, statuses = self.of(task), filter(None, map(self._api.model.statuses.get, task.panes))
        if marks.verdict == "commented" and any(s.state == "done" and s.since > marks.commented_at for s in statuses):
            return None
        return marks.verdict if marks.content == task.content and task.state != "merged" else None

    def is_due(self, task: Task) -> bool:
        return task.state == "ready" and bool(task.files) and not self.verdict(task)

    def next_to_review(self, after: str) -> Task | None:
        """The next after the task with that path, and then from the start again."""
        tasks = self._api.model.tasks
        here = next((index + 1 for index, task in enumerate(tasks) if task.path == after), 0)
        return next((task for task in (*tasks[here:], *tasks[:here]) if task.path != after and self.is_due(task)), None)

    def forget_gone(self) -> None:
        model, memory = self._api.model, self._api.memory
        kept = {_key(task) for task in model.tasks} | {_key(pane) for pane in model.panes}
        for key in memory.allKeys() if model.loaded else ():
            if key.startswith(f"{_GROUP}/") and key not in kept:
                memory.remove(key)


def _key(subject: Task | str) -> str:
    name = subject if isinstance(subject, str) else f"{subject.path} {subject.created_at}"
    return f"{_GROUP}/{hashlib.sha256(name.encode()).hexdigest()[:16]}"
