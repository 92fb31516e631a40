"""Points in time as people read and type them, in the local time zone."""

import os
import re
import time
from datetime import date, datetime, timedelta

from talkak.proto.errors import Invalid

FORMS = "2026-03-31, 2026-03-31T09:00, today, yesterday, or an age such as 12h, 7d or 2w"
_SECONDS = {"m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_DAYS_AGO = {"today": 0, "yesterday": 1}


def minute(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at))


def own_zone() -> str | None:
    """The zone that `TZ` names here, which the actors may have been started without."""
    name = os.environ.get("TZ", "").lstrip(":")
    return name if name == "UTC" or ("/" in name and "," not in name and not name.startswith("/")) else None


def parse_moment(typed: str, *, end: bool = False) -> float:
    """A day stands for its start, or with `end` for its end."""
    text = typed.strip()
    if age := re.fullmatch(r"(\d{1,6})([mhdw])", text):
        return time.time() - int(age[1]) * _SECONDS[age[2]]
    if text.lower() in _DAYS_AGO:
        text = (date.today() - timedelta(days=_DAYS_AGO[text.lower()])).isoformat()
    try:
        return (datetime.fromisoformat(text) + timedelta(days=end and len(text) <= len("2026-03-31"))).timestamp()
    except (ValueError, OverflowError):
        raise Invalid(f"{text[:40]!r} is no date. Write {FORMS}.") from None
