"""Back up and restore."""

from pathlib import Path

import click

from talkak.proto.client import Client
from talkak.proto.errors import StorageFailed
from talkak.proto.host.agent_check import refuse_agent
from talkak.proto.host.paths import Home
from talkak.proto.host.repairs import read_report
from talkak.ui.admin import backup as archive
from talkak.ui.admin.restore import restore as restore_backup
from talkak.ui.cli.arguments import absolute
from talkak.ui.cli.output import json_option, print_json, say
from talkak.ui.text.values import byte_size


@click.command()
@click.argument("file", type=click.Path())
@json_option
def backup(file: str, as_json: bool) -> None:
    """Write every store and the settings to a new tar FILE. Talkak may be running."""
    target = Path(absolute(file))
    damaged = archive.back_up(Home.from_environment(), target)
    size = target.stat().st_size
    if as_json:
        print_json({"file": target, "bytes": size, "damaged": damaged})
    if damaged:
        raise StorageFailed(
            f"Wrote {target}, but it holds damaged stores: {', '.join(damaged)}. Keep your older backups,"
            " run `talkak doctor --repair`, and back up again."
        )
    if not as_json:
        say(f"Wrote {target} ({byte_size(size)}).")


@click.command()
@click.argument("file", type=click.Path())
@json_option
def restore(file: str, as_json: bool) -> None:
    """Replace the stores with those in the backup FILE. Panes keep running, and the replaced stores are kept."""
    refuse_agent("restore a backup")
    with Client() as client:
        kept, repaired = restore_backup(client, Path(absolute(file)))
    if as_json:
        return print_json({"replaced": kept, "repaired": repaired})
    for copy in repaired:
        say(f"A store in the backup was damaged, and is kept as {copy}. {read_report(copy)}")
    return say(f"Restored. What it replaced is in {kept}; delete that when sure.")
