"""The project's check, which Talkak runs itself."""

from typing import Literal

from pydantic import Field

from talkak.proto.message import Model
from talkak.proto.messages.receipts import ClaimKind

Outcome = Literal[
    "passed", "failed", "no_tests", "unclear", "not_run", "setup_failed", "killed", "timed_out", "cancelled"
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
