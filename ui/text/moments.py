"""Points in time as people read and type them, in the local time zone."""

import os
import re
import time
from datetime import date, datetime, timedelta

from talkak.proto.errors import Invalid
from talkak.ui.text.values import duration

FORMS = "2026-03-31, 2026-03-31T09:00, today, yesterday, or an age such as 12h, 7d or 2w"
_SECONDS = {"m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_DAYS_AGO = {"today": 0, "yesterday": 1}


def minute(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at))


def moment(at: float, now: float) -> str:
    when, days = datetime.fromtimestamp(at), abs(at - now) / 86400
    today = when.date() == datetime.fromtimestamp(now).date()
    return when.strftime("%H:%M" if today else "%a %H:%M" if days < 6 else "%d %b %H:%M")


def ago(at: float, now: float) -> str:
    """The time that has passed, to the minute, as a view is not redrawn each second."""
    return "just now" if now - at < 60 else f"{duration(now - at)} ago"


def own_zone() -> str | None:
    """The zone that `TZ` names here, which the actors may have been started without."""
    name = os.environ.get("TZ", "").lstrip(":")
    return name if name == "UTC" or ("/" in name and "," not in name and not name.startswith("/")) else None


def parse_moment(typed: str, *, end: bool = False) -> float:
    """A day stands for its start, or with `end` for its end. Nothing is recorded before 1970 or after 2242."""
    return min(max(_parse(typed.strip(), end), 0), 2**33)


def _parse(text: str, end: bool) -> float:
    if age := re.fullmatch(r"(\d{1,6})([mhdw])", text):
        return time.time() - int(age[1]) * _SECONDS[age[2]]
    if text.lower() in _DAYS_AGO:
        text = (date.today() - timedelta(days=_DAYS_AGO[text.lower()])).isoformat()
    try:
        return (datetime.fromisoformat(text) + timedelta(days=end and len(text) <= len("2026-03-31"))).timestamp()
    except (ValueError, OverflowError):
        raise Invalid(f"{text[:40]!r} is no date. Write {FORMS}.") from None
