"""Search the record."""

from typing import Any, get_args

import click

from talkak.proto.bus import untyped_search
from talkak.proto.host.paths import Home
from talkak.ui.cli.arguments import agent_option, project_option
from talkak.ui.cli.moments import range_options
from talkak.ui.cli.output import json_option, print_json
from talkak.ui.text.moments import minute
from talkak.ui.text.values import inert, one_line


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("query", nargs=-1)
@project_option
@agent_option
@click.option(
    "--kind", "kinds", multiple=True, type=click.Choice(get_args(untyped_search.HitKind)), help="May be repeated."
)
@click.option("--file", help="Only edits, reads and commits of a path that holds this text.")
@range_options
@click.option("--limit", default=20, type=click.IntRange(1, 1000), show_default=True, help="How many hits.")
@json_option
def search(query: tuple[str, ...], as_json: bool, **filters: Any) -> None:
    """Search prompts, replies, commands, output, edits, commits and nodes, best first.

    Every word must start a word of the text, or a part of an identifier. Words in double quotes must be adjacent.
    """
    hits = untyped_search.search(Home.from_environment(), {"query": " ".join(query), **filters})
    if as_json:
        return print_json(hits)
    return click.echo("\n\n".join(map(_described, hits)) or "Nothing in the record matches.")


def _described(hit: dict[str, Any]) -> str:
    where = one_line(f"{minute(hit['at'])}  {hit['kind']}  {hit['session'] or hit['ref']}  {hit['title'][:60]}")
    text = inert(hit["snippet"])
    for start, end in reversed(hit["highlights"]):
        text = text[:start] + click.style(text[start:end], fg="yellow", bold=True) + text[end:]
    return f"{click.style(where, dim=True)}\n  {text}"
