"""Wait until the record and the graph hold all that their sources do."""

import sys
import time

import click

from talkak.proto.client import Client
from talkak.proto.host.supervision import Supervisor
from talkak.proto.messages.actor import ACTORS, Backlog, CatchUp
from talkak.ui.cli.output import json_option, print_json, say

LONGEST_POLL_SECONDS = 0.25
SECONDS_BETWEEN_LOGGED_LINES = 2


@click.command()
@json_option
def sync(as_json: bool) -> None:
    """Show progress until the record and the graph have caught up."""
    with Client() as client:
        configured = {program.name for program in Supervisor(client.home).programs()}
        # ACTORS lists each actor after those that feed it.
        finished = {actor: _await(client, actor) for actor in ACTORS if actor in configured}
    print_json(finished) if as_json else say("The record and the graph are up to date.")


def _await(client: Client, actor: str) -> Backlog:
    backlog, pause, logged = client.call(CatchUp(), to=actor, seconds=120), 0.01, time.monotonic()
    while backlog.done < backlog.total:
        progress = f"{actor}: {backlog.done:,} of {backlog.total:,} {backlog.unit} ({backlog.done / backlog.total:.0%})"
        if sys.stderr.isatty():
            click.echo(f"\r\x1b[K{progress}", err=True, nl=False)
        elif time.monotonic() - logged > SECONDS_BETWEEN_LOGGED_LINES:
            click.echo(progress, err=True)
            logged = time.monotonic()
        time.sleep(pause)
        backlog, pause = client.call(CatchUp(look=False), to=actor, seconds=120), min(pause * 1.5, LONGEST_POLL_SECONDS)
    if sys.stderr.isatty():
        click.echo("\r\x1b[K", err=True, nl=False)
    return backlog
