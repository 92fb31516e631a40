"""One project's rules, as plain values."""

from collections.abc import Sequence
from typing import NamedTuple


class Policy(NamedTuple):
    folders: Sequence[str] = ()  # the project's

    # Its `[approvals]` table.
    off: Sequence[str] = ()
    hold: Sequence[str] = ()
    allow: Sequence[str] = ()
    deletable: Sequence[str] = ()
    wait_seconds: float = 86400

    file_mb: float = 10  # a checkpoint keeps no larger file
    checkpoints: bool = True  # False if the files as they are now may be in none
    granted: Sequence[str] = ()  # the folders of all projects
    added: Sequence[str] = ()  # the further folders that the agent was started with
