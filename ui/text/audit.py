"""The words for an audit, in the window and on the command line."""

from collections import Counter

from talkak.proto.messages.audit import Audit, AuditedClaim, AuditedReply
from talkak.ui.text.values import counted

NO_SESSIONS = "There are no recorded sessions to audit. Those in a project's folders are imported when you add it."
SENT_BACK, HELD, UNCONFIRMED = "Would have been sent back", "Would have waited for you", "Not confirmed"


def claims(audit: Audit, *, bounce: bool) -> list[tuple[AuditedReply, AuditedClaim]]:
    """The claims that are not verified, newest first."""
    every = ((reply, claim) for reply in reversed(audit.replies) for claim in reply.receipts)
    return [(reply, claim) for reply, claim in every if claim.verdict != "verified" and claim.bounce == bounce]


def totals(audit: Audit) -> list[str]:
    verdicts = Counter(claim.verdict for reply in audit.replies for claim in reply.receipts)
    sent_back = sum(reply.bounce for reply in audit.replies)
    return [
        f"{verdicts['verified']:,} of {counted(verdicts.total(), 'claim')} verified",
        f"{sent_back:,} of {counted(audit.final_replies, 'turn')} would have been sent back",
        f"{len(audit.held):,} of {counted(audit.commands, 'command')} would have waited",
    ]
