"""The view across projects. Messages that only one command needs are imported there, to start quickly."""

import shlex
import time
from datetime import datetime
from typing import Any

import click

from talkak.proto.client import Client
from talkak.proto.messages.brief import BriefGet, BriefItem, Present
from talkak.proto.messages.pulse import MAX_PULSE_DAYS, Figure, PulseDrill, PulseGet
from talkak.proto.messages.workspace import WorkspaceGet
from talkak.ui.cli.arguments import project_option
from talkak.ui.cli.moments import since_option
from talkak.ui.cli.output import json_option, print_json, print_table, say
from talkak.ui.cli.pane_names import pane_namer
from talkak.ui.text.agents import agent_commands
from talkak.ui.text.brief import BRIEF_TITLES
from talkak.ui.text.gauges import describe, percent
from talkak.ui.text.moments import moment, own_zone
from talkak.ui.text.pulse import MEASURES
from talkak.ui.text.values import byte_size, duration, one_line

_DAY = "%Y-%m-%d"
_BARS = "·▁▂▃▄▅▆▇█"


@click.command()
@since_option
@project_option
@click.option("--limit", type=click.IntRange(1, 1000), default=100, show_default=True, help="For each list.")
@click.option("--mark-read", is_flag=True, help="Start the next brief from now.")
@json_option
def brief(since: float | None, project: str | None, limit: int, mark_read: bool, as_json: bool) -> None:
    """Say what happened since you left the window, with the command that shows the evidence."""
    with Client() as client:
        found = client.call(BriefGet(since=since, project=project, limit=limit))
        workspace = client.call(WorkspaceGet())
        if mark_read:
            client.call(Present(caught_up=True))
    if as_json:
        return print_json(found)
    lines, names, name = [], {known.id: known.name for known in workspace.projects}, pane_namer(workspace)
    for section, title in BRIEF_TITLES.items():
        if items := getattr(found, section):
            lines += ["", f"{title} ({len(items)}{'+' if section in found.more else ''})"]
            lines += [_brief_line(item, names.get(item.project, item.project), name(item.pane or "")) for item in items]
    quiet = [] if lines or found.missing else ["Nothing has happened, and no one waits for you."]
    gaps = [f"Incomplete: {reason}" for reason in found.missing]
    return say("\n".join([f"Since {moment(found.since, time.time())}", *gaps, *lines, *quiet]))


def _brief_line(item: BriefItem, project: str, pane: str) -> str:
    evidence = (
        f"graph show {item.node}"
        if item.node
        else f"{'receipts --pane' if item.receipt else 'pane read'} {shlex.quote(pane)}"
    )
    words = " — ".join(filter(None, (item.text, item.detail)))
    project += f", {pane}" if item.pane and pane != item.pane else ""
    return f"  {one_line(project)}: {one_line(words)}  ({duration(time.time() - item.at)} ago; talkak {evidence})"


@click.command()
@json_option
def overview(as_json: bool) -> None:
    """List every agent of every project, those who need you first. Reply with `talkak pane send`."""
    from talkak.proto.messages.cards import CardLatest
    from talkak.proto.messages.gauges import LimitList
    from talkak.proto.messages.launch import AgentList
    from talkak.proto.messages.receipts import ReceiptList
    from talkak.proto.messages.status import StatusList
    from talkak.proto.messages.tasks import TaskList
    from talkak.ui.text.overview import tiles
    from talkak.ui.text.receipts import verdict_words

    with Client() as client:
        workspace = client.call(WorkspaceGet())
        found = tiles(
            workspace,
            client.call(StatusList()).statuses,
            client.call(CardLatest()).cards,
            client.call(ReceiptList(current=True, limit=2000)).receipts,
            client.call(LimitList(local_tokens=False)).contexts,
            client.call(TaskList()).tasks if any(project.worktrees for project in workspace.projects) else (),
        )
        agents = [] if found or as_json else client.call(AgentList()).agents
    name = pane_namer(workspace)
    rows = [
        (
            *(
                "!" if tile.needs_user or tile.trouble else "",
                name(tile.pane),
                tile.project_name,
                tile.agent,
                tile.state,
            ),
            *(
                duration(time.time() - tile.since),
                _percent(tile.context_percent),
                tile.receipt and verdict_words(tile.receipt),
            ),
            (tile.detail if tile.needs_user else "") or tile.headline,
        )
        for tile in found
    ]
    headings = ("", "pane", "project", "agent", "state", "for", "context", "receipt", "headline")
    empty = f"No agent is running. Type {agent_commands(f'`{agent.id}`' for agent in agents)} in a pane."
    print_json(found) if as_json else print_table(headings, rows, empty)


