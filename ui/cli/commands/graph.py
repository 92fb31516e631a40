"""A project's facts."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from talkak.proto.client import Client
from talkak.proto.host.agent_check import run_by_agent
from talkak.proto.messages import graph as m
from talkak.ui.cli.arguments import project_option
from talkak.ui.cli.output import json_option, print_json, print_table, say
from talkak.ui.current_project import project_here
from talkak.ui.text.graph import cited, relations, standing
from talkak.ui.text.moments import minute

CommandT = TypeVar("CommandT", bound=Callable[..., None])
SHOWN_AS_TEXT = 100
_provenances = click.Choice(get_args(m.Provenance))


def _filters(command: CommandT) -> CommandT:
    types = click.Choice(get_args(m.NodeType))
    by_type = click.option("--type", "types", type=types, multiple=True, help="Only nodes of this type.")
    return by_type(
        click.option("--provenance", "provenances", type=_provenances, multiple=True, help="Only nodes with it.")(
            command
        )
    )


@click.command("list")
@project_option
@_filters
@click.option("--text", default="", help="Only nodes that hold these words, best first.")
@click.option("--stale", is_flag=True, help="Only nodes whose evidence file has changed or gone.")
@click.option("--all", "past", is_flag=True, help="Also those that are resolved, superseded, retired or dropped.")
@click.option("--limit", type=click.IntRange(1), help=f"By default {SHOWN_AS_TEXT}, and all with --json.")
@json_option
def list_nodes(project: str | None, limit: int | None, as_json: bool, **filters: Any) -> None:
    """List a project's current nodes, newest first."""
    wanted = limit or (10**12 if as_json else SHOWN_AS_TEXT)
    nodes: list[m.Node] = []
    with Client() as client:
        project, after = project or project_here(client), None
        while len(nodes) < wanted:
            page = client.call(
                m.GraphList(project=project, after=after, limit=min(1000, wanted - len(nodes)), **filters)
            )
            nodes += page.nodes
            if not (after := page.next):
                break
    if as_json:
        return print_json(nodes)
    rows = [(node.node_id, minute(node.at), standing(node), node.title) for node in nodes]
    print_table(("node", "when", "provenance", "title"), rows, "No nodes. Commits and agents' work add them.")
    return say("There are more. Raise --limit to see them.") if after and not limit else None


@click.command()
@click.argument("node")
@project_option
@_filters
@click.option("--depth", type=click.IntRange(0, 3), default=1, help="How many edges away to look.")
@click.option("--evidence", is_flag=True, help="Print the evidence itself: the diff, the file or the command.")
@json_option
def show(node: str, project: str | None, evidence: bool, as_json: bool, **options: Any) -> None:
    """Show NODE and its edges. It is a node's id, a commit's hash, or an end of an edge such as file:PATH."""
    with Client() as client:
        if evidence:
            exhibit = client.call(m.GraphEvidence(project=project, ref=node))
            return print_json(exhibit) if as_json else say(exhibit.text.rstrip())
        found = client.call(m.GraphAround(project=project, ref=node, **options))
    if as_json:
        return print_json(found)
    say(_described(found.node) if found.node else found.things[0].label)
    if rows := [(near.ref, edge, thing.ref, thing.label) for near, edge, thing in relations(found)]:
        say("")
        shown = slice(0 if options["depth"] > 1 else 1, None)
        print_table(("from", "edge", "to", "label")[shown], [row[shown] for row in rows], "")
    return None


@click.command()
@click.argument("title")
@project_option
@click.option("--type", "node_type", type=click.Choice(m.FACT_TYPES), required=True, help="What kind of fact it is.")
@click.option("--body", default="", help="The fact in full.")
@click.option("--provenance", type=_provenances, default="confirmed", show_default=True, help="How sure it is.")
@click.option("--path", help="A file as evidence; the fact turns stale when it changes.")
@click.option("--commit", help="A commit's hash as evidence.")
@click.option("--resolves", help="The id or title of an issue that this ends.")
@click.option("--supersedes", help="The id or title of a fact that this replaces.")
@json_option
def add(project: str | None, path: str | None, commit: str | None, as_json: bool, **fields: Any) -> None:
    """Add a fact. Run by an agent, it is that agent's claim, and is checked as one."""
    claim = m.Claim(evidence=m.Citation(path=path, commit=commit), **fields).model_dump()
    source: Any = "agent" if run_by_agent() else "user"
    with Client() as client:
        project, pane = project or project_here(client), os.environ.get("TALKAK_PANE_ID")
        node = client.call(m.GraphFile(project=project, claim=claim, source=source, pane=pane, cwd=str(Path.cwd())))
    print_json(node) if as_json else say(_described(node))


@click.command()
@click.argument("node")
@project_option
@json_option
def confirm(**options: Any) -> None:
    """Vouch for NODE. It becomes confirmed, current and no longer stale."""
    _amend(action="confirm", **options)


@click.command()
@click.argument("node")
@project_option
@click.option("--title", help="Its new title.")
@click.option("--body", help="Its new body.")
@json_option
def correct(**options: Any) -> None:
    """Reword NODE, which also confirms it. The log keeps what it said before."""
    _amend(action="correct", **options)


@click.command()
@click.argument("node")
@project_option
@click.option("--reason", default="", help="Why it no longer holds.")
@json_option
def retire(**options: Any) -> None:
    """Take NODE out of lists, search and briefings. `graph confirm` brings it back."""
    _amend(action="retire", **options)


@click.command()
@project_option
@json_option
def rejected(project: str | None, as_json: bool) -> None:
    """List what agents filed and the validator refused, newest first."""
    with Client() as client:
        found = client.call(m.GraphRejected(project=project or project_here(client))).rejections
    rows = [(minute(one.at), one.session and one.session[:8], one.reason, one.text) for one in found]
    print_json(found) if as_json else print_table(("when", "session", "reason", "text"), rows, "Nothing was rejected.")


@click.command()
@project_option
@json_option
def rebuild(project: str | None, as_json: bool) -> None:
    """Make a project's index anew from its log."""
    with Client() as client:
        done = client.call(m.GraphRebuild(project=project or project_here(client)))
    print_json(done) if as_json else say("The index was rebuilt from the log.")


def _amend(as_json: bool, **fields: Any) -> None:
    with Client() as client:
        node = client.call(m.GraphAmend(**fields))
    print_json(node) if as_json else say(_described(node))


def _described(node: m.Node) -> str:
    heading = f"{node.node_id}  {standing(node)}  from {node.evidence.source}  {minute(node.at)}"
    evidence = cited(node) and f"Evidence: {cited(node)}"
    return "\n".join(filter(None, (heading, node.title, node.body, evidence, node.reason)))
