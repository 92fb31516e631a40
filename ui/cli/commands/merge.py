"""Merge tasks, and tell an agent why its task did not merge."""

import signal
import sys
import threading
from typing import Any

import click

from talkak.proto.client import Client
from talkak.proto.errors import Refused
from talkak.proto.messages.merges import FailureSend, MergeProgress, MergeRun, MergeStop
from talkak.proto.messages.tasks import Merge
from talkak.ui.cli.arguments import project_option
from talkak.ui.cli.output import json_option, print_json, say
from talkak.ui.cli.task_names import project_of
from talkak.ui.text.tasks import merge_sentence
from talkak.ui.text.values import one_line

SHOWN_LINES = 40


@click.command()
@click.argument("tasks", nargs=-1, required=True, metavar="TASK...")
@project_option
@click.option("--squash/--no-squash", default=None, help="One commit for each task. It is remembered for the project.")
@click.option("-m", "--message", metavar="TEXT", help="The message of the commits that it makes.")
@click.option("--push", is_flag=True, help="Push the base afterwards.")
@click.option("--hand-over", is_flag=True, help="On a conflict or a failed check, ask the task's agent to fix it.")
@json_option
def merge(as_json: bool, **options: Any) -> None:
    """Merge each TASK's work, committed or not, into its base, if the result passes the project's check."""
    with Client() as client:
        options["project"] = project_of(client, options["project"], *options["tasks"])
    merges = _run(MergeRun(**options))
    if as_json:
        print_json(merges[0] if len(options["tasks"]) == 1 else merges)
    else:
        _print(merges)
    problems = list(dict.fromkeys(result.push_error for result in merges if result.push_error))
    left = [result for result in merges if not result.commit]
    if len(merges) == 1 and left:
        problems.append(f"Nothing was merged. {merge_sentence(left[0])}{_remedy(left[0])}")
    elif left:
        problems.append(f"Not merged: {', '.join(result.task for result in left)}. {left[0].reason}")
    if problems:
        raise Refused(" ".join(problems))


def _run(request: MergeRun) -> list[Merge]:
    def stop(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        with Client() as second:  # the first is in the middle of a request
            second.call(MergeStop(id=request.id))

    def show_steps() -> None:
        for event in Client().events(MergeProgress):
            if event and event.id == request.id:
                click.secho(one_line(event.step), dim=True, err=True)

    signal.signal(signal.SIGINT, stop)
    if sys.stderr.isatty():
        threading.Thread(target=show_steps, daemon=True).start()
    with Client() as client:
        return client.call(request).merges


def _print(merges: list[Merge]) -> None:
    shown = set()
    for result in merges:
        if result.commit:
            say(merge_sentence(result))
        elif len(merges) > 1:
            say(f"{result.task} was not merged. {merge_sentence(result)}{_remedy(result)}")
        if result.output and result.output not in shown:
            shown.add(result.output)
            say("\n".join(f"  | {line}" for line in result.output.splitlines()[-SHOWN_LINES:]))
    for base, remote in dict.fromkeys((result.base, result.pushed) for result in merges if result.pushed):
        say(f"Pushed {base} to {remote}.")


def _remedy(result: Merge) -> str:
    return f" Give that to its agent with `talkak task fix {result.task}`." if result.has_agent else ""


@click.command()
@click.argument("task")
@project_option
@json_option
def fix(task: str, project: str | None, as_json: bool) -> None:
    """Send a failed TASK's conflicts, or its check's output, to its agent, and ask it to fix that."""
    with Client() as client:
        sent = client.call(FailureSend(task=task, project=project_of(client, project, task)))
    print_json(sent) if as_json else say(f"The agent in {sent.pane} has it. Merge again when it is done.")
