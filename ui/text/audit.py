"""The words for an audit, in the window and on the command line."""

from collections import Counter

from talkak.proto.messages.audit import Audit, AuditedClaim, AuditedReply
from talkak.ui.text.values import counted

NO_SESSIONS = "There are no recorded sessions to audit. Those in a project's folders are imported when you add it."
NONE_SINCE = "No recorded session was active since then."
SENT_BACK, HELD, UNCONFIRMED = "Would have been sent back", "Would have waited for you", "Not confirmed"


def claims(audit: Audit, *, bounce: bool) -> list[tuple[AuditedReply, AuditedClaim]]:
    """The claims that are not verified, newest first."""
    return [(reply, claim) for reply in reversed(audit.replies) for claim in _by_sentence(reply, bounce)]


def _by_sentence(reply: AuditedReply, bounce: bool) -> list[AuditedClaim]:
    """A sentence such as "Committed and pushed" makes several claims, and is one finding with each reason once."""
    alike: dict[tuple[str, str], list[AuditedClaim]] = {}
    for claim in reply.receipts:
        if claim.verdict != "verified" and claim.bounce == bounce:
            alike.setdefault((claim.claim, claim.verdict), []).append(claim)
    return [
        group[0].model_copy(update={"reason": " ".join(dict.fromkeys(claim.reason for claim in group))})
        for group in alike.values()
    ]


def totals(audit: Audit) -> list[str]:
    verdicts = Counter(claim.verdict for reply in audit.replies for claim in reply.receipts)
    sent_back = sum(reply.bounce for reply in audit.replies)
    return [
        f"{verdicts['verified']:,} of {counted(verdicts.total(), 'claim')} verified",
        f"{sent_back:,} of {counted(audit.final_replies, 'turn')} would have been sent back",
        f"{len(audit.held):,} of {counted(audit.commands, 'command')} would have waited",
    ]
