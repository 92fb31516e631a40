"""Limits in words, the same in the window and the CLI."""

from datetime import datetime

from talkak.proto.messages.gauges import Limit
from talkak.ui.text import duration


def compact(number: float) -> str:
    for size, unit in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if number >= size * 0.9995:
            return f"{number / size:.3g}{unit}"
    return f"{number:.0f}"


def moment(at: float, now: float) -> str:
    when, days = datetime.fromtimestamp(at), abs(at - now) / 86400
    today = when.date() == datetime.fromtimestamp(now).date()
    return when.strftime("%H:%M" if today else "%a %H:%M" if days < 6 else "%d %b %H:%M")


def ago(at: float, now: float) -> str:
    """To the minute, as a view is not redrawn each second."""
    return "just now" if now - at < 60 else f"{duration(now - at)} ago"


def used(limit: Limit) -> str:
    if limit.used_percent is None:
        return "unknown"
    return "<1%" if 0 < limit.used_percent < 1 else f"{int(limit.used_percent)}%"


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
