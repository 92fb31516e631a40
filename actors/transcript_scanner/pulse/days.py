"""A range of days in a time zone, where a day need not have 24 hours."""

from bisect import bisect_right
from datetime import date, datetime, time, timedelta
from itertools import groupby, pairwise
from zoneinfo import ZoneInfo

from talkak.proto.errors import Invalid
from talkak.proto.messages.pulse import PulseRange


class Days:
    def __init__(self, wanted: PulseRange) -> None:
        try:
            zone = ZoneInfo(wanted.zone) if wanted.zone else None
        except (KeyError, ValueError, OSError):
            raise Invalid(f"There is no time zone {wanted.zone!r}. Use a name such as Asia/Seoul.") from None
        last = wanted.last_day or datetime.now(zone).date()
        self.dates: list[date] = [last - timedelta(back) for back in reversed(range(wanted.days))]
        self._starts = [
            int(datetime.combine(day, time(), zone).timestamp()) for day in (*self.dates, last + timedelta(1))
        ]
        self.since, self.until = self._starts[0], self._starts[-1]

    def index(self, at: float) -> int:
        return bisect_right(self._starts, at) - 1

    def index_sql(self, column: str) -> str:
        """`index` in SQL, with one branch for each run of days of equal length."""
        branches, first = [], 0
        for length, run in groupby(end - start for start, end in pairwise(self._starts)):
            after = first + len(list(run))
            day = f"{first} + ({column} - {self._starts[first]}) / {length}"
            branches.append(f"WHEN {column} < {self._starts[after]} THEN {day}")
            first = after
        return f"CASE {' '.join(branches)} END"
