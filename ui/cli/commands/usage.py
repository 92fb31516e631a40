"""Tokens used, and how much of each agent's allowance is left."""

import time
from typing import Any, get_args

import click

from talkak.proto.client import Client
from talkak.proto.errors import Unavailable
from talkak.proto.messages.gauges import Limit, LimitList
from talkak.proto.messages.usage import Grouping, Tokens, UsageGet
from talkak.ui.cli.arguments import agent_option, project_option
from talkak.ui.cli.moments import range_options
from talkak.ui.cli.output import json_option, print_json, print_table, say
from talkak.ui.text.gauges import describe
from talkak.ui.text.moments import own_zone

LIMITS_SECONDS = 3
SESSIONS_SHOWN = 10


@click.command()
@project_option
@agent_option
@click.option("--session", help="Only this session.")
@range_options
@click.option("--by", multiple=True, type=click.Choice(get_args(Grouping)), help="May be repeated. By default all.")
@json_option
def usage(by: tuple[Grouping, ...], as_json: bool, **filters: Any) -> None:
    """Count tokens by project, day, model and session, for all time by default.

    Without `--by` or `--json`, only the ten sessions with the most output are listed.
    """
    groupings: list[Grouping] = list(by) or ["project", "model", "day", "session"]
    with Client() as client:
        used = client.call(UsageGet(by=groupings, zone=own_zone(), **filters))
        limits = _limits(client)
    if as_json:
        return print_json({"totals": used.totals, "by": used.by, "limits": limits})
    headings = [name.replace("_", " ") for name in Tokens.model_fields]
    for grouping, shares in used.by.items():
        if grouping == "session" and not by:
            shares = shares[:SESSIONS_SHOWN]
        names = [f"{s.key}  {s.label[:40]}" if grouping == "session" else s.label for s in shares]
        if shares:
            print_table((grouping, *headings), [(n, *_cells(s)) for n, s in zip(names, shares, strict=True)], "")
            say("")
    say("Total: " + ", ".join(f"{n} {h}" for n, h in zip(map(str.strip, _cells(used.totals)), headings, strict=True)))
    for limit in limits:
        say(f"{limit.agent} {limit.window}: {describe(limit, time.time())}")
    return None


def _cells(tokens: Tokens) -> list[str]:
    return [f"{getattr(tokens, name):,}" for name in Tokens.model_fields]


def _limits(client: Client) -> list[Limit]:
    try:
        return client.call(LimitList(), seconds=LIMITS_SECONDS).limits
    except Unavailable:
        return []
