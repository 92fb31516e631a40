"""The parts of the brief, the same in the window and the CLI."""

from talkak.proto.messages.brief import BriefSection

BRIEF_TITLES: dict[BriefSection, str] = {
    "waiting": "Waiting for you",
    "failed": "Failed",
    "unproven": "Claimed, not proven",
    "verified": "Verified",
    "finished": "Finished, nothing claimed",
    "commits": "Commits",
}
