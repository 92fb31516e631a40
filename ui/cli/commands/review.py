"""Read a pane's work, comment on it, and see where agents collide."""

import contextlib
from pathlib import PurePath

import click

from talkak.proto.client import Client
from talkak.proto.errors import Invalid, NotFound, Unavailable
from talkak.proto.messages.checkpoints import TurnReview
from talkak.proto.messages.receipts import Receipt, ReceiptList
from talkak.proto.messages.tasks import ChangedFile, CollisionList, Comment, ReviewComment, ReviewGet, ReviewRevert
from talkak.proto.messages.workspace import WorkspaceGet
from talkak.ui.cli.output import json_option, print_json, print_table, say
from talkak.ui.cli.pane_names import PANE, pane_namer
from talkak.ui.text.reviews import change_size, collision_verdict
from talkak.ui.text.values import counted, inert, one_line

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command()
@click.argument("pane")
@click.option("--turn", type=click.IntRange(1), metavar="N", help="Only what PANE changed in turn N.")
@click.option("--stat", is_flag=True, help="Leave out the diffs.")
@json_option
def review(pane: str, turn: int | None, stat: bool, as_json: bool) -> None:
    """Show all that PANE's work changed against its base, committed or not, with its receipts."""
    with Client() as client:
        pane = _pane_or_task(pane)
        found = client.call(TurnReview(pane=pane, turn=turn) if turn else ReviewGet(pane=pane))
        receipts: list[Receipt] | None
        try:
            receipts = client.call(ReceiptList(pane=pane, current=True), seconds=2).receipts
        except Unavailable:
            receipts = None
    if as_json:
        print_json(found.model_dump() | {"receipts": receipts})
        return
    place = " and ".join(str(PurePath(found.root, part)) for part in found.only or ["."])
    say(f"{counted(len(found.files), 'file')} changed in {place} against {found.base}")
    if receipts is None:
        say("Receipts are unknown, as gatekeeper does not answer.")
    for receipt in receipts or ():
        say(one_line(f"{receipt.verdict}: {receipt.claim} ({receipt.reason})"))
    for file in found.files:
        _print_file(file, with_diff=not stat)


def _print_file(file: ChangedFile, *, with_diff: bool) -> None:
    name = f"{file.old_path} -> {file.path}" if file.old_path else file.path
    click.secho("\n" * with_diff + one_line(f"{file.status} {name} {change_size(file)}"), bold=True)
    for warning in file.warnings:
        click.secho(f"  ! {one_line(warning)}", fg="yellow")
    for note in file.notes:
        click.secho(f"  {note}", dim=True)
    if file.prompt:
        click.secho(f"  prompt: {one_line(file.prompt)[:200]}", dim=True)
    if with_diff and file.diff:
        lines = inert(file.diff).removesuffix("\n").split("\n")
        click.echo("\n".join(click.style(line, fg=_COLOURS.get(line[:1])) for line in lines))


@click.command()
@click.argument("pane", type=PANE)
@click.argument("notes", nargs=-1, required=True, metavar="FILE:LINE TEXT [FILE:LINE TEXT]...")
@json_option
def comment(pane: str, notes: tuple[str, ...], as_json: bool) -> None:
    """Send comments on lines to PANE's agent, as one prompt."""
    places = [place.rpartition(":") for place in notes[::2]]
    if len(notes) % 2 or not all(path and line.isdecimal() for path, _, line in places):
        raise Invalid("Each comment is two arguments, FILE:LINE and its text. Quote the text.")
    comments = [
        Comment(path=p, line=int(line), text=text) for (p, _, line), text in zip(places, notes[1::2], strict=True)
    ]
    with Client() as client:
        done = client.call(ReviewComment(pane=pane, comments=comments))
    print_json(done) if as_json else say(f"The agent has {counted(len(comments), 'comment')}.")


@click.command()
@click.argument("pane")
@click.argument("file")
@json_option
def revert(pane: str, file: str, as_json: bool) -> None:
    """Make FILE of PANE's review as it is in the base. Its present version goes to Talkak's trash."""
    with Client() as client:
        done = client.call(ReviewRevert(pane=_pane_or_task(pane), path=file))
    print_json(done) if as_json else say(done.advice)


def _pane_or_task(name: str) -> str:
    with contextlib.suppress(NotFound):  # a task that has no pane goes by its name
        return PANE.convert(name, None, None)
    return name


@click.command()
@json_option
def collisions(as_json: bool) -> None:
    """List files that two agents or tasks have both changed, and name those that conflict."""
    with Client() as client:
        found, name = client.call(CollisionList()).collisions, pane_namer(client.call(WorkspaceGet()))
    rows = [(each.path, " ".join(map(name, each.panes)), collision_verdict(each, name)) for each in found]
    print_json(found) if as_json else print_table(("file", "panes", "verdict"), rows, "No two agents changed one file.")
