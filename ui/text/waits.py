"""Waits that the inbox has no item for, the same in the window and the CLI."""

from collections.abc import Iterable

from talkak.proto.messages.inbox import Item
from talkak.proto.messages.status import PaneStatus


def without_item(statuses: Iterable[PaneStatus], items: Iterable[Item]) -> list[PaneStatus]:
    """Panes with a dialog that no hook tells of, such as a folder's trust; the longest wait first."""
    listed = {item.pane for item in items}
    return sorted((s for s in statuses if s.state == "blocked" and s.pane not in listed), key=lambda s: s.since)
