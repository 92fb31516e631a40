"""Open, close and arrange panes."""

from typing import Any, Literal, get_args

import click

from talkak.proto.client import Client
from talkak.proto.errors import Refused
from talkak.proto.messages.tasks import TaskNew
from talkak.proto.messages.workspace import (
    LayoutResize,
    PaneClose,
    PaneMove,
    PaneNew,
    PaneRename,
    PaneReopen,
    PaneZoom,
    Placing,
    Split,
    WorkspaceGet,
    panes_in,
)
from talkak.ui.cli.arguments import Number, absolute
from talkak.ui.cli.login import share_login
from talkak.ui.cli.output import json_option, print_json, say
from talkak.ui.cli.pane_names import PANE
from talkak.ui.current_project import project_here


@click.command()
@click.option("--project", "-p", help="A project's id or name. By default that of the current folder.")
@click.option("--name", default="", help="Shown in the pane's header.")
@click.option("--cwd", type=click.Path(), help="By default the project's first folder.")
@click.option("--beside", type=PANE, help="The pane to split. By default the largest of its task.")
@click.option("--side", type=click.Choice(get_args(Placing)), help="By default a tab, unless 80 columns remain.")
@click.option("--worktree", metavar="NAME", help="Make a task: a branch NAME in a worktree of its own.")
@click.argument("command", nargs=-1)
@json_option
def new(
    project: str | None,
    name: str,
    cwd: str | None,
    beside: str | None,
    side: Placing | None,
    worktree: str | None,
    command: list[str],
    as_json: bool,
) -> None:
    """Open a pane with your shell, or with the COMMAND after `--`, and print its id.

    For an agent with a first prompt: `talkak pane new -p shop --worktree fix/cart -- AGENT "Fix the cart"`.
    """
    folder = cwd and absolute(cwd)
    shared: dict[str, Any] = {"beside": beside, "side": side, "command": command}
    with Client() as client:
        share_login(client)
        shared["project"] = project_here(client) if project is None else project
        if worktree is None:
            pane = client.call(PaneNew(name=name, cwd=folder, **shared))
        else:
            pane = client.call(TaskNew(name=worktree, pane_name=name, folder=folder, **shared))
    print_json(pane) if as_json else say(pane.id)


@click.command()
@click.argument("pane", type=PANE)
@json_option
def close(pane: str, as_json: bool) -> None:
    """End PANE and whatever runs in it."""
    with Client() as client:
        done = client.call(PaneClose(pane=pane))
    print_json(done) if as_json else say(f"Closed {pane}.")


@click.command()
@click.argument("pane", type=PANE)
@click.argument("name")
@json_option
def rename(pane: str, name: str, as_json: bool) -> None:
    """Name PANE. An empty NAME takes the name away."""
    with Client() as client:
        renamed = client.call(PaneRename(pane=pane, name=name))
    print_json(renamed) if as_json else say("Renamed.")


@click.command()
@click.argument("pane", type=PANE)
@click.option("--beside", type=PANE, help="The pane to put it next to.")
@click.option("--side", type=click.Choice([*get_args(Placing), "swap"]), default="right")
@click.option("--project", "-p", help="The project to send it to.")
@json_option
def move(pane: str, beside: str | None, side: Literal[Placing, "swap"], project: str | None, as_json: bool) -> None:
    """Move PANE next to another, to a tab of its own, or to another project."""
    with Client() as client:
        done = client.call(PaneMove(pane=pane, beside=beside, side=side, project=project))
    print_json(done) if as_json else say("Moved.")


@click.command()
@click.argument("pane", type=PANE)
@click.option("--off", is_flag=True, help="Bring the other panes back.")
@json_option
def zoom(pane: str, off: bool, as_json: bool) -> None:
    """Let PANE fill its tab."""
    with Client() as client:
        done = client.call(PaneZoom(pane=pane, zoomed=not off))
    print_json(done) if as_json else say("Restored." if off else "Zoomed.")


@click.command()
@click.argument("pane", type=PANE)
@click.argument("command", nargs=-1)
@json_option
def reopen(pane: str, command: list[str], as_json: bool) -> None:
    """Start your shell, or the COMMAND after `--`, in a PANE whose program has ended."""
    with Client() as client:
        share_login(client)
        done = client.call(PaneReopen(pane=pane, command=command))
    print_json(done) if as_json else say(f"Reopened {pane}.")


@click.command()
@click.argument("pane", type=PANE)
@click.argument("percent", type=Number(5, 95))
@json_option
def resize(pane: str, percent: float, as_json: bool) -> None:
    """Give PANE PERCENT of the row or column that it is in."""
    with Client() as client:
        workspace = client.call(WorkspaceGet())
        project = workspace.project(workspace.pane(pane).project)
        split, path = project.layout, []
        while isinstance(split, Split) and pane not in split.children:
            path.append(next(index for index, child in enumerate(split.children) if pane in panes_in(child)))
            split = split.children[path[-1]]
        if not isinstance(split, Split) or split.direction == "tabs":
            raise Refused(f"Pane {pane} is alone in its tab. Split it first.")
        scale = (100 - percent) / (1 - split.weights[split.children.index(pane)])
        weights = [percent if c == pane else w * scale for c, w in zip(split.children, split.weights, strict=True)]
        done = client.call(LayoutResize(project=project.id, path=path, weights=weights))
    print_json(done) if as_json else say("Resized.")
