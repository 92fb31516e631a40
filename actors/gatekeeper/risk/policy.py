"""One project's rules, as plain values."""

from collections.abc import Sequence
from typing import NamedTuple


class Policy(NamedTuple):
    """`folders` are the project's; the rest is its `[approvals]` table."""

    folders: Sequence[str] = ()
    off: Sequence[str] = ()
    hold: Sequence[str] = ()
    allow: Sequence[str] = ()
    deletable: Sequence[str] = ()
    wait_seconds: float = 86400
