"""Arguments that several commands take."""

import math
import os
from pathlib import Path
from typing import Any

import click

from talkak.proto.host.agent_folders import AGENTS

project_option = click.option("--project", "-p", help="A project's id or name.")
agent_option = click.option("--agent", type=click.Choice(AGENTS), help="Only this agent's sessions.")


def absolute(path: str) -> str:
    """Actors run in another folder, so a path is completed where the user typed it."""
    if not path:
        raise click.UsageError("A path is empty.")
    return str(Path(os.path.expanduser(path)).absolute())  # noqa: PTH111 - pathlib's raises for an unknown ~user


class Number(click.FloatRange):
    """click lets `nan` into any range."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number = float(super().convert(value, param, ctx))
        if math.isnan(number):
            self.fail(f"{value} is not a number.", param, ctx)
        return number
