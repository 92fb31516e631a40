"""Limits in words, the same in the window and the CLI."""

from datetime import datetime

from talkak.proto.messages.gauges import Limit
from talkak.ui.text import compact, duration


def moment(at: float, now: float) -> str:
    when, days = datetime.fromtimestamp(at), abs(at - now) / 86400
    today = when.date() == datetime.fromtimestamp(now).date()
    return when.strftime("%H:%M" if today else "%a %H:%M" if days < 6 else "%d %b %H:%M")


def ago(at: float, now: float) -> str:
    """To the minute, as a view is not redrawn each second."""
    return "just now" if now - at < 60 else f"{duration(now - at)} ago"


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
