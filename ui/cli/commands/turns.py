"""List what each turn changed, and take it back."""

import time
from pathlib import Path

import click

from talkak.proto.client import Client
from talkak.proto.messages.checkpoints import Restored, TurnList, TurnRedo, TurnUndo
from talkak.ui.cli.arguments import absolute
from talkak.ui.cli.output import json_option, print_json, say
from talkak.ui.cli.pane_names import PANE
from talkak.ui.text.moments import moment
from talkak.ui.text.turns import DONE_TO_FILE, restored_summary, turn_changes
from talkak.ui.text.values import one_line

MAX_PRINTED = 20  # files of one turn


@click.command()
@click.argument("pane", type=PANE)
@json_option
def turns(pane: str, as_json: bool) -> None:
    """List PANE's turns, oldest first, with the files that each changed."""
    with Client() as client:
        found = client.call(TurnList(pane=pane)).turns
    if as_json:
        return print_json(found)
    for turn in found:
        prompt = one_line(turn.prompt)[:100] or "(no prompt)"
        click.secho(f"{turn.turn}  {moment(turn.at, time.time())}  {prompt}  [{turn_changes(turn)}]", bold=True)
        lines = [f"{file.status} {file.path}{' (undone)' * file.undone}" for file in turn.files]
        _print_some([*lines, *(f"unsure {path}" for path in turn.unsure), *filter(None, [turn.no_checkpoint])])
    return None if found else say("No turns yet. One begins with each prompt to an agent in this pane.")


@click.command()
@click.argument("pane", type=PANE)
@click.option("--to", type=click.IntRange(0), metavar="N", help="Take back every turn after turn N; 0 means all.")
@click.option("--turn", type=click.IntRange(1), metavar="N", help="Take back turn N alone.")
@click.option("--file", metavar="PATH", help="Only this file or folder, from here or as `talkak turns` names it.")
@json_option
def undo(pane: str, to: int | None, turn: int | None, file: str | None, as_json: bool) -> None:
    """Take back the changes of PANE's last turn that has any. Later edits by you or another agent stay."""
    with Client() as client:
        if file is not None:
            typed = Path(absolute(file))
            known = (Path(t.root, f.path) for t in client.call(TurnList(pane=pane)).turns for f in t.files)
            here = typed.parent.resolve() / typed.name
            file = str(here) if any(path.is_relative_to(here) for path in known) else file
        _print(client.call(TurnUndo(pane=pane, to=to, turn=turn, file=file)), as_json, redone=False)


@click.command()
@click.argument("pane", type=PANE)
@json_option
def redo(pane: str, as_json: bool) -> None:
    """Take back the last undo in PANE."""
    with Client() as client:
        _print(client.call(TurnRedo(pane=pane)), as_json, redone=True)


def _print(restored: Restored, as_json: bool, *, redone: bool) -> None:
    if as_json:
        return print_json(restored)
    say(restored_summary(restored, redo=redone))
    _print_some([f"{DONE_TO_FILE[file.status]} {file.path}" for file in restored.files])
    return _print_some([f"left {file.path}: {file.reason}" for file in restored.left])


def _print_some(lines: list[str]) -> None:
    for line in lines[:MAX_PRINTED]:
        say(f"    {one_line(line)}")
    if len(lines) > MAX_PRINTED:
        say(f"    and {len(lines) - MAX_PRINTED:,} more, which --json lists")
