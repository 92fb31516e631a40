"""Projects and their grants."""

import click

from talkak.proto.client import Client
from talkak.proto.messages.workspace import ProjectAdd, ProjectMove, ProjectRemove, ProjectRename, WorkspaceGet
from talkak.ui.cli.arguments import absolute
from talkak.ui.cli.output import json_option, print_json, print_table, say
from talkak.ui.text.reviews import tasks_left


@click.command()
@click.argument("folder", type=click.Path())
@click.option("--name", default="", help="By default the folder's name.")
@click.option("--to", help="Grant the folder to this project instead of a new one.")
@json_option
def add(folder: str, name: str, to: str | None, as_json: bool) -> None:
    """Grant FOLDER: its agent sessions and commits, past and future, go into the record."""
    with Client() as client:
        project = client.call(ProjectAdd(folder=absolute(folder), name=name, project=to))
    print_json(project) if as_json else say(f"{project.name} ({project.id}): {', '.join(project.folders)}")


@click.command("list")
@json_option
def list_projects(as_json: bool) -> None:
    """List the projects."""
    with Client() as client:
        projects = client.call(WorkspaceGet()).projects
    rows = [(project.id, project.name, ", ".join(project.folders)) for project in projects]
    empty = "No projects yet. Add one with `talkak project add FOLDER`."
    print_json(projects) if as_json else print_table(("id", "name", "folders"), rows, empty)


@click.command()
@click.argument("project")
@click.argument("name")
@json_option
def rename(project: str, name: str, as_json: bool) -> None:
    """Give PROJECT another name."""
    with Client() as client:
        renamed = client.call(ProjectRename(project=project, name=name))
    print_json(renamed) if as_json else say(f"{renamed.id} is now {renamed.name}.")


@click.command()
@click.argument("project")
@click.argument("place", type=click.IntRange(1))
@json_option
def move(project: str, place: int, as_json: bool) -> None:
    """Put PROJECT at PLACE in the list, counted from 1."""
    with Client() as client:
        done = client.call(ProjectMove(project=project, index=place - 1))
    print_json(done) if as_json else say("Moved.")


@click.command()
@click.argument("project")
@click.option("--close-panes", is_flag=True, help="End its panes, with whatever runs in them.")
@json_option
def remove(project: str, close_panes: bool, as_json: bool) -> None:
    """Withdraw PROJECT's grant. Its record and graph stay, and return if the folder is added again."""
    with Client() as client:
        removed = client.call(WorkspaceGet()).project(project)
        client.call(ProjectRemove(project=removed.id, close_panes=close_panes))
    print_json(removed) if as_json else say(f"Removed {removed.name}. {tasks_left(removed)}".strip())
