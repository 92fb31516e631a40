"""The options that bound a command in time."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from talkak.ui.text.moments import FORMS, parse_moment

CommandT = TypeVar("CommandT", bound=Callable[..., Any])


def _moment(_: click.Context, option: click.Parameter, text: str | None) -> float | None:
    return None if text is None else parse_moment(text, end=option.name == "until")


since_option = click.option("--since", metavar="DATE", callback=_moment, help=f"From this time on: {FORMS}.")
until_option = click.option("--until", metavar="DATE", callback=_moment, help="Up to this time. A day is included.")


def range_options(command: CommandT) -> CommandT:
    return since_option(until_option(command))
