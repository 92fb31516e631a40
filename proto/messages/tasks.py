"""Tasks in worktrees of their own, the review of a pane's work, and files that two agents both changed."""

from typing import Literal

from pydantic import Field

from talkak.proto.message import Done, Event, Model, Request, new_id
from talkak.proto.messages.pull_requests import PullRequest
from talkak.proto.messages.usage import Tokens
from talkak.proto.messages.workspace import Name, Pane, PaneId, Placing, Worktree
from talkak.proto.user_commands import RUN_USER_COMMAND, holds_user_command

MAX_TRIED_PANES = 20  # of one file's collision, as the pairs grow with the square

TaskState = Literal["queued", "working", "waiting", "ready", "merging", "failed", "merged"]


class Notice(Model):
    """Something that may keep a task's worktree from working."""

    kind: Literal["base", "branch", "include", "setup", "submodules"]
    text: str
    include: list[str] = Field(default=[], description="Ignored files to offer for `task.set_up`.")
    setup: str = Field(default="", description="A command to offer for `task.set_up`.")


class Task(Worktree):
    """All text is masked."""

    project: str
    panes: list[str]
    missing: bool = Field(description="Its folder was deleted by hand.")
    state: TaskState
    reason: str = Field(description="Why it is in that state, in sentences.")
    title: str
    prompt: str = Field(default="", description="The first 2,000 characters of its first prompt.")
    agent: str | None = None
    created_at: float = 0
    files: int = Field(default=0, description="Those that differ from where it left its base, or that it merged.")
    added: int = 0
    removed: int = 0
    tokens: Tokens = Tokens()
    conflicts: list[str] = Field(default=[], description="Files in which it conflicts with its base now.")
    output: str = Field(default="", description="If its check failed in a merge: the last 8,000 characters.")
    content: str = Field(default="", description="Differs whenever its files do.")
    server: str | None = Field(default=None, description="The pane of its dev server.")
    url: str = Field(default="", description="Of its dev server, while that runs.")
    pull_request: PullRequest | None = None
    notices: list[Notice] = []


class Tasks(Model):
    tasks: list[Task]


class TaskList(Request[Tasks], route="task.list", actor="tasks", patience=120):
    """The tasks of one project, or of all."""

    project: str | None = None
    fresh: bool = Field(
        default=False,
        description="First look at every task's files. Otherwise an edit by hand may show only after `task.changed`.",
    )


class TasksChanged(Event, topic="task.changed", actor="tasks"):
    """The reply to `task.list` has changed."""


class TaskRequest(Model):
    task: str = Field(description="Its name, or one of its panes.")
    project: str | None = None


class TaskPane(Model):
    id: PaneId = Field(default_factory=lambda: new_id("p"), description="Of the pane. A repeat starts no second task.")
    project: str
    folder: str | None = Field(default=None, description="In the repo to branch from. By default the project's first.")
    pane_name: Name = ""
    beside: str | None = None
    side: Placing | None = None


class TaskNew(TaskPane, Request[Pane], route="task.new", actor="tasks", patience=600, user_only=RUN_USER_COMMAND):
    """As `task.start`, with any command."""

    name: Name
    command: list[str] = []

    def needs_user(self) -> bool:
        return holds_user_command(*self.command)


MergeOutcome = Literal["merged", "conflict", "failed", "base_fails", "refused"]


class Merge(Model):
    task: str
    project: str = ""
    base: str
    outcome: MergeOutcome = Field(description="`failed`: the check passes without this task, and not with it.")
    reason: str = Field(description="In sentences.")
    commit: str | None = Field(default=None, description="The base's new tip. Null unless it was merged.")
    check: str = Field(default="unchecked", description="The outcome of the check that decided it, such as `passed`.")
    output: str = Field(default="", description="The end of a failed check's output, masked.")
    retried: str = Field(default="", description="If the check ran twice on the same files: what came of it.")
    squashed: bool = False
    pushed: str | None = Field(default=None, description="The remote that has the commit now.")
    push_error: str = ""
    conflicts: list[str] = []
    has_agent: bool = Field(default=False, description="It failed, and an agent runs in it that has not been told.")
    handed_to: str | None = Field(default=None, description="The pane whose agent was asked to fix it.")
    still_running: list[str] = Field(default=[], description="Programs in the task, whose later work is not merged.")


class MergeOptions(Model):
    project: str | None = None
    hand_over: bool = Field(default=False, description="On a conflict or a failed check, ask the agent to fix it.")
    message: str | None = Field(
        default=None,
        pattern=r"^[^\x00]*[^\s\x00][^\x00]*$",
        max_length=20_000,
        description="For the commits that it makes. By default from the task's title and card.",
    )
    squash: bool | None = Field(default=None, description="It is remembered for the project, and null repeats it.")
    push: bool = False