@click.command()
@click.option("--days", type=click.IntRange(1, MAX_PULSE_DAYS), default=14, show_default=True)
@click.option("--until", type=click.DateTime([_DAY]), help="The last day; by default today.")
@click.option("--zone", help="An IANA time zone; by default yours.")
@project_option
@click.option("--sessions", "figure", type=click.Choice(list(MEASURES)), help="List the sessions behind this figure.")
@json_option
def pulse(
    days: int, until: datetime | None, zone: str | None, project: str | None, figure: Figure | None, as_json: bool
) -> None:
    """Show how the work in each project has been going."""
    scope: dict[str, Any] = {"days": days, "last_day": until and until.date(), "project": project}
    with Client() as client:
        if figure:
            behind = client.call(PulseDrill(figure=figure, zone=zone or own_zone(), **scope))
            listed = [(s.session, s.agent, MEASURES[figure].parts(s.tally), s.title) for s in behind.sessions]
            headings = ("session", "agent", figure, "title")
            return print_json(behind) if as_json else print_table(headings, listed, "No session adds to it.")
        found = client.call(PulseGet(zone=zone or own_zone(), **scope))
    if as_json:
        return print_json(found)
    say(f"{found.days[0]} to {found.days[-1]}")
    rows = [
        (
            one.name,
            *(measure.text(one.total) for measure in MEASURES.values()),
            _bars([d.output_tokens for d in one.days]),
        )
        for one in found.projects
    ]
    total = [("all", *(measure.text(found.total) for measure in MEASURES.values()), "")] if len(rows) > 1 else []
    titles = ("project", *(measure.title for measure in MEASURES.values()), "effort over time")
    print_table(titles, rows + total, "No projects yet. Add one with `talkak project add FOLDER`.")
    return say("\n".join(["", "; ".join(f"{m.title}: {m.unit}" for m in MEASURES.values()), *found.missing]))


def _bars(values: list[int]) -> str:
    step = -(-len(values) // 31)
    sums = [sum(values[start : start + step]) for start in range(0, len(values), step)]
    return "".join(_BARS[-(-value * 8 // max(1, *sums))] for value in sums)


@click.command()
@click.option("--system", is_flag=True, help="Show CPU and memory of the machine and of each pane instead.")
@json_option
def gauges(system: bool, as_json: bool) -> None:
    """Show each agent's usage limits, and how full each pane's context is."""
    from talkak.proto.messages.gauges import LimitList, LoadSample

    if system:
        with Client() as client:
            load, name = client.call(LoadSample()), pane_namer(client.call(WorkspaceGet()))
        if as_json:
            return print_json(load)
        memory = f"{byte_size(load.memory_used)} of {byte_size(load.memory_total)}"
        say(f"CPU {load.cpu_percent:.0f}% of {load.cores} cores, memory {memory}\n")
        trees = [(name(p.pane), _percent(p.cpu_percent), byte_size(p.memory), p.processes) for p in load.panes]
        return print_table(("pane", "cpu", "memory", "processes"), trees, "No panes.")
    with Client() as client:
        found, name = client.call(LimitList()), pane_namer(client.call(WorkspaceGet()))
    if as_json:
        return print_json(found)
    print_table(("agent", "window", "used"), [(g.agent, g.window, describe(g, time.time())) for g in found.limits], "")
    say("")
    contexts = [
        (name(c.pane), _percent(c.used_percent), f"{duration(time.time() - c.seen_at)} ago") for c in found.contexts
    ]
    return print_table(("pane", "context", "read"), contexts, "No agent has told its context use yet.")


def _percent(value: float | None) -> str | None:
    return None if value is None else percent(value)
