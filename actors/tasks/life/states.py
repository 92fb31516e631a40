"""A task's state and its reason. Nothing stores them: they follow from its agents, its files and its history."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from talkak.actors.tasks.life.measuring import Content
from talkak.actors.tasks.life.store import Details, Failure
from talkak.actors.tasks.wording import few_paths
from talkak.proto.messages.status import PaneStatus, needs_user
from talkak.proto.messages.tasks import TaskState

_WAITS = {
    "blocked": "Its agent waits for your answer.",
    "question": "Its agent has asked you a question.",
    "limited": "Its agent has reached a usage limit.",
    "failed": "Its agent stopped with an error.",
    "lost": "Its agent was lost. Resume it.",
}


@dataclass(frozen=True)
class Situation:
    base: str
    details: Details
    statuses: Sequence[PaneStatus]  # of its panes
    content: Content | None
    problem: str  # why `content` is unknown
    merge_step: str  # empty unless it is in the merge queue
    setup_failed: bool


def state_of(now: Situation) -> tuple[TaskState, str]:
    """The first rule that applies decides."""
    details, content = now.details, now.content
    if now.merge_step:
        return "merging", now.merge_step
    if any(status.state in ("thinking", "tool") for status in now.statuses):
        return "working", "Its agent is at work."
    if content is None:
        return "failed", now.problem
    waiting = next((status for status in now.statuses if needs_user(status)), None)
    if (merged := _merged(now.base, details, content)) and not (waiting and waiting.attention == "blocked"):
        return "merged", merged
    if waiting:
        return "waiting", f"{_WAITS[str(waiting.attention)]} {waiting.detail}".strip()
    if now.setup_failed and now.statuses:
        return "waiting", "Its set-up command failed. Look at its pane, and press Enter there to go on."
    if details.awaits_first_turn and any(s.pane == details.panes[0] and s.state != "exited" for s in now.statuses):
        return "working", "Its agent is starting."
    if content.conflicts:
        return "failed", f"It conflicts with {now.base} in {few_paths(content.conflicts)}."
    if failure := standing_failure(details, content):
        moved = f" {now.base} has moved since." if failure.base_tip not in (None, content.base_tip) else ""
        return "failed", failure.reason + moved
    agent = next((status for status in now.statuses if status.agent and status.state != "exited"), None)
    if agent and agent.state == "done":
        return "ready", "Its agent has finished." if content.paths else "Its agent has finished, and changed nothing."
    if agent:
        return "waiting", "Its agent waits for a prompt."
    if content.paths:
        return "ready", "It has changes, and no agent runs in it."
    first = next((s for s in now.statuses if details.agent and s.pane in details.panes[:1]), None)
    if first and first.state == "exited" and re.search(r"code [1-9]", first.detail):
        return "failed", f"Its agent has ended, and changed nothing. See why in its pane. {first.detail}"
    return "waiting", "Nothing has changed, and no agent runs in it."


def standing_failure(details: Details, content: Content | None) -> Failure | None:
    return details.failure if details.failure and content and details.failure.tree == content.tree else None


def _merged(base: str, details: Details, content: Content) -> str:
    pull = details.pull_request
    if pull and pull.state == "merged" and content.clean and content.head in (pull.head, details.pushed):
        return f"Pull request #{pull.number} was merged into {pull.base}."
    return details.landing.note if details.landing and details.landing.tree == content.tree else ""
