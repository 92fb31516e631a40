"""What waits for the user, and answering it."""

import contextlib
import time
from collections.abc import Callable

import click

from talkak.proto.client import Client
from talkak.proto.errors import NotFound, Unavailable
from talkak.proto.message import Request
from talkak.proto.messages.inbox import (
    Decision,
    InboxAnswer,
    InboxApprove,
    InboxDeny,
    InboxGet,
    InboxHistory,
    InboxList,
    Item,
)
from talkak.proto.messages.status import PaneStatus, StatusList
from talkak.proto.messages.workspace import WorkspaceGet
from talkak.ui.cli.output import json_option, print_json, print_table, say
from talkak.ui.cli.pane_names import pane_namer
from talkak.ui.text.values import duration
from talkak.ui.text.visible import visible
from talkak.ui.text.waits import without_item


@click.command()
@click.argument("item_id", metavar="[ID]", required=False)
@click.option("--history", is_flag=True, help="List the latest decisions instead.")
@json_option
def inbox(item_id: str | None, history: bool, as_json: bool) -> None:
    """List what waits for you, oldest first. With ID, show its exact command, diff, plan or options."""
    with Client() as client:
        name = str if as_json else pane_namer(client.call(WorkspaceGet()))
        if history:
            return _print_history(client.call(InboxHistory()).decisions, name, as_json)
        items = client.call(InboxList()).items
        if item_id or as_json:
            items = [_whole(client, item) for item in items if item_id in (None, item.id)]
        elsewhere = [] if item_id or as_json else _waits_without_item(client, items)
    if item_id:
        item = next((item for item in items if item.id == item_id), None)
        if item is None:
            raise NotFound(f"No item {item_id!r} waits. See `talkak inbox`.")
        return print_json(item) if as_json else say(visible(_in_full(item)))
    if as_json:
        return print_json(items)
    rows: list[tuple[str, ...]] = [
        (
            item.id,
            name(item.pane),
            item.agent,
            _age(item.at),
            "risky" if item.risks else item.kind,
            visible(item.summary),
        )
        for item in items
    ]
    rows += [("-", name(s.pane), s.agent or "-", _age(s.since), "in its pane", s.detail) for s in elsewhere]
    print_table(("id", "pane", "agent", "waited", "kind", "summary"), rows, "Nothing waits for you.")
    return say("`talkak inbox ID` shows one in full; then approve, deny or answer it.") if items else None


@click.command()
@click.argument("item_id", metavar="ID")
@click.option("--always", is_flag=True, help="Also take the agent's offer not to ask again. See `talkak inbox ID`.")
@json_option
def approve(item_id: str, always: bool, as_json: bool) -> None:
    """Allow a request once, or accept a plan. Refused when an agent runs it."""
    _decide(InboxApprove(id=item_id, always=always), as_json)


@click.command()
@click.argument("item_id", metavar="ID")
@click.option("--reason", default="", help="What the agent is told.")
@json_option
def deny(item_id: str, reason: str, as_json: bool) -> None:
    """Refuse a request, a plan or a question."""
    _decide(InboxDeny(id=item_id, reason=reason), as_json)


@click.command()
@click.argument("item_id", metavar="ID")
@click.argument("answers", metavar="TEXT...", nargs=-1, required=True)
@json_option
def answer(item_id: str, answers: tuple[str, ...], as_json: bool) -> None:
    """Answer with an option's label or number (`1,3` for several), or your own words. One TEXT for each question."""
    _decide(InboxAnswer(id=item_id, answers=list(answers)), as_json)


def _whole(client: Client, item: Item) -> Item:
    return client.call(InboxGet(id=item.id)) if item.omitted else item


def _waits_without_item(client: Client, items: list[Item]) -> list[PaneStatus]:
    with contextlib.suppress(Unavailable):
        return without_item(client.call(StatusList(), seconds=1).statuses, items)
    return []


def _decide(request: Request[Decision], as_json: bool) -> None:
    with Client() as client:
        decision = client.call(request)
    print_json(decision) if as_json else say(f"{decision.outcome.capitalize()}: {visible(decision.item.summary)}")


def _in_full(item: Item) -> str:
    lines = [f"{item.id}: {item.agent} in pane {item.pane} has waited {_age(item.at)}, in {item.cwd}"]
    lines += [f"Risk: {risk}" for risk in item.risks] + ([f"Its reason: {item.note}"] if item.note else [])
    if item.detail:
        lines += ["", *([item.tool] if item.syntax == "json" else []), "    " + item.detail.replace("\n", "\n    ")]
    for question in item.questions:
        lines += ["", question.text + (" (one or more)" if question.multiple else "")]
        for number, option in enumerate(question.options, 1):
            lines.append(f"  {number}. {option.label}" + (f": {option.description}" if option.description else ""))
    yes = f"answer {item.id}{' TEXT' * len(item.questions)}" if item.questions else f"approve {item.id}"
    allow = "It is too long to show whole, so it cannot be allowed here." if item.omitted else f"talkak {yes}"
    allow += f"\ntalkak {yes} --always  (from now on: {item.always})" if item.always and not item.omitted else ""
    return "\n".join([*lines, "", allow, f"talkak deny {item.id} [--reason TEXT]"])


def _print_history(decisions: list[Decision], name: Callable[[str], str], as_json: bool) -> None:
    rows = [(d.item.id, name(d.item.pane), _age(d.at), d.outcome, d.by, visible(d.item.summary)) for d in decisions]
    headings = ("id", "pane", "ago", "outcome", "by", "summary")
    print_json(decisions) if as_json else print_table(headings, rows, "No decisions yet.")


def _age(at: float) -> str:
    return duration(time.time() - at)
