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
    tree: str = Field(description="The top of the working tree.")
    at: float = Field(description="When it was claimed. The receipts of one reply share it.")
    kind: ClaimKind = Field(description='`work` is a claim that names no check, such as "done and verified".')
    claim: str = Field(description="The agent's own words.")
    verdict: Verdict = Field(description="As of now.")
    first_verdict: Verdict = Field(description="As of the claim. Only `verified` changes later, to `stale`.")
    reason: str = Field(description="Why it has this verdict, in one sentence.")
    command: str | None = Field(default=None, description="The command line that decided it.")
    outcome: str = Field(default="", description="Such as `2 failed, 40 passed` or `exit 0`.")
    ran_at: float | None = None
    output: str = Field(default="", description="The end of that command's output.")
    commit: str | None = Field(default=None, description="The hash that a commit or push printed, abbreviated.")
    changed: list[str] = Field(default=[], description="Files whose change made it stale.")
    bounced: bool = Field(default=False, description="The agent was sent back over it.")
    current: bool = Field(default=True, description="It is from the last reply with claims, and was not taken back.")


class Receipts(Model):
    receipts: list[Receipt]


class ReceiptList(Request[Receipts], route="receipt.list", actor="gatekeeper"):
    """Receipts that match every filter, newest first; with `after`, in the order of their revisions."""

    pane: str | None = None
    session: str | None = None
    project: str | None = None
    since: float = 0
    until: float | None = None
    current: bool = Field(default=False, description="Only what the panes' badges show.")
    after: int | None = Field(default=None, description="Only receipts with a higher `revision`.")
    limit: int = Field(default=200, ge=1, le=2000)


class ReceiptsChanged(Event, topic="receipt.changed", actor="gatekeeper"):
    """Receipts were issued, turned stale or ceased to be current. It is empty when some were erased."""

    receipts: list[Receipt]


class Ruling(Model):
    bounce: str = Field(default="", description="If set, the agent is sent back with these words.")
    note: str = Field(default="", description="For the user: why the reply went through unchecked.")


class TurnCheck(Request[Ruling], route="receipt.check", actor="gatekeeper"):
    """Check the final reply of a turn, and store its receipts. The Stop hook asks this."""

    pane: str
    agent: str
    session: str
    cwd: str
    reply: str
    repeated: bool = Field(default=False, description="A Stop hook has already sent the agent back in this turn.")
