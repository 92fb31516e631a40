"""The words that send an agent back."""

from collections.abc import Sequence

from talkak.actors.common.blocks import find_blocks
from talkak.actors.gatekeeper.receipts.claims.claim import Claim
from talkak.actors.gatekeeper.receipts.verdicts.assessments import Assessment

MAX_QUOTED_CHARACTERS = 300
_CARD = '<dk-summary>{"kind":"recap","headline":"..."}</dk-summary>'


def quoted(claim: Claim) -> str:
    return claim.text if len(claim.text) <= MAX_QUOTED_CHARACTERS else claim.text[: MAX_QUOTED_CHARACTERS - 1] + "…"


def summary_request(reply: str) -> str:
    """The words that ask an agent for a card, or nothing if its reply has one."""
    blocks = find_blocks(reply, "dk-summary")
    if any(not block.problem for block in blocks):
        return ""
    lack = f"its card cannot be read: {blocks[-1].problem}" if blocks else "has no card"
    return f"This turn changed files, and {lack}. End your reply with {_CARD}"


def objection(assessments: Sequence[Assessment]) -> str:
    """The words that send an agent back, or nothing if no claim calls for that."""
    lines = [f'- "{quoted(f.claim)}" is {f.verdict}: {f.reason}' for f in assessments if f.bounce]
    if not lines:
        return ""
    # It must not read as an order to commit or push, which the user may not have asked for.
    advice = "Run the check again and report what it shows, or correct your reply to say what really happened."
    return "\n".join(["Talkak checked your reply against what ran in this session:", *lines, advice])
