"""What the user answered in the pane. No agent says so; it follows from what the agent did next."""

from collections.abc import Sequence

from talkak.actors.gatekeeper.hooks.call import hooks_of
from talkak.actors.gatekeeper.inbox.open_items import OpenItem
from talkak.proto.messages.activity import Activity
from talkak.proto.messages.inbox import Item, Outcome
from talkak.proto.messages.status import PaneStatus


def has_agent(status: PaneStatus) -> bool:
    return bool(status.agent) and status.state != "exited"


def is_end_of(item: Item, activity: Activity) -> bool:
    """A permission request carries no id of its tool call, so the two are matched by what they name."""
    if activity.kind not in ("command", "edit", "tool_ended") or (activity.started_at or 0) > item.at:
        return False
    if (activity.tool, activity.subagent) != (item.tool, item.subagent):
        return False
    if item.syntax == "shell":
        return activity.text == item.detail
    names = [path.rpartition("/")[2] for path in activity.paths] or [activity.text]
    return item.kind != "permission" or all(name and name in item.summary + item.detail for name in names)


def ends_turn_of(item: Item, activity: Activity) -> bool:
    """A plan may be proposed by the very reply that ends its turn."""
    return activity.kind in ("interrupted", "reply") and activity.subagent == item.subagent and item.kind != "plan"


def outcome_in_pane(entry: OpenItem, status: PaneStatus | None, activities: Sequence[Activity]) -> Outcome:
    item = entry.item
    later = [a for a in activities if (a.session, a.subagent) == (item.session, item.subagent) and a.at > item.at]
    for activity in later:
        if is_end_of(item, activity) and entry.channel != "prompt":
            return "answered" if item.kind == "question" else "allowed"
        if activity.kind == "interrupted":
            return "denied"
        if activity.kind == "prompt" and entry.channel != "hook" and item.kind != "permission":
            return "answered"
    if not status or not has_agent(status) or (item.held and not entry.hook):
        return "withdrawn"
    if entry.hook and entry.hook.left:
        return "denied"  # a plain no ends the hook
    went_on = any(activity.kind in ("tool_started", "reply") for activity in later)
    if status.state == "tool" and not went_on and item.syntax == "shell":
        return "allowed"  # it is still running
    never_ran = went_on or status.state not in ("tool", "blocked")
    return "denied" if never_ran and hooks_of(item.agent).REPORTS_EVERY_TOOL_END else "answered"
