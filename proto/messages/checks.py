"""The project's check, which Talkak runs itself."""

from typing import Literal

from pydantic import Field

from talkak.proto.message import Done, Event, Model, Request
from talkak.proto.messages.receipts import ClaimKind, Receipt

Outcome = Literal[
    "passed",
    "failed",
    "no_tests",
    "unclear",
    "not_run",
    "setup_failed",
    "changed_files",
    "killed",
    "timed_out",
    "cancelled",
]


class CheckResult(Model):
    """All text is masked."""

    outcome: Outcome = Field(description="`unclear`: the command hides failures. `not_run`: a program is missing.")
    reason: str = Field(description="The outcome as a sentence.")
    kind: ClaimKind = Field(default="work", description="What the command checks; `work` if that is unknown.")
    summary: str = Field(default="", description="Such as `2 failed, 40 passed` or `exit 0`.")
    command: str
    exit_code: int | None = None
    output: str = Field(default="", description="Its last 64,000 characters.")
    started_at: float
    ended_at: float
    remembered: bool = Field(default=False, description="It is from an earlier run on the same content.")

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"

    @property
    def conclusive(self) -> bool:
        """True if it tells of the files, and not of the machine or of an interruption."""
        return self.outcome in ("passed", "failed", "no_tests", "unclear")


class PaneCheck(Model):
    """One run of the check on a pane's files."""

    id: str
    pane: str
    project: str
    tree: str = Field(description="The folder that it runs in.")
    command: str
    running: bool = True
    output: str = Field(default="", description="What it printed past the request's `offset`, up to 64,000 characters.")
    offset: int = Field(default=0, description="Pass it on, to get only what follows.")
    receipt: Receipt | None = Field(default=None, description="As it was issued at the end.")
    remembered: bool = Field(default=False, description="Nothing ran, as a result was remembered for these files.")
    error: str = Field(default="", description="If it ended without a receipt: why.")


class CheckStart(Request[PaneCheck], route="check.start", actor="tasks", patience=120):
    """Run the project's check on a pane's files. If one runs for the pane already, that is the reply."""

    pane: str
    again: bool = Field(default=False, description="Run it even if a result is remembered for these files.")


class CheckWait(Request[PaneCheck], route="check.wait", actor="tasks", patience=60):
    """The reply comes once there is output past `offset`, or the run has ended, or 30 seconds have passed."""

    id: str
    offset: int = Field(default=0, ge=0)


class CheckCancel(Request[Done], route="check.cancel", actor="tasks", patience=60):
    """The reply comes once nothing of the pane's check runs."""

    pane: str


class CheckStatus(Model):
    pane: str
    project: str = Field(description="The project that the pane's files belong to.")
    command: str = Field(description="From the user's settings. Empty if none is set.")
    latest: PaneCheck | None = Field(description="The pane's last run since the actor started.")


class CheckGet(Request[CheckStatus], route="check.get", actor="tasks", patience=60):
    """A pane's check, and its last run."""

    pane: str


class CheckChanged(Event, topic="check.changed", actor="tasks"):
    """A run began, printed or ended. `pane` is empty when a command was set, or runs were erased."""

    pane: str


class Suggestion(Model):
    command: str = Field(default="", description="Empty if the record has no whole suite that passed.")
    passes: int = 0


class CheckSuggest(Request[Suggestion], route="check.suggest", actor="tasks", patience=60):
    """The whole-suite command that passed most often among the project's latest commands."""

    project: str


class CheckSet(Request[Done], route="check.set", actor="tasks", user_only="set a project's check"):
    """Write the project's `command` to config.toml."""

    project: str
    command: str


class CheckEvidence(Model):
    pane: str
    project: str
    agent: str
    session: str
    tree: str
    result: CheckResult
    since: float = Field(description="From then on, the tree had the content that the result is of.")
    until: float
    changed_at: list[float] = Field(description="Moments in between at which the tree's content had changed.")


class CheckEvidenceGet(Request[CheckEvidence], route="check.evidence", actor="tasks"):
    """Sent by gatekeeper. It is answered only while a run that has ended waits for its receipt."""

    id: str


class EarnedReceipt(Model):
    receipt: Receipt
    steady: bool = Field(description="No file that matters changed while the check ran.")


class CheckReceiptIssue(Request[EarnedReceipt], route="receipt.of_check", actor="gatekeeper", patience=180):
    """Sent by tasks. It carries no result: gatekeeper asks tasks for that, so nobody else can make a receipt."""

    id: str
