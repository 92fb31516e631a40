"""Merge tasks."""

import click

from talkak.proto.client import Client
from talkak.proto.errors import Refused
from talkak.proto.messages.tasks import TaskMerge
from talkak.ui.cli.arguments import project_option
from talkak.ui.cli.output import json_option, print_json, say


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
