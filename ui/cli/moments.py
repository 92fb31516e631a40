"""The options that bound a command in time."""

import re
import time
from collections.abc import Callable
from datetime import date, datetime, timedelta
from typing import Any, TypeVar

import click

CommandT = TypeVar("CommandT", bound=Callable[..., Any])
_SECONDS = {"m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_DAYS_AGO = {"today": 0, "yesterday": 1}
_FORMS = "2026-03-31, 2026-03-31T09:00, today, yesterday, or an age such as 12h, 7d or 2w"


def range_options(command: CommandT) -> CommandT:
    since = click.option("--since", metavar="DATE", callback=_moment, help=f"From this time on: {_FORMS}.")
    until = click.option("--until", metavar="DATE", callback=_moment, help="Up to this time. A day is included.")
    return since(until(command))


def _moment(_: click.Context, option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    if age := re.fullmatch(r"(\d{1,6})([mhdw])", text := text.strip()):
        return time.time() - int(age[1]) * _SECONDS[age[2]]
    if text in _DAYS_AGO:
        text = (date.today() - timedelta(days=_DAYS_AGO[text])).isoformat()
    try:
        whole_day = len(text) <= len("2026-03-31") and option.name == "until"
        return (datetime.fromisoformat(text) + timedelta(days=whole_day)).timestamp()
    except (ValueError, OverflowError):
        raise click.BadParameter(f"{text[:40]!r} is no date. Write {_FORMS}.") from None
