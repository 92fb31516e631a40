"""The merge queue: many tasks in one request, its progress, and what a merge would do. `task.merge` takes one."""

from pydantic import Field

from talkak.proto.message import Done, Event, Model, Request, new_id
from talkak.proto.messages.tasks import Merge, MergeOptions, TaskRequest

MAX_TASKS = 200


class Merges(Model):
    merges: list[Merge] = Field(description="In the order of the request.")


class MergeRun(MergeOptions, Request[Merges], route="merge.run", actor="tasks", patience=86_400, user_only="push"):
    """Merge the tasks that pass the project's check together. Of two that fail only together, the earlier lands."""

    id: str = Field(default_factory=lambda: new_id("m"), max_length=64, description="For its progress, and to stop it.")
    tasks: list[str] = Field(min_length=1, max_length=MAX_TASKS, description="Names, or panes.")
    reviewed: dict[str, dict[str, str]] = Field(
        default={},
        description="By task: the `digest` of each reviewed file. A task that differs from that is refused.",
    )

    def needs_user(self) -> bool:
        return self.push


class MergeProgress(Event, topic="merge.progress", actor="tasks"):
    """A merge began a step."""

    id: str
    tasks: list[str]
    step: str = Field(description="As a sentence.")


class MergeStop(Request[Done], route="merge.stop", actor="tasks"):
    """End a merge's check, and move no further base. What has landed stays."""

    id: str | None = Field(default=None, description="By default every merge.")


class MergePreview(Model):
    task: str
    base: str
    check: str = Field(description="The project's command. If it is empty, the merge is unchecked.")
    message: str
    squash: bool = Field(description="The project's last choice.")
    remote: str | None = Field(description="Where a push would go.")
    warnings: list[str] = Field(description="Contradicted receipts, weakened tests, and changes since the review.")
    reviewed: dict[str, str] = Field(description="A digest of each changed file as it is now.")


class MergePreviewGet(TaskRequest, Request[MergePreview], route="merge.preview", actor="tasks", patience=120):
    """What a merge of a task would do, and what speaks against it. It changes nothing."""

    reviewed: dict[str, str] | None = Field(default=None, description="As in `merge.run`.")


class FailureSent(Model):
    pane: str


class FailureSend(TaskRequest, Request[FailureSent], route="merge.send_failure", actor="tasks", patience=200):
    """Tell a failed task's agent why its merge failed, with the check's output, and ask it to fix that."""
