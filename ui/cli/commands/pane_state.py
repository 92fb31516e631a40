"""What each pane is doing, and driving the agent in it."""

import contextlib
import sys
import time
from typing import get_args

import click

from talkak.proto.client import Client
from talkak.proto.errors import Refused, TalkakError, TimedOut
from talkak.proto.messages.status import (
    PaneExplain,
    PaneResume,
    PaneSeen,
    PaneSend,
    PaneState,
    PaneStatus,
    State,
    StatusList,
)
from talkak.proto.messages.workspace import WorkspaceGet
from talkak.ui.cli.arguments import Number
from talkak.ui.cli.output import json_option, print_json, print_table, say
from talkak.ui.cli.pane_names import PANE, pane_namer
from talkak.ui.text.values import duration

PANE_CHECK_SECONDS = 2


@click.command("list")
@click.option("--project", "-p", help="Only this project's panes.")
@json_option
def list_panes(project: str | None, as_json: bool) -> None:
    """List the panes and their states."""
    with Client() as client:
        statuses = {status.pane: status for status in client.call(StatusList()).statuses}
        workspace = client.call(WorkspaceGet())
    wanted = workspace.project(project).id if project else None
    panes = [(pane, statuses[pane.id]) for pane in workspace.panes if pane.id in statuses]
    panes = [(pane, status) for pane, status in panes if wanted in (None, pane.project)]
    if as_json:
        return print_json([pane.model_dump() | status.model_dump(exclude={"pane"}) for pane, status in panes])
    name = pane_namer(workspace)
    rows = [
        (
            p.id,
            workspace.project(p.project).name,
            p.name or (p.worktree and name(p.id)),
            s.agent,
            _state(s),
            _age(s.since),
            _detail(s),
        )
        for p, s in panes
    ]
    empty = "No panes yet. Open one with `talkak pane new --project NAME`."
    return print_table(("id", "project", "name", "agent", "state", "for", "detail"), rows, empty)


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("pane", type=PANE)
@click.argument("text")
@json_option
def send(pane: str, text: str, as_json: bool) -> None:
    """Paste TEXT into PANE and press Enter; `-` reads it from standard input.

    With an agent there, this returns once it has taken the prompt, and fails if a dialog or a draft is in the way.
    """
    if text == "-":
        text = sys.stdin.buffer.read().decode("utf-8-sig", "replace").rstrip("\r\n")
    with Client() as client:
        status = client.call(PaneSend(pane=pane, text=text))
    print_json(status) if as_json else say("Sent.")


@click.command()
@click.argument("pane", type=PANE)
@click.option(
    "--state",
    "states",
    multiple=True,
    required=True,
    type=click.Choice(get_args(State)),
    help="Repeat it for any of several.",
)
@click.option("--timeout", type=Number(0), metavar="SECONDS", help="By default there is none.")
@json_option
def wait(pane: str, states: tuple[State, ...], timeout: float | None, as_json: bool) -> None:
    """Wait until PANE is in a state. Fails if its program ends first."""
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
    with Client() as client:
        status: PaneStatus = client.call(PaneExplain(pane=pane))
        while status.state not in states:
            if status.state == "exited":
                raise Refused(f"Pane {pane} has ended ({status.detail}). See `talkak pane read {pane}`.")
            if (left := deadline - time.monotonic()) <= 0:
                raise TimedOut(
                    f"Pane {pane} is still {status.state} after {timeout:g} s. See `talkak pane explain {pane}`."
                )
            status = _next_status(client, status, {*states, "exited"}, min(left, PANE_CHECK_SECONDS))
    print_json(PaneStatus.model_validate(vars(status))) if as_json else say(status.state)


def _next_status(client: Client, status: PaneStatus, states: set[State], seconds: float) -> PaneStatus:
    """Events catch a state that lasts only a moment. Asking again notices that the pane was closed."""
    with contextlib.suppress(TimedOut):
        for event in client.events(PaneState, seconds):
            if event is None or event.pane == status.pane:
                status = event or client.call(PaneExplain(pane=status.pane))
            if status.state in states:
                break
    return status


@click.command()
@click.argument("pane", type=PANE)
@json_option
def explain(pane: str, as_json: bool) -> None:
    """Say which signal put PANE in its state, and list the latest signals."""
    with Client() as client:
        found = client.call(PaneExplain(pane=pane))
    if as_json:
        return print_json(found)
    say(f"{_state(found)} for {_age(found.since)}{found.detail and ': '}{found.detail}\nSet by: {found.signal}")
    if found.agent:
        say(f"Agent: {found.agent}, process {found.pid}, session {found.session or 'not named yet'}")
    if found.unhooked:
        say(f"It runs without Talkak's hooks. {found.unhooked}")
    say("")
    rows = [(time.strftime("%H:%M:%S", time.localtime(c.at)), c.signal, c.state) for c in found.history]
    return print_table(("at", "signal", "state"), rows, "No signal has come yet.")


@click.command()
@click.argument("pane", type=PANE, required=False)
@click.option("--all", "every", is_flag=True, help="Every pane whose agent was lost, in turn. The same as no PANE.")
@json_option
def resume(pane: str | None, every: bool, as_json: bool) -> None:
    """Resume PANE's last conversation, in its folder and with its original flags."""
    if pane == "":
        raise click.UsageError("PANE is empty.")
    if pane and every:
        raise click.UsageError("Give PANE or --all, not both.")
    resumed, failures = [], []
    with Client() as client:
        for one in [pane] if pane else [s.pane for s in client.call(StatusList()).statuses if s.resumable]:
            try:
                resumed.append(status := client.call(PaneResume(pane=one)))
            except TalkakError as error:
                failures.append(str(error))
            else:
                if not as_json:
                    say(f"{one}: {status.agent} is {status.state}{status.detail and ': '}{status.detail}")
    if as_json and (resumed or not pane):
        print_json(resumed[0] if pane else resumed)
    if failures:
        raise Refused(" ".join(failures))
    if not resumed and not as_json:
        say("No pane has a lost agent to resume.")


@click.command()
@click.argument("panes", type=PANE, nargs=-1, required=True)
@json_option
def seen(panes: list[str], as_json: bool) -> None:
    """Mark the finished turns of PANES as looked at."""
    with Client() as client:
        done = client.call(PaneSeen(panes=panes))
    print_json(done) if as_json else say("Marked as seen.")


def _state(status: PaneStatus) -> str:
    notes = ["unseen"] * status.unseen + [f"{status.background} in the background"] * bool(status.background)
    return f"{status.state} ({', '.join(notes)})" if notes else status.state


def _detail(status: PaneStatus) -> str:
    return ("[no hooks] " if status.unhooked else "") + status.detail[:60]


def _age(since: float) -> str:
    return duration(time.time() - since)
