"""The `quota` part of a vendor: what an agent tells of its usage limits and its context, by itself.

The module of this part is a `ReportedQuota`, a `RecordedQuota`, or both.
"""

from pathlib import Path
from typing import NamedTuple, Protocol, TypeAlias, runtime_checkable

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


@runtime_checkable
class ReportedQuota(Protocol):
    """Something that Talkak adds to the agent's launch writes each report to a file, `PANE.reading`."""

    REPORT_FOLDER: str  # the name of their folder, within Talkak's runtime folder

    def read_report(self, content: bytes, at: float) -> GaugeReading | None:
        """Returns None for a report of an unknown shape."""


@runtime_checkable
class RecordedQuota(Protocol):
    """The agent stores its readings with its conversations."""

    def read_transcript(self, path: Path, session: str) -> GaugeReading | None:
        """Returns the session's newest reading. It is called when a recent session, or its file, has grown."""


Quota: TypeAlias = ReportedQuota | RecordedQuota
