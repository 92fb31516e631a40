"""Repairing and erasing hook_tailer's stores."""

from talkak.actors.hook_tailer.control import conversations
from talkak.actors.hook_tailer.store import MIGRATIONS, carry_over_panes, erase_rows
from talkak.actors.runtime.upkeep import DatabaseKind, Upkeep

UPKEEP = Upkeep(
    [
        DatabaseKind("hooks.sqlite", MIGRATIONS, erase_rows),
        DatabaseKind(conversations.FILE_NAME, conversations.MIGRATIONS, conversations.erase_rows),
    ],
    carry_over=carry_over_panes,
)
