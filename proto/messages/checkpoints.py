"""The content of working trees over time: what each turn changed, taking that back, and what differs since a moment."""

from typing import Literal

from pydantic import Field

from talkak.proto.message import Done, Event, Model, Request
from talkak.proto.messages.tasks import ChangedFile, Review

Status = Literal["added", "modified", "deleted"]


class TurnFile(Model):
    path: str = Field(description="From the turn's `root`; absolute for a file in another of the project's folders.")
    status: Status
    undone: bool = False


class LeftFile(Model):
    path: str
    reason: str


class Turn(Model):
    turn: int = Field(description="Counts the pane's turns from 1.")
    pane: str
    at: float
    ended_at: float | None = Field(description="Null while the agent is at work on it.")
    agent: str
    session: str
    prompt: str = Field(description="Its first 2,000 characters, masked.")
    root: str = Field(description="The granted folder or worktree that it began in. Empty if it began in none.")
    files: list[TurnFile] = Field(description="What this pane changed, and not what others did meanwhile.")
    file_count: int = Field(description="More than `files` has only where all turns together have over 50,000.")
    unsure: list[str] = Field(default=[], description="Files that this pane or another changed; undo leaves them.")
    no_checkpoint: str = Field(default="", description="If its changes are unknown: why.")


class Turns(Model):
    turns: list[Turn]


class TurnList(Request[Turns], route="turn.list", actor="checkpoints", patience=120):
    """The turns of a pane, which may be closed, or of a session. Oldest first."""

    pane: str | None = None
    session: str | None = None


class TurnsChanged(Event, topic="turn.changed", actor="checkpoints"):
    """A turn began or ended, or was undone or redone. `pane` is empty when some were erased."""

    pane: str


class TurnReview(Request[Review], route="turn.review", actor="checkpoints", patience=120):
    """What a pane changed in one turn."""

    pane: str
    turn: int = Field(ge=1, lt=2**63)
    whole: bool = Field(default=False, description="Also give each file's `whole`.")


class Restored(Model):
    turns: list[int] = Field(description="Those whose changes were taken back, or put back.")
    files: list[TurnFile] = Field(description="`status` is what this request did to the file.")
    left: list[LeftFile] = Field(default=[], description="Files of those turns that were not touched.")


class TurnUndo(Request[Restored], route="turn.undo", actor="checkpoints", patience=300, user_only="undo a turn"):
    """Take back a pane's changes, by default those of its last turn that has any. An overlap changes nothing."""

    pane: str
    to: int | None = Field(default=None, ge=0, lt=2**63, description="Take back every turn after this one.")
    turn: int | None = Field(default=None, ge=1, lt=2**63, description="Take back this turn alone.")
    file: str | None = Field(default=None, description="Only this file or folder: absolute, or as `turn.list` has it.")


class TurnRedo(Request[Restored], route="turn.redo", actor="checkpoints", patience=300, user_only="redo a turn"):
    """Take back the pane's last undo."""

    pane: str


class CheckpointTaken(Event, topic="checkpoint.taken", actor="checkpoints"):
    """The files of a tree changed. A tree is followed from its first request or turn, while its project has panes."""

    root: str
    content: str = Field(description="Empty if they cannot be read, or are no longer followed.")


class Content(Model):
    root: str = Field(description="The granted folder or worktree.")
    content: str = Field(description="Names the files under `root`: equal files have equal names, in any folder.")


class CheckpointTake(Request[Content], route="checkpoint.take", actor="checkpoints", patience=600):
    """Look at every file of the tree around a folder now. Ignored files are left out."""

    folder: str


class ContentChange(Model):
    path: str = Field(description="From the request's `folder`.")
    status: Status
    first_at: float = Field(description="Its first change in the period.")
    at: float = Field(description="Its last change in the period.")
    cosmetic: bool = Field(default=False, description="Only comments, whitespace or layout differ.")
    sessions: list[str] = Field(default=[], description="Those whose tools changed it. Empty for the user's own edit.")
    panes: list[str] = []


class Period(Model):
    since: float
    until: float | None = Field(default=None, description="By default now.")


class Comparison(Model):
    unknown: str = Field(default="", description="If the files at the period's start or end are unknown: why.")
    changes: list[ContentChange] = Field(default=[], description="The first 2,000. A file that changed back is none.")
    count: int = Field(default=0, description="Of all changes.")


class Comparisons(Model):
    comparisons: list[Comparison] = Field(description="One for each period.")


class CheckpointCompare(Request[Comparisons], route="checkpoint.compare", actor="checkpoints", patience=120):
    """The files under a folder that differ between the start and the end of each period.

    Nested repos and submodules count as plain folders; a git worktree that is kept inside does not count.
    """

    folder: str
    periods: list[Period] = Field(max_length=500)


class Diffs(Model):
    unknown: str = ""
    files: list[ChangedFile] = Field(default=[], description="With a warning for each deleted or skipped test.")


class CheckpointDiff(Request[Diffs], route="checkpoint.diff", actor="checkpoints", patience=120):
    """As `checkpoint.compare` for one period, with each file's diff. Diffs are not masked."""

    folder: str
    period: Period
    whole: bool = Field(default=False, description="Also give each file's `whole`.")


class OwnWrites(Request[Done], route="checkpoint.own_writes", actor="checkpoints"):
    """Sent by tasks. Talkak itself wrote these files in this period, so no turn is given the changes."""

    paths: list[str]
    since: float
    until: float
