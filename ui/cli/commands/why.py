"""Where a line came from."""

import click

from talkak.proto.client import Client
from talkak.proto.messages.commits import Why
from talkak.ui.cli.arguments import absolute
from talkak.ui.cli.output import json_option, print_json, say
from talkak.ui.text.graph import origin_text, split_place


@click.command()
@click.argument("place", metavar="FILE:LINE")
@json_option
def why(place: str, as_json: bool) -> None:
    """Give the commit, the session and the prompt behind a line, with its receipts, or say that they are unknown."""
    file, line = split_place(place)
    with Client() as client:
        origin = client.call(Why(path=absolute(file), line=line))
    print_json(origin) if as_json else say(origin_text(origin))
