"""List and remove tasks."""

import click

from talkak.proto.client import Client
from talkak.proto.messages.tasks import TaskList, TaskRemove
from talkak.ui.cli.arguments import project_option
from talkak.ui.cli.output import json_option, print_json, print_table, say


@click.command("list")
@project_option
@json_option
def list_tasks(project: str | None, as_json: bool) -> None:
    """List the tasks and their worktrees."""
    with Client() as client:
        tasks = client.call(TaskList(project=project)).tasks
    rows = [(t.name, t.base, " ".join(t.panes) or None, "deleted by hand" if t.missing else t.path) for t in tasks]
    empty = "No tasks. Start one with `talkak pane new --project P --worktree NAME`."
    print_json(tasks) if as_json else print_table(("task", "base", "panes", "worktree"), rows, empty)


@click.command()
@click.argument("task")
@project_option
@click.option("--close-panes", is_flag=True, help="End its panes, with whatever runs in them.")
@json_option
def remove(task: str, project: str | None, close_panes: bool, as_json: bool) -> None:
    """Remove TASK's worktree. Work that is not merged is saved under a ref, and other files go to the trash."""
    with Client() as client:
        removal = client.call(TaskRemove(task=task, project=project, close_panes=close_panes))
    print_json(removal) if as_json else say(f"Removed the worktree of {removal.task}. {removal.advice}")
