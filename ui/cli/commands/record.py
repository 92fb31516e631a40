"""Read the record, and erase from it."""

import json
import sys
from collections.abc import Iterator
from typing import Any

import click

from talkak.proto.client import Client
from talkak.proto.errors import Refused
from talkak.proto.host.agent_check import refuse_agent
from talkak.proto.messages.record import (
    Conversation,
    ConversationGet,
    Forget,
    ForgottenList,
    SessionList,
    SessionResume,
)
from talkak.ui.cli.arguments import agent_option, project_option
from talkak.ui.cli.moments import range_options
from talkak.ui.cli.output import json_option, print_json, print_table, say
from talkak.ui.cli.pane_names import PANE
from talkak.ui.text.conversation import entry_markdown, session_markdown
from talkak.ui.text.moments import minute
from talkak.ui.text.values import counted, one_line


@click.command()
@project_option
@agent_option
@click.option("--pane", type=PANE, help="Only sessions that last ran in this pane.")
@range_options
@click.option("--limit", default=30, type=click.IntRange(1, 20_000), show_default=True, help="How many sessions.")
@json_option
def sessions(as_json: bool, **filters: Any) -> None:
    """List the sessions in the record, the most recently active first."""
    with Client() as client:
        found = client.call(SessionList(**filters)).sessions
    rows = [(s.session, s.agent, minute(s.ended_at), s.prompts, s.title[:60]) for s in found]
    empty = "No sessions in the record. `talkak project add FOLDER` imports those of a folder."
    empty = "No session matches." if any(value for name, value in filters.items() if name != "limit") else empty
    print_json(found) if as_json else print_table(("session", "agent", "last active", "prompts", "title"), rows, empty)


@click.command()
@click.argument("session")
@json_option
def show(session: str, as_json: bool) -> None:
    """Print a conversation as Markdown. The start of SESSION's id is enough."""
    with Client() as client:
        for page in _pages(client, session):
            if not as_json:
                opening = [] if page.earlier else [session_markdown(page.session)]
                say("\n\n".join([*opening, *map(entry_markdown, page.entries)]) + "\n" * page.later)
                continue
            # Page by page, so that memory does not grow with the conversation.
            about = json.dumps(page.session.model_dump(exclude={"entries"}))
            entries = json.dumps([entry.model_dump() for entry in page.entries])
            sys.stdout.write((", " if page.earlier else f'{about[:-1]}, "entries": [') + entries[1:-1])
    if as_json:
        click.echo("]}")


def _pages(client: Client, session: str) -> Iterator[Conversation]:
    yield (page := client.call(ConversationGet(session=session, limit=2000)))
    while page.later:
        yield (page := client.call(ConversationGet(session=session, after=page.entries[-1].id, limit=2000)))


@click.command()
@click.argument("session", required=False)
@click.option("--project", "-p", help="Erase all data of this project instead. It may be a removed one.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first. Without a terminal, it never asks.")
@json_option
def forget(session: str | None, project: str | None, yes: bool, as_json: bool) -> None:
    """Erase SESSION for good: it is not imported again. The agent's own transcript is not touched."""
    refuse_agent(Forget.user_only)  # before the question, which an agent's terminal would wait at
    with Client() as client:
        if not yes and sys.stdin.isatty() and (session is None) != (project is None):
            what = f"all data of the project {project}"
            if session is not None:
                session, what = _described(client, session)
            if not click.confirm(one_line(f"Erase {what} for good?"), err=True):
                raise Refused("Nothing was erased.")
        erasure = client.call(Forget(session=session, project=project))
    what = (
        f"the data of {project}, with {counted(len(erasure.sessions), 'session')}" if project else erasure.sessions[0]
    )
    shared = f" What it shares with {', '.join(erasure.originals)} stays until you forget that too."
    commits = " While its repos stay granted, their commits are read from git again." if project else ""
    print_json(erasure) if as_json else say(f"Erased {what}.{shared if erasure.originals else ''}{commits}")


def _described(client: Client, reference: str) -> tuple[str, str]:
    """The session's whole id, and words for it."""
    if any(reference in erasure.sessions for erasure in client.call(ForgottenList()).erasures):
        return reference, f"what is left of session {reference}"
    found = client.call(ConversationGet(session=reference, limit=1)).session
    return found.session, f'session {found.session} ("{found.title}", {counted(found.prompts, "prompt")})'


@click.command()
@click.argument("session")
@click.option("--any-endpoint", is_flag=True, help="Start it with whatever endpoint and account your shell has.")
@json_option
def resume(session: str, any_endpoint: bool, as_json: bool) -> None:
    """Go on with SESSION in a new pane, with the folder, endpoint and account that it had."""
    with Client() as client:
        resumed = client.call(SessionResume(session=session, any_endpoint=any_endpoint))
    print_json(resumed) if as_json else say(f"The session is in pane {resumed.pane}.")
