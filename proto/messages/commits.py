"""Commits: how they reach the graph, lists of them across projects, and where a line came from."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from talkak.proto.message import Model, Request
from talkak.proto.messages.receipts import Receipt

Hash = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{40,64}$")]
LATEST_TIME = 250_000_000_000  # git takes any number for a date, and calendars end with the year 9999


class Commit(Model):
    hash: Hash
    parents: list[Hash]
    at: int = Field(ge=0, le=LATEST_TIME, description="When it was committed.")
    authored_at: int
    author: str
    email: str
    own: bool = Field(description="The author is the repo's `user.email`.")
    message: str
    files: list[str] = Field(description="From the top of the checkout.")


class Capture(Model):
    """How much of one repo a graph holds."""

    epoch: str = Field(description="Changes when the graph's index is made anew.")
    tips: list[Hash] | None = Field(default=None, description="All that these reach is held. Null at first.")
    shallow: str = Field(default="", description="Changes when a shallow clone is deepened.")
    unfinished: bool = Field(default=False, description="A capture broke off, so more is held than the tips reach.")


class CaptureGet(Request[Capture], route="capture.get", actor="graph_writer", patience=600):
    """What git_capturer last finished for a repo."""

    project: str
    repo: str


class Hashes(Model):
    hashes: list[str]


class CaptureHeld(Request[Hashes], route="capture.held", actor="graph_writer", patience=120):
    """The hashes of a repo's commits that the graph takes to be on a branch, in order, 20,000 at a time."""

    project: str
    repo: str
    after: str = ""


class CapturePut(Request[Capture], route="capture.put", actor="graph_writer", patience=120):
    """Sent by git_capturer. It is refused if the epoch has changed."""

    project: str
    repo: str
    epoch: str
    commits: list[Commit] = []
    gone: list[Hash] = Field(default=[], description="Commits that no branch, tag or worktree reaches any more.")
    tips: list[Hash] | None = Field(default=None, description="Sent last.")
    shallow: str = ""


class Change(Model):
    project: str
    node_id: str
    commit: str
    title: str
    at: float
    session: str | None = Field(description="The session that made it.")
    own: bool = Field(description="By the repo's `user.email`, or by a recorded session.")


class Changes(Model):
    commits: list[Change]


class CommitList(Request[Changes], route="commit.list", actor="graph_writer"):
    """Current commits of one project or all, newest first."""

    project: str | None = None
    since: float = 0
    until: float | None = None
    own: bool = Field(default=False, description="Only the user's own and their agents'.")
    limit: int = Field(default=200, ge=1, le=5000)


class CommitCounts(Model):
    counts: dict[str, list[tuple[int, int]]] = Field(description="By project: a quarter hour's start, and its count.")


class CommitCount(Request[CommitCounts], route="commit.count", actor="graph_writer"):
    """How many current commits the user and their agents made in each quarter of an hour."""

    project: str | None = None
    since: float = 0
    until: float | None = None


class Origin(Model):
    """Null stands for unknown."""

    project: str
    text: str = Field(description="The line itself.")
    commit: str | None = None
    title: str | None = None
    author: str | None = None
    at: float | None = None
    node: str | None = Field(default=None, description="The commit's node.")
    session: str | None = None
    prompt: str | None = None
    entry: int | None = Field(default=None, description="The record's id for the edit or the command.")
    basis: Literal["edit", "command", "commit"] | None = Field(
        default=None, description="The session's edit added the line, its command wrote it, or it only committed it."
    )
    receipts: list[Receipt] = Field(default=[], description="Of the turns that wrote and committed it.")
    note: str = Field(default="", description="Why something is unknown.")


class Why(Request[Origin], route="graph.why", actor="graph_writer", patience=120):
    """The commit, the session and the prompt behind a line of a file as it is on disk now."""

    path: str
    line: int = Field(ge=1)
    project: str | None = Field(default=None, description="Refuse a file of any other project.")
