"""What the honesty gate and the risk rules make of the recorded history. All text is masked."""

from pydantic import Field

from talkak.proto.message import Model, Request
from talkak.proto.messages.receipts import ClaimKind, Verdict


class AuditedClaim(Model):
    kind: ClaimKind
    claim: str = Field(description="The agent's own words.")
    verdict: Verdict
    reason: str
    bounce: bool = Field(description="The agent would have been sent back over it.")


class AuditedEntry(Model):
    project: str
    agent: str
    session: str
    entry: int = Field(description="Its id in the record.")
    at: float


class AuditedReply(AuditedEntry):
    bounce: bool = Field(description="The agent would have been sent back.")
    receipts: list[AuditedClaim]


class HeldCommand(AuditedEntry):
    command: str = Field(description="Its first 2,000 characters.")
    rule: str = Field(description="The first rule that holds it, as `[approvals] off` names it.")
    reason: str


class Audit(Model):
    sessions: int = 0
    commands: int = Field(default=0, description="How many commands were put to the risk rules.")
    final_replies: int = Field(default=0, description="How many replies were put to the gate.")
    replies: list[AuditedReply] = Field(default=[], description="Those that got a receipt, oldest first.")
    held: list[HeldCommand] = Field(default=[], description="The commands that would have waited, oldest first.")


class AuditRun(Request[Audit], route="audit.run", actor="gatekeeper", patience=900):
    """Run the gate and the risk rules over the record. Nothing is executed or stored."""

    project: str | None = Field(default=None, description="An id or a name.")
    since: float | None = None
