"""Back up and restore."""

from pathlib import Path

import click

from talkak.proto.client import Client
from talkak.proto.paths import Home
from talkak.ui import archive
from talkak.ui.cli.arguments import absolute
from talkak.ui.cli.output import json_option, print_json, say
from talkak.ui.text import byte_size


@click.command()
@click.argument("file", type=click.Path())
@json_option
def backup(file: str, as_json: bool) -> None:
    """Write every store and the settings to a new tar FILE. Talkak may be running."""
    target = Path(absolute(file))
    archive.back_up(Home.from_environment(), target)
    size = target.stat().st_size
    print_json({"file": target, "bytes": size}) if as_json else say(f"Wrote {target} ({byte_size(size)}).")


@click.command()
@click.argument("file", type=click.Path())
@json_option
def restore(file: str, as_json: bool) -> None:
    """Replace the stores with those in the backup FILE. Panes keep running, and the replaced stores are kept."""
    with Client() as client:
        kept = archive.restore(client, Path(absolute(file)))
    print_json({"replaced": kept}) if as_json else say(
        f"Restored. What it replaced is in {kept}; delete that when sure."
    )
