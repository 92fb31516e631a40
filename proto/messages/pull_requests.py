"""A task's pull request on GitHub, its checks and reviews, and what of them goes to the task's agent."""

from typing import Literal

from pydantic import Field

from talkak.proto.message import Model, Request

CheckResult = Literal["passed", "failed", "cancelled", "pending", "skipped"]
_TEXT = r"^[^\x00]*[^\s\x00][^\x00]*$"


class PullRequestCheck(Model):
    name: str
    workflow: str = ""
    result: CheckResult
    url: str = ""


class PullRequestReview(Model):
    author: str
    state: str = Field(description="Such as `approved`, `changes_requested` or `commented`.")


class PullRequest(Model):
    """As GitHub last told it. All text is masked."""

    number: int
    url: str
    state: Literal["open", "closed", "merged"]
    draft: bool = False
    base: str
    head: str = Field(description="The commit that the checks ran on.")
    merge_commit: str | None = None
    checks: list[PullRequestCheck] = []
    reviews: list[PullRequestReview] = Field(default=[], description="The latest of each reviewer.")
    decision: str = Field(default="", description="`approved`, `changes_requested`, `review_required`, or empty.")
    problem: str = Field(default="", description="Why the last look at GitHub failed. The rest may then be old.")
    sent: list[str] = Field(default=[], description="Keys of the logs and comments that the agent has taken.")


class PullRequestOpened(Model):
    task: str
    pull_request: PullRequest
    created: bool = Field(description="False if it existed.")
    pushed: str | None = Field(description="The commit. Null if the pull request was merged with all of the task.")
    notes: list[str] = []


class PullRequestOpen(
    Request[PullRequestOpened], route="pull_request.open", actor="tasks", patience=7200, user_only="push a task"
):
    """Commit what is uncommitted, push the task's branch without force, and open its pull request or find it."""

    task: str = Field(description="Its name, or one of its panes.")
    project: str | None = None
    title: str | None = Field(default=None, pattern=_TEXT, max_length=256, description="By default the task's.")
    message: str | None = Field(default=None, pattern=_TEXT, max_length=20_000, description="For the commit.")
    draft: bool = False


class PullRequestRefresh(Request[PullRequest], route="pull_request.refresh", actor="tasks", patience=180):
    """Ask GitHub about a task's pull request now."""

    task: str = Field(description="Its name, or one of its panes.")
    project: str | None = None


class FeedbackSent(Model):
    task: str
    pane: str | None = Field(description="Null if there was nothing new to send.")
    checks: list[str] = Field(description="The failed checks that were sent.")
    comments: int
    strangers: list[str] = Field(description="The authors whose comments were held back.")
    notes: list[str] = Field(description="What else was not sent, and why.")


class PullRequestSend(
    Request[FeedbackSent],
    route="pull_request.send",
    actor="tasks",
    patience=1800,
    user_only="have strangers' comments sent to an agent",
):
    """Give the task's agent the failed steps' logs and the review comments that it has not had, as one prompt."""

    task: str = Field(description="Its name, or one of its panes.")
    project: str | None = None
    checks: bool = True
    comments: bool = True
    authors: list[str] = Field(default=[], max_length=100, description="Strangers whose comments are sent too.")

    def needs_user(self) -> bool:
        return bool(self.authors)
