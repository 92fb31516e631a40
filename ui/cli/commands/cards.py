"""Cards, summaries, phrases, the notebook and the directive."""

import contextlib
import sys
import time

import click

from talkak.proto.client import Client
from talkak.proto.errors import Invalid, TalkakError
from talkak.proto.message import ReplyT, Request
from talkak.proto.messages import cards as m
from talkak.ui.cli.arguments import project_option
from talkak.ui.cli.output import json_option, print_json, print_table, say
from talkak.ui.cli.pane_names import PANE
from talkak.ui.text.values import duration

_STEP_MARKS = {"done": "[x]", "now": "[>]", "todo": "[ ]"}


@click.command()
@click.option("--pane", type=PANE, help="Only this pane's.")
@click.option("--session", help="A session's id.")
@project_option
@click.option("--limit", type=click.IntRange(1, 500), default=20, show_default=True)
@json_option
def cards(pane: str | None, session: str | None, project: str | None, limit: int, as_json: bool) -> None:
    """Show what each turn came to, newest first."""
    with Client() as client:
        found = client.call(m.CardList(pane=pane, session=session, project=project, limit=limit)).cards
    empty = "No card matches." if pane or session else "No cards yet. One is made whenever an agent finishes a turn."
    print_json(found) if as_json else say("\n\n".join(map(_card_text, found)) or empty)


@click.command()
@click.argument("target", type=PANE, metavar="ID")
@json_option
def summarize(target: str, as_json: bool) -> None:
    """Make a card for the whole session of a pane, or for a session, with your own agent CLI. Ctrl+C cancels."""
    request = m.Summarize(target=target)
    with Client() as client:
        card = _run_job(client, request, request.job)
    print_json(card) if as_json else say(_card_text(card))


@click.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--pane", type=PANE, help="Put the result in this pane, without pressing Enter.")
@json_option
def phrase(words: tuple[str, ...], pane: str | None, as_json: bool) -> None:
    """Turn TEXT, or standard input for `-`, into natural English with your own agent CLI. Ctrl+C cancels."""
    from talkak.proto.messages.workspace import WorkspaceGet

    request = m.Phrase(text=_standard_input() if words == ("-",) else " ".join(words))
    with Client() as client:
        if pane:
            client.call(WorkspaceGet()).pane(pane)  # before any token is spent
        result = _run_job(client, request, request.job)
        changes = [f'  "{change.before}" → "{change.after}": {change.why}'.rstrip(": ") for change in result.changes]
        print_json(result) if as_json else say("\n".join([result.natural, *([""] if changes else []), *changes]))
        if pane:
            client.call(m.PhrasePut(pane=pane, text=result.natural))


@click.command()
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option("--limit", type=click.IntRange(1, 2000), default=200, show_default=True)
@click.option("--remove", metavar="ID", help="Erase this entry.")
@json_option
def terms(words: tuple[str, ...], limit: int, remove: str | None, as_json: bool) -> None:
    """Search the notebook of corrections and of terms that agents explained."""
    with Client() as client:
        if remove:
            done = client.call(m.TermRemove(id=remove))
            return print_json(done) if as_json else say("Removed.")
        found = client.call(m.TermList(query=" ".join(words), limit=limit)).terms
    rows = [
        (t.id, t.kind, f"{t.original} → {t.text}" if t.original else t.text, t.note.replace("\n", "; ")) for t in found
    ]
    empty = "Nothing matches." if words else "The notebook is empty. `talkak phrase` and concept cards fill it."
    return print_json(found) if as_json else print_table(("id", "kind", "text", "note"), rows, empty)


@click.command()
@project_option
@click.option("--edit", is_flag=True, help="Open your own copy in $EDITOR. Delete that file to go back.")
@json_option
def directive(project: str | None, edit: bool, as_json: bool) -> None:
    """Print what agents are told at launch."""
    with Client() as client:
        if edit:
            click.edit(filename=client.call(m.DirectiveGet(project=project, customise=True)).override)
        found = client.call(m.DirectiveGet(project=project))
    if as_json:
        return print_json(found)
    say(found.text or "The directive is switched off or empty.")
    return click.secho(f"\nFrom {found.source}", dim=True, err=True)


def _run_job(client: Client, request: Request[ReplyT], job: str) -> ReplyT:
    try:
        return client.call(request)
    except KeyboardInterrupt:
        with contextlib.suppress(TalkakError):
            client.call(m.JobCancel(job=job))
        raise


def _standard_input() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Invalid("Standard input is not UTF-8 text. Convert it to UTF-8.") from None


def _card_text(card: m.Card) -> str:
    source = "" if card.source == "agent" else f", {card.source}"
    details = [
        *([f"Term: {card.term}"] if card.term else []),
        *card.body.splitlines(),
        *(f"- {change}" for change in card.changed),
        *(f"{_STEP_MARKS[step.state]} {step.text}" for step in card.steps),
        *(f"{number}. {option}" for number, option in enumerate(card.options, 1)),
        *([f"Recommended: {card.recommendation}"] if card.recommendation else []),
        *([f"Next: {card.next}"] if card.next else []),
    ]
    return "\n  ".join([f"{card.headline}  ({card.kind}{source}, {duration(time.time() - card.at)} ago)", *details])
