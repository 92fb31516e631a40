"""Tasks in worktrees of their own, the review of a pane's work, and files that two agents both changed."""

from typing import Literal

from pydantic import Field

from talkak.proto.message import Done, Event, Model, Request, new_id
from talkak.proto.messages.workspace import Name, Pane, PaneId, Side, Worktree


class TaskNew(Request[Pane], route="task.new", actor="tasks", patience=600):
    """Make a branch and a worktree, and open a pane there that runs the set-up command and then `command`."""

    id: PaneId = Field(default_factory=lambda: new_id("p"), description="Of the pane.")
    project: str
    name: Name
    command: list[str] = []
    folder: str | None = Field(default=None, description="In the repo to branch from. By default the project's first.")
    pane_name: Name = ""
    beside: str | None = None
    side: Side | None = None


class Task(Worktree):
    project: str
    panes: list[str]
    missing: bool = Field(description="Its folder was deleted by hand.")


class Tasks(Model):
    tasks: list[Task]


class TaskList(Request[Tasks], route="task.list", actor="tasks"):
    """The tasks of one project, or of all."""

    project: str | None = None


class Merge(Model):
    task: str
    base: str
    commit: str | None = Field(default=None, description="The base's new tip. Null after a conflict.")
    conflicts: list[str] = []
    handed_to: str | None = Field(default=None, description="The pane whose agent was asked to resolve them.")
    still_running: list[str] = Field(default=[], description="Programs in the task, whose later work is not merged.")


class TaskMerge(Request[Merge], route="task.merge", actor="tasks", patience=7200):
    """Merge a task's work, committed or not, into its base, with the user's hooks. It finishes or changes nothing."""

    task: str = Field(description="Its name, or one of its panes.")
    project: str | None = None
    hand_over: bool = Field(default=False, description="On a conflict, ask the task's agent to resolve it.")
    message: str | None = Field(
        default=None,
        pattern=r"^[^\x00]*[^\s\x00][^\x00]*$",
        max_length=20_000,
        description="For the commits that it makes.",
    )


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


class TaskRemove(Request[Removal], route="task.remove", actor="tasks", patience=600):
    """Remove a task's worktree. Work that is not merged is saved under a ref first, and other files in the trash."""

    task: str = Field(description="Its name, or one of its panes.")
    project: str | None = None
    close_panes: bool = Field(default=False, description="Without it, a task that has panes is refused.")


class ChangedFile(Model):
    path: str = Field(description="From the checkout's root.")
    status: Literal["added", "modified", "deleted", "renamed"]
    old_path: str | None = None
    added: int = 0
    removed: int = 0
    not_drawn: Literal["binary", "huge"] | None = None
    diff: str = Field(default="", description="The hunks of a unified diff.")
    warnings: list[str] = Field(default=[], description="Tests that were deleted or newly skipped.")
    prompt: str | None = Field(default=None, description="The prompt behind its last edit, if an agent's tool made it.")
    session: str | None = None


class Review(Model):
    pane: str
    project: str
    root: str
    only: list[str] = Field(default=[], description="If the checkout begins above the grant: the folders compared.")
    branch: str | None
    task: str | None
    base: str = Field(description="In words.")
    files: list[ChangedFile]


class ReviewGet(Request[Review], route="review.get", actor="tasks", patience=120):
    """All that differs between a pane's checkout and its base, committed or not."""

    pane: str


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
    conflict: bool | None = Field(description="What a trial merge says. Null for agents that share one checkout.")


class Collisions(Model):
    collisions: list[Collision]


class CollisionsChanged(Event, Collisions, topic="collision.changed", actor="tasks"):
    """Every collision, after one began, ended or changed."""


class CollisionList(Request[Collisions], route="collision.list", actor="tasks", patience=60):
    """Files that two live agents have both changed."""


class Branches(Model):
    branches: dict[str, str] = Field(description="By pane. A detached HEAD shows as its short commit id.")


class BranchesChanged(Event, Branches, topic="branch.changed", actor="tasks"):
    """The branch of every pane, after one changed."""


class BranchList(Request[Branches], route="branch.list", actor="tasks"):
    """The branch of each pane that is in a granted git checkout now."""
