"""Decides which open pull request is looked at next, and when. It is given the time, and does no input or output."""

from collections.abc import Collection
from dataclasses import dataclass

GAP_SECONDS = 18  # between two requests: 200 an hour, of the 5,000 that the user's agents and tools share
FIRST_PAUSE_SECONDS = 30
RUNNING_PAUSE_SECONDS = 120  # the longest, while a check runs
LONGEST_PAUSE_SECONDS = 900
FIRST_LIMIT_SECONDS, LONGEST_LIMIT_SECONDS = 600, 3600


@dataclass
class _Entry:
    due: float
    pause: float = FIRST_PAUSE_SECONDS


class Schedule:
    def __init__(self, now: float) -> None:
        self._entries: dict[str, _Entry] = {}
        self._not_before = now + GAP_SECONDS  # so that restarts in a row cannot pass the rate
        self._limit_pause = FIRST_LIMIT_SECONDS

    def keep(self, keys: Collection[str], now: float) -> None:
        """Follow these, and no others."""
        self._entries = {key: self._entries.get(key) or _Entry(now) for key in keys}

    def next(self) -> tuple[str, float] | None:
        """The one that has been due for longest, and the time for it."""
        if not self._entries:
            return None
        key = min(self._entries, key=lambda key: self._entries[key].due)
        return key, max(self._entries[key].due, self._not_before)

    def looked(self, key: str, now: float, *, changed: bool, running: bool = False, requests: int = 1) -> None:
        entry = self._entries.get(key) or _Entry(now)  # the look may have ended its following
        longest = RUNNING_PAUSE_SECONDS if running else LONGEST_PAUSE_SECONDS
        entry.pause = FIRST_PAUSE_SECONDS if changed else min(2 * entry.pause, longest)
        entry.due = now + entry.pause
        self._not_before, self._limit_pause = now + GAP_SECONDS * requests, FIRST_LIMIT_SECONDS

    def hasten(self, key: str, now: float) -> None:
        if key in self._entries:
            self._entries[key] = _Entry(now + FIRST_PAUSE_SECONDS)

    def rate_limited(self, now: float) -> None:
        """The limit is the user's, so all of them wait."""
        self._not_before = now + self._limit_pause
        self._limit_pause = min(2 * self._limit_pause, LONGEST_LIMIT_SECONDS)
