"""Start, stop and look at the actors."""

import os
import shlex

import click

from talkak.proto.client import Client
from talkak.proto.errors import NotFound
from talkak.proto.host.paths import Home
from talkak.proto.host.supervision import conf_file, conf_variables
from talkak.proto.messages.terminal import TerminalClose, TerminalList
from talkak.proto.messages.workspace import PaneClose, WorkspaceGet
from talkak.ui.admin import supervisor
from talkak.ui.cli.login import share_login
from talkak.ui.cli.output import json_option, print_json, print_table, say
from talkak.ui.text.values import byte_size, duration


@click.command()
@json_option
def up(as_json: bool) -> None:
    """Start the actors, and return once each one answers."""
    with Client() as client:
        supervisor.up(client)
        share_login(client)
        if missing := supervisor.missing_programs(client.home):
            click.echo(f"{missing.detail} {missing.remedy}", err=True)
        print_json({"actors": supervisor.health(client)}) if as_json else say("Talkak is up.")


@click.command()
@click.option("--close-panes", is_flag=True, help="End every pane too, with whatever runs in it.")
@json_option
def down(close_panes: bool, as_json: bool) -> None:
    """Stop the actors. Panes and their agents keep running."""
    with Client() as client:
        if close_panes:
            supervisor.up(client)
            for pane in client.call(WorkspaceGet()).panes:
                client.call(PaneClose(pane=pane.id))
            for terminal in client.call(TerminalList()).terminals:
                client.call(TerminalClose(pane=terminal.pane))
        supervisor.down(client)
    panes = "closed" if close_panes else "still running"
    print_json({"panes_closed": close_panes}) if as_json else say(f"Talkak is down. Its panes are {panes}.")


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show each actor's state, uptime, restarts and memory."""
    with Client() as client:
        actors = supervisor.health(client)
    if as_json:
        print_json({"actors": actors})
        return
    rows = [
        (a.name, a.state, a.pid, a.uptime and duration(a.uptime), a.restarts, a.memory and byte_size(a.memory))
        for a in actors
    ]
    print_table(("actor", "state", "pid", "uptime", "restarts", "memory"), rows, "No actors are configured.")
    for actor in actors:
        if actor.problem:
            say(f"\n{actor.name}: {actor.problem}")


@click.command()
@click.argument("actor")
@json_option
def restart(actor: str, as_json: bool) -> None:
    """Restart one actor, and return once it answers."""
    with Client() as client:
        supervisor.restart(client, actor)
    print_json({"restarted": actor}) if as_json else say(f"{actor} is running again.")


@click.command()
@click.argument("actor", required=False)
@click.option("-f", "--follow", is_flag=True, help="Keep printing new lines.")
@click.option("-n", "--lines", default=40, type=click.IntRange(0), help="How many of the last lines to print.")
def logs(actor: str | None, follow: bool, lines: int) -> None:
    """Print the end of one actor's log, or of all."""
    home = Home.from_environment()
    known = {path.stem: path for path in sorted(home.logs.glob("*.log"))}
    if not known:
        raise NotFound(f"There are no logs in {home.logs} yet. Start Talkak with `talkak up`.")
    if actor and actor not in known:
        raise NotFound(f"There is no log of {actor!r}. Choose from {', '.join(known)}.")
    os.chdir(home.logs)
    names = [known[actor].name] if actor else [path.name for path in known.values()]
    os.execvp("tail", ["tail", "-n", str(lines), *(["-F"] if follow else []), *names])


@click.command()
def env() -> None:
    """Print the variables that plain supervisord and supervisorctl need, for `eval`."""
    home = Home.from_environment()
    home.prepare()
    variables = conf_variables(home) | {"TALKAK_SUPERVISED_CONF": conf_file(), "TALKAK_SUPERVISED_LOGS": str(home.logs)}
    for name, value in variables.items():
        click.echo(f"export {name}={shlex.quote(value)}")
