"""Works out, from the readings of one limit, how much of it is used now and when it runs out."""

from collections.abc import Sequence
from itertools import pairwise

from talkak.actors.agents.quota import WEEK, Allowance
from talkak.proto.messages.gauges import Limit

SHORTEST_SPAN_SECONDS = 300  # a shorter span says nothing of a rate
RATE_SHARE = 1 / 5  # of the window: the last hour of five


def forecast(agent: str, window_seconds: float, readings: Sequence[Allowance], now: float) -> Limit:
    """`readings` are oldest first."""
    unknown = Limit(agent=agent, window=_name(window_seconds), window_seconds=window_seconds)
    if not readings:
        return unknown
    last = readings[-1]
    if last.resets_at <= now:
        # The allowance may have been used elsewhere since the reset, so it is not known to be at 0%.
        return unknown.model_copy(update={"seen_at": last.at})
    began = last.resets_at - window_seconds
    # A reset time wavers by some seconds from one response to the next.
    same = [reading for reading in readings if abs(reading.resets_at - last.resets_at) < window_seconds / 20]
    points = [(began, 0.0), *((reading.at, reading.used_percent) for reading in same if reading.at > began)]
    span = min(window_seconds * RATE_SHARE, now - began)
    rate = runs_out_at = None
    if span >= SHORTEST_SPAN_SECONDS:
        rate = max(0.0, last.used_percent - _used_at(points, now - span)) / span
    if last.used_percent >= 100:
        runs_out_at = last.at
    elif rate and (end := now + (100 - last.used_percent) / rate) < last.resets_at:
        runs_out_at = end
    known = {"used_percent": round(last.used_percent, 2), "resets_at": last.resets_at, "seen_at": last.at}
    pace = {"runs_out_at": runs_out_at, "percent_per_hour": None if rate is None else rate * 3600}
    return unknown.model_copy(update=known | pace)


def _used_at(points: Sequence[tuple[float, float]], at: float) -> float:
    for (start, before), (end, after) in pairwise(points):
        if at < end:
            return before + (after - before) * max(0.0, at - start) / (end - start)
    return points[-1][1]


def _name(seconds: float) -> str:
    if seconds == WEEK:
        return "weekly"
    return f"{seconds / 86400:g}d" if seconds >= 86400 else f"{seconds / 3600:.3g}h"
