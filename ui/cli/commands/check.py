"""Run the project's check on a pane's files."""

import shlex
import signal

import click

from talkak.proto.client import Client
from talkak.proto.errors import Refused, TalkakError
from talkak.proto.messages import checks as m
from talkak.ui.cli.output import json_option, print_json, say
from talkak.ui.cli.pane_names import PANE
from talkak.ui.text.values import counted, inert

INTERRUPTED = 130


@click.command()
@click.argument("pane", type=PANE)
@click.option("--again", is_flag=True, help="Run it even if a result is remembered for these files.")
@click.option("--set", "command", metavar="COMMAND", help="First make this the project's check, in config.toml.")
@click.option("--cancel", is_flag=True, help="End the check that runs for PANE, and start none.")
@json_option
def check(pane: str, again: bool, command: str | None, cancel: bool, as_json: bool) -> int:
    """Run the project's check on PANE's files, and give a receipt. It fails unless the check passes."""
    with Client() as client:
        if cancel:
            done = client.call(m.CheckCancel(pane=pane))
            print_json(done) if as_json else say(f"No check runs for {pane} now.")
            return 0
        status = client.call(m.CheckGet(pane=pane))
        if command is not None:
            client.call(m.CheckSet(project=status.project, command=command))
        elif not status.command:
            raise Refused(_no_check(pane, client.call(m.CheckSuggest(project=status.project))))
        run, interrupted = _follow(client, m.CheckStart(pane=pane, again=again), as_json)
    if not run.receipt:
        raise TalkakError(run.error)
    if as_json:
        print_json(run.receipt)
    if interrupted and run.receipt.verdict != "verified":
        click.echo("talkak: The check was cancelled.", err=True)
        return INTERRUPTED
    hint = " `--again` runs it anew." * run.remembered
    if run.receipt.verdict != "verified":
        raise TalkakError(run.receipt.reason + hint)
    if not as_json:
        say(f"Verified. {run.receipt.reason}{hint}")
    return 0


def _follow(client: Client, start: m.CheckStart, as_json: bool) -> tuple[m.PaneCheck, bool]:
    """Prints the output until the run has ended. Returns the run, and whether a signal cancelled it."""
    signals: list[int] = []

    def cancel() -> None:
        with Client() as second:  # the first is in the middle of a request
            second.call(m.CheckCancel(pane=run.pane))

    def interrupt(number: int, _: object) -> None:
        signals.append(number)
        if len(signals) > 1:
            raise KeyboardInterrupt
        if started:
            cancel()

    started = False
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    run, started = client.call(start), True
    if signals:
        cancel()
    while True:
        click.echo(inert(run.output), nl=False, err=as_json)
        if not run.running:
            return run, bool(signals)
        run = client.call(m.CheckWait(id=run.id, offset=run.offset))


def _no_check(pane: str, suggestion: m.Suggestion) -> str:
    setting = shlex.join(["talkak", "check", pane, "--set", suggestion.command or "COMMAND"])
    if not suggestion.command:
        return f"The project has no check. Set one with: {setting}"
    seen = f"`{suggestion.command}` has passed {counted(suggestion.passes, 'time')}"
    return f"The project has no check. {seen}. Accept it with: {setting}"
