"""Where a line came from."""

import re

import click

from talkak.proto.client import Client
from talkak.proto.errors import Invalid
from talkak.proto.messages.commits import Why
from talkak.ui.cli.arguments import absolute
from talkak.ui.cli.output import json_option, print_json, say


@click.command()
@click.argument("place", metavar="FILE:LINE")
@json_option
def why(place: str, as_json: bool) -> None:
    """Give the commit, the session and the prompt behind a line, with its receipts, or say that they are unknown."""
    # Compilers and linters add a column, and grep a colon.
    if not (found := re.fullmatch(r"(.+?):([1-9][0-9]{0,8})(?::[0-9]+)?:?", place, re.DOTALL)):
        raise Invalid(f"{place!r} is not FILE:LINE. Give a file and a line from 1, such as src/app.py:42.")
    with Client() as client:
        origin = client.call(Why(path=absolute(found[1]), line=int(found[2])))
    if as_json:
        return print_json(origin)
    from talkak.ui.graph_text import origin_text

    return say(origin_text(origin))