class TaskMerge(MergeOptions, Request[Merge], route="task.merge", actor="tasks", patience=86_400, user_only="push"):
    """As `merge.run`, for one task. Any outcome but `merged` and `conflict` is an error."""

    task: str = Field(description="Its name, or one of its panes.")

    def needs_user(self) -> bool:
        return self.push


class Trashed(Model):
    folder: str = Field(description="It holds them at the paths that they had in the worktree.")
    paths: list[str] = Field(description="The first 100 files, folders and repos.")
    count: int
    size: int = Field(description="In bytes.")
    until: float = Field(description="When the folder is deleted.")


class Removal(Model):
    task: str
    saved_as: str | None = Field(description="The ref that holds work which the base lacks.")
    also_saved: list[str] = Field(default=[], description="Refs to other commits that only the worktree led to.")
    trashed: Trashed | None = Field(default=None, description="Files and repos that git does not hold.")
    branch_kept: bool
    advice: str = Field(description="What became of the work, and how to get it back.")


class TaskRemove(TaskRequest, Request[Removal], route="task.remove", actor="tasks", patience=600):
    """Remove a task's worktree. Work that is not merged is saved under a ref first, and other files in the trash."""

    close_panes: bool = Field(default=False, description="Without it, a task that has panes is refused.")


class ChangedFile(Model):
    path: str = Field(description="From the checkout's root.")
    status: Literal["added", "modified", "deleted", "renamed"]
    old_path: str | None = None
    added: int = 0
    removed: int = 0
    not_drawn: Literal["binary", "huge"] | None = None
    diff: str = Field(default="", description="The hunks of a unified diff.")
    whole: str = Field(default="", description="On request, of a modified file: one hunk with all of its lines.")
    notes: list[str] = Field(default=[], description="What the lines do not show: its mode, and its line endings.")
    warnings: list[str] = Field(default=[], description="Tests that were deleted or newly skipped.")
    prompt: str | None = Field(default=None, description="The prompt behind its last edit, if an agent's tool made it.")
    session: str | None = None
    digest: str = Field(default="", description="Differs whenever the change does. Empty in a turn's review.")


class Review(Model):
    pane: str = Field(description="Empty for a task that has none.")
    project: str
    root: str
    only: list[str] = Field(default=[], description="If the checkout begins above the grant: the folders compared.")
    branch: str | None
    task: str | None
    base: str = Field(description="In words.")
    content: str = Field(default="", description="The task's `content` at the time.")
    files: list[ChangedFile]


class ReviewGet(Request[Review], route="review.get", actor="tasks", patience=120):
    """All that differs between a pane's checkout and its base, committed or not."""

    pane: str = Field(description="Or a task's name.")
    project: str | None = Field(default=None, description="Of that task.")
    whole: bool = Field(default=False, description="Also give each file's `whole`.")


class Reverted(Model):
    trashed: Trashed | None = Field(description="The version that was replaced, if there was one.")
    advice: str


class ReviewRevert(Request[Reverted], route="review.revert", actor="tasks", patience=120, user_only="revert a file"):
    """Make one file of a review as it is in the base. Refused while the agent is at work."""

    pane: str = Field(description="Or a task's name.")
    project: str | None = Field(default=None, description="Of that task.")
    path: str = Field(description="As the review has it.")
    digest: str = Field(default="", description="If set, a file that has changed since that review is refused.")


class Comment(Model):
    path: str
    line: int = Field(ge=1)
    removed: bool = Field(default=False, description="`line` counts in the base's version of the file.")
    quote: str = ""
    text: str = Field(min_length=1)


class ReviewComment(Request[Done], route="review.comment", actor="tasks", patience=120):
    """Send comments on lines to the pane's agent, as one prompt."""

    pane: str
    comments: list[Comment] = Field(min_length=1, max_length=500)


class Collision(Model):
    project: str
    path: str = Field(description="From the repo's root.")
    panes: list[str]
    conflict: bool | None = Field(description="What a trial merge says. Null in one checkout, or past 20 panes.")
    pairs: list[tuple[str, str]] = Field(default=[], description="The panes whose versions conflict with each other.")
    base: str | None = Field(default=None, description="Set if it is one task that conflicts with this, its base.")


class Collisions(Model):
    collisions: list[Collision]


class CollisionsChanged(Event, Collisions, topic="collision.changed", actor="tasks"):
    """Every collision, after one began, ended or changed."""


class CollisionList(Request[Collisions], route="collision.list", actor="tasks", patience=60):
    """Files that two live agents or open tasks have both changed, and those in which a task conflicts with its base."""


class Branches(Model):
    branches: dict[str, str] = Field(description="By pane. A detached HEAD shows as its short commit id.")


class BranchesChanged(Event, Branches, topic="branch.changed", actor="tasks"):
    """The branch of every pane, after one changed."""


class BranchList(Request[Branches], route="branch.list", actor="tasks"):
    """The branch of each pane that is in a granted git checkout now."""
