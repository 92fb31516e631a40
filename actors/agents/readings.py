"""What an agent tells of its allowance and its context, the same for every vendor."""

from typing import NamedTuple

FIVE_HOURS, WEEK = 5 * 3600, 7 * 86400


class Allowance(NamedTuple):
    window_seconds: float
    used_percent: float
    resets_at: float
    at: float


class GaugeReading(NamedTuple):
    allowances: list[Allowance]
    context_percent: float | None
    context_tokens: int | None
    session: str = ""
    mark: str = ""  # the same in two readings if no reply came between them
