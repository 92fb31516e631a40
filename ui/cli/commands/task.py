"""Start, list, set up, run and remove tasks."""

import shlex
import sys
from pathlib import Path

import click

from talkak.proto.client import Client
from talkak.proto.errors import Refused
from talkak.proto.messages.task_actions import TaskClean, TaskRun, TaskSetUp, TaskStart
from talkak.proto.messages.tasks import Notice, Task, TaskList, TaskRemove
from talkak.proto.messages.workspace import WorkspaceGet
from talkak.ui.cli.arguments import project_option
from talkak.ui.cli.login import share_login
from talkak.ui.cli.output import json_option, print_json, print_table, say
from talkak.ui.cli.task_names import project_of
from talkak.ui.current_project import project_here
from talkak.ui.text.pull_requests import pull_request_line
from talkak.ui.text.tasks import task_size, task_tokens


class _WithFlags(click.Command):
    """click drops the `--`, and could then not tell a prompt from the first of the agent's flags."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:split])
        ctx.params["flags"] = args[split + 1 :]
        return rest

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- FLAG...]"]


@click.command(cls=_WithFlags)
@click.argument("prompt", default="")
@click.option("--project", "-p", help="A project's id or name. By default that of the current folder.")
@click.option("--name", help="Of the task and its branch. By default it is made from PROMPT.")
@click.option("--agent", help="The agent, or `none` for a shell. By default the first that is installed.")
@click.option("--base", metavar="BRANCH", help="What it starts from and is merged into. By default the current branch.")
@click.option("--branch", metavar="BRANCH", help="An existing local or remote branch to go on with.")
@json_option
def new(prompt: str, project: str | None, flags: list[str], as_json: bool, **choices: str | None) -> None:
    """Start an agent on PROMPT, in a worktree of its own. `-` reads PROMPT from standard input.

    Each FLAG goes to the agent.
    """
    if prompt == "-":
        prompt = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    with Client() as client:
        share_login(client)
        project = project or project_here(client)
        asked = {"project": project, "prompt": prompt, "flags": flags, "folder": _repo_here(client, project)}
        task = client.call(TaskStart.model_validate(asked | choices))
    if as_json:
        return print_json(task)
    say(f"Started {task.name} from {task.base}, in pane {task.panes[0]} and {task.path}.")
    for notice in task.notices:
        say(notice.text + _offer(task, notice))
    return None


def _repo_here(client: Client, project: str) -> str | None:
    """A project may have several repos. The one that the user stands in is meant."""
    here, folders = Path.cwd(), client.call(WorkspaceGet()).project(project).folders
    inside = [up for up in (here, *here.parents) if any(up.is_relative_to(folder) for folder in folders)]
    return next((str(up) for up in inside if (up / ".git").exists()), None)


def _offer(task: Task, notice: Notice) -> str:
    options = [word for pattern in notice.include for word in ("--include", pattern)]
    options += ["--command", notice.setup or "COMMAND"] if notice.kind == "setup" else []
    line = shlex.join(["talkak", "task", "setup", "-p", task.project, *options])
    return f" To fix that for the project: {line}" if options else ""


@click.command("list")
@project_option
@json_option
def list_tasks(project: str | None, as_json: bool) -> None:
    """List the tasks with their states."""
    with Client() as client:
        tasks = client.call(TaskList(project=project, fresh=True)).tasks
    if as_json:
        return print_json(tasks)
    rows = [
        (
            t.name,
            t.title[:40] if t.title != t.name else None,
            t.state,
            t.agent,
            t.base,
            task_size(t) or None,
            task_tokens(t) or None,
            _about(t),
        )
        for t in tasks
    ]
    headings = ("task", "title", "state", "agent", "base", "changes", "tokens", "reason")
    return print_table(headings, rows, "No tasks. Start one with `talkak task new PROMPT`.")


def _about(task: Task) -> str:
    conflict = f"It conflicts with {task.base}." if task.conflicts and task.state != "failed" else ""
    pull = f"Pull request {pull_request_line(task.pull_request)}." if task.pull_request else ""
    return " ".join(filter(None, (task.reason, conflict, pull, task.url)))


@click.command()
@click.option("--project", "-p", help="A project's id or name. By default that of the current folder.")
@click.option(
    "--command", metavar="COMMAND", help="What runs in each new worktree. An empty one means that none is needed."
)
@click.option("--run", metavar="COMMAND", help="What starts the dev server, on $TALKAK_PORT.")
@click.option(
    "--include", metavar="PATTERN", multiple=True, help="Ignored files to copy into worktrees, also open ones."
)
@json_option
def setup(project: str | None, command: str | None, run: str | None, include: list[str], as_json: bool) -> None:
    """Change what a project's worktrees get, in config.toml and .worktreeinclude."""
    if command is None and run is None and not include:
        raise click.UsageError("Give --command, --run or --include.")
    with Client() as client:
        done = client.call(TaskSetUp(project=project or project_here(client), setup=command, run=run, include=include))
    print_json(done) if as_json else say("Saved." + " The command runs in new tasks only." * bool(command))


@click.command("run")
@click.argument("task")
@project_option
@json_option
def run_server(task: str, project: str | None, as_json: bool) -> None:
    """Start the project's dev server in a pane of TASK, and print its URL."""
    with Client() as client:
        share_login(client)
        server = client.call(TaskRun(task=task, project=project_of(client, project, task)))
    doubt = "" if server.listening else f" (Nothing listens yet. See `talkak pane read {server.pane}`.)"
    print_json(server) if as_json else say(server.url + doubt)


@click.command()
@click.argument("task")
@project_option
@click.option("--close-panes", is_flag=True, help="End its panes, with whatever runs in them.")
@json_option
def remove(task: str, project: str | None, close_panes: bool, as_json: bool) -> None:
    """Remove TASK's worktree. Work that is not merged is saved under a ref, and other files go to the trash."""
    with Client() as client:
        removal = client.call(TaskRemove(task=task, project=project_of(client, project, task), close_panes=close_panes))
    print_json(removal) if as_json else say(f"Removed the worktree of {removal.task}. {removal.advice}")


@click.command()
@project_option
@json_option
def clean(project: str | None, as_json: bool) -> None:
    """Remove every merged task, and close its panes."""
    with Client() as client:
        done = client.call(TaskClean(project=project))
    lines = [f"Removed {removal.task}. {removal.advice}" for removal in done.removed]
    print_json(done) if as_json else say("\n".join(lines) or "No task was removed.")
    if done.kept:
        raise Refused(" ".join(f"{task} is kept. {cause}" for task, cause in done.kept.items()))
