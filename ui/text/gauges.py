"""Limits in words, the same in the window and the CLI."""

from talkak.proto.messages.gauges import Limit
from talkak.ui.text.moments import ago, moment
from talkak.ui.text.values import compact


def percent(share: float) -> str:
    """Rounded down, so that 100% means none is left."""
    return "<1%" if 0 < share < 1 else f"{int(share)}%"


def used(limit: Limit) -> str:
    return "unknown" if limit.used_percent is None else percent(limit.used_percent)


def outlook(limit: Limit, now: float) -> str:
    if limit.used_percent is None:
        return "" if limit.local_tokens is None else f"{compact(limit.local_tokens)} tokens counted here"
    if limit.used_percent >= 100:
        return "used up"
    if limit.runs_out_at:
        return f"runs out {moment(limit.runs_out_at, now)} at this rate"
    return "" if limit.percent_per_hour is None else "will last at this rate"


def reset(limit: Limit, now: float) -> str:
    return f"resets {moment(limit.resets_at, now)}" if limit.resets_at else ""


def age(limit: Limit, now: float) -> str:
    return f"read {ago(limit.seen_at, now)}" if limit.seen_at else ""


def describe(limit: Limit, now: float) -> str:
    return ", ".join(filter(None, (used(limit), reset(limit, now), outlook(limit, now), age(limit, now))))
