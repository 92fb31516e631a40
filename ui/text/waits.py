"""Which panes wait for the user, and in which order, the same in the window and the CLI."""

from collections.abc import Iterable

from talkak.proto.messages.inbox import Item
from talkak.proto.messages.status import PaneStatus, needs_user


def wait_order(status: PaneStatus) -> tuple[int, float]:
    """Panes that need the user come before unseen results, and the longest wait comes first in each group."""
    return 0 if needs_user(status) else 1, status.since


def waiting(statuses: Iterable[PaneStatus]) -> list[PaneStatus]:
    return sorted((status for status in statuses if status.attention), key=wait_order)


def without_item(statuses: Iterable[PaneStatus], items: Iterable[Item]) -> list[PaneStatus]:
    """Panes with a dialog that no hook tells of, such as a folder's trust; the longest wait first."""
    listed = {item.pane for item in items}
    return waiting(status for status in statuses if status.attention == "blocked" and status.pane not in listed)
