"""Read a pane's screen, and press keys in it."""

import click

from talkak.proto.client import Client
from talkak.proto.messages.terminal import TerminalKeys, TerminalRead
from talkak.ui.cli.output import json_option, print_json, say
from talkak.ui.cli.pane_names import PANE


@click.command()
@click.argument("pane", type=PANE)
@click.option("--history", type=click.IntRange(0), default=0, metavar="LINES", help="Add lines from above the screen.")
@json_option
def read(pane: str, history: int, as_json: bool) -> None:
    """Print PANE's screen as text."""
    with Client() as client:
        screen = client.call(TerminalRead(pane=pane, history=history))
    print_json(screen) if as_json else say(screen.text)


@click.command("keys")
@click.argument("pane", type=PANE)
@click.argument("keys", nargs=-1, required=True)
@json_option
def press(pane: str, keys: list[str], as_json: bool) -> None:
    """Press KEYS in PANE, by tmux's names, such as Enter, Escape, C-c or Up. Any other word is typed."""
    with Client() as client:
        done = client.call(TerminalKeys(pane=pane, keys=keys))
    if as_json:
        print_json(done)
