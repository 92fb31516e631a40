"""List, merge and remove tasks."""

import click

from talkak.proto.client import Client
from talkak.proto.errors import Refused
from talkak.proto.messages.tasks import TaskList, TaskMerge, TaskRemove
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
@click.option("--hand-over", is_flag=True, help="On a conflict, ask the task's agent to resolve it.")
@click.option("-m", "--message", metavar="TEXT", help="The message of the commits that it makes.")
@json_option
def merge(task: str, project: str | None, hand_over: bool, message: str | None, as_json: bool) -> None:
    """Merge TASK's work, committed or not, into its base, with your git hooks. TASK is its name or one of its panes."""
    with Client() as client:
        result = client.call(TaskMerge(task=task, project=project, hand_over=hand_over, message=message))
    if as_json:
        print_json(result)
    if result.commit is None:
        remedy = "Add --hand-over to give the job to its agent."
        if result.handed_to:
            remedy = f"The agent in {result.handed_to} is resolving that; merge again when it is done."
        raise Refused(
            f"Nothing changed: {result.task} conflicts with {result.base} in {', '.join(result.conflicts)}. {remedy}"
        )
    if not as_json:
        say(f"Merged {result.task} into {result.base}, now at {result.commit[:7]}.")
        if result.still_running:
            say(f"Still running in the task: {', '.join(result.still_running)}. Later changes are not merged.")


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
