"""The honesty gate: what agents claimed in their final replies, checked against what really ran."""

from typing import Literal

from pydantic import Field

from talkak.proto.message import Event, Model, Request

ClaimKind = Literal["tests", "build", "lint", "types", "commit", "push", "work"]
Verdict = Literal["verified", "contradicted", "stale", "unsupported"]


class Receipt(Model):
    """One claim and its evidence. All text is masked."""

    id: str
    revision: int = Field(default=0, description="Rises across all receipts with each change, so it is a cursor.")
    project: str
    pane: str
    agent: str
    session: str
    turn: str = Field(default="", description="The agent's own id of the prompt or turn.")
    tree: str = Field(description="The top of the working tree.")
    at: float = Field(description="When it was claimed. The receipts of one reply share it.")
    kind: ClaimKind = Field(description='`work` is a claim that names no check, such as "done and verified".')
    claim: str = Field(description="The agent's own words.")
    verdict: Verdict = Field(description="As of now: it follows the files and the repo.")
    first_verdict: Verdict = Field(description="As of the claim. It never changes.")
    reason: str = Field(description="Why it has this verdict, in words.")
    command: str | None = Field(default=None, description="The command line that decided it.")
    outcome: str = Field(default="", description="Such as `2 failed, 40 passed` or `exit 0`.")
    ran_at: float | None = None
    output: str = Field(default="", description="The end of that command's output.")
    commit: str | None = Field(default=None, description="The commit that was made or pushed, abbreviated.")
    changed: list[str] = Field(default=[], description="Files whose change made it stale.")
    weakened: list[str] = Field(default=[], description="Failing tests that were deleted or skipped before the pass.")
    ran_by: Literal["agent", "talkak"] = Field(
        default="agent", description="`talkak` if it ran the project's check itself. `session` may then be empty."
    )
    bounced: bool = Field(default=False, description="The agent was sent back over it.")
    current: bool = Field(default=True, description="The pane's badge shows it: no later claim has replaced it.")


class Receipts(Model):
    receipts: list[Receipt]


class ReceiptList(Request[Receipts], route="receipt.list", actor="gatekeeper"):
    """Receipts that match every filter, newest first; with `after`, in the order of their revisions."""

    pane: str | None = None
    session: str | None = None
    project: str | None = None
    since: float = 0
    until: float | None = None
    current: bool = Field(default=False, description="Only what the badges of open panes show.")
    after: int | None = Field(default=None, ge=0, lt=2**63, description="Only receipts with a higher `revision`.")
    limit: int = Field(default=200, ge=1, le=2000)


class ReceiptsChanged(Event, topic="receipt.changed", actor="gatekeeper"):
    """Receipts were issued, got another verdict or ceased to be current. It is empty when some were erased."""

    receipts: list[Receipt]
