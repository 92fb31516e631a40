"""Open a task's pull request, look at it, and pass its feedback to the agent."""

import click

from talkak.proto.client import Client
from talkak.proto.messages.pull_requests import PullRequestOpen, PullRequestRefresh, PullRequestSend
from talkak.ui.cli.arguments import project_option
from talkak.ui.cli.output import json_option, print_json, print_table, say
from talkak.ui.cli.task_names import project_of
from talkak.ui.text.pull_requests import pull_request_line, sent_lines


@click.command("pr")
@click.argument("task")
@project_option
@click.option("--title", metavar="TEXT", help="Of a new pull request. By default the task's title.")
@click.option("-m", "--message", metavar="TEXT", help="The message of the commit that it makes.")
@click.option("--draft", is_flag=True, help="Open it as a draft.")
@json_option
def open_pull_request(
    task: str, project: str | None, title: str | None, message: str | None, draft: bool, as_json: bool
) -> None:
    """Commit and push TASK's work, and open a pull request with its receipts, or update the one that it has."""
    with Client() as client:
        project = project_of(client, project, task)
        done = client.call(PullRequestOpen(task=task, project=project, title=title, message=message, draft=draft))
    if as_json:
        return print_json(done)
    first = f"Pushed {done.pushed[:7]} {'and opened' if done.created else 'to'}" if done.pushed else "Already merged:"
    return say("\n".join([f"{first} {done.pull_request.url}", *done.notes]))


@click.command("pr-status")
@click.argument("task")
@project_option
@json_option
def status(task: str, project: str | None, as_json: bool) -> None:
    """Ask GitHub now for the checks and reviews of TASK's pull request."""
    with Client() as client:
        pull = client.call(PullRequestRefresh(task=task, project=project_of(client, project, task)))
    if as_json:
        return print_json(pull)
    say(f"{pull_request_line(pull)}\n{pull.url}\n")
    checks = [(check.name, check.workflow or None, check.result, check.url or None) for check in pull.checks]
    print_table(("check", "workflow", "result", "link"), checks, "No checks.")
    reviews = [(review.author, review.state.replace("_", " ")) for review in pull.reviews]
    return print_table(("reviewer", "review"), reviews, "No reviews.")


@click.command("pr-send")
@click.argument("task")
@project_option
@click.option("--only", type=click.Choice(["checks", "comments"]), help="Send just one of the two.")
@click.option("--from", "authors", metavar="LOGIN", multiple=True, help="Also send this stranger's comments.")
@json_option
def send(task: str, project: str | None, only: str | None, authors: tuple[str, ...], as_json: bool) -> None:
    """Give TASK's agent the failed steps' logs and the review comments that it has not had yet."""
    wanted = {"checks": only != "comments", "comments": only != "checks"}
    with Client() as client:
        project = project_of(client, project, task)
        sent = client.call(PullRequestSend(task=task, project=project, authors=list(authors), **wanted))
    if as_json:
        return print_json(sent)
    remedy = ["Read them on GitHub, and add --from LOGIN to send them."] if sent.strangers else []
    return say("\n".join([*sent_lines(sent), *remedy]))
