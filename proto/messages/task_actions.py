"""Starting a task from a prompt, setting up and running its worktree, and clearing tasks away."""

from typing import Annotated

from pydantic import Field, StringConstraints

from talkak.proto.message import Done, Model, Request
from talkak.proto.messages.tasks import Removal, Task, TaskPane, TaskRequest
from talkak.proto.messages.workspace import Name

MAX_PROMPT_CHARACTERS = 30_000  # it is one argument of the agent's command, and Linux takes 128 kB
NO_AGENT = "none"

Text = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")]


class TaskStart(TaskPane, Request[Task], route="task.start", actor="tasks", patience=600):
    """Make a branch and a worktree, and open a pane there that runs the set-up command and then an agent."""

    prompt: Text = Field(default="", max_length=MAX_PROMPT_CHARACTERS)
    name: Name | None = Field(default=None, description="By default `branch`, or else words of the prompt.")
    agent: str | None = Field(default=None, description="`none` for a shell. By default the setting `agent`.")
    flags: list[Text] = Field(default=[], description="For the agent.")
    base: Name | None = Field(default=None, description="A local or remote branch. By default the checkout's.")
    branch: Name | None = Field(default=None, description="An existing local or remote branch to go on with.")


class TaskSetUp(Request[Done], route="task.set_up", actor="tasks", patience=120, user_only="set a project's commands"):
    """Change what a project's worktrees get. The commands go to config.toml; null leaves one as it is."""

    project: str
    setup: Text | None = Field(default=None, max_length=10_000)
    run: Text | None = Field(default=None, max_length=10_000)
    include: list[Name] = Field(
        default=[], max_length=100, description="Patterns to add to .worktreeinclude. Open tasks get the files too."
    )


class DevServer(Model):
    task: str
    pane: str
    url: str
    listening: bool = Field(description="If false, it has opened no port yet, and `url` is that of `TALKAK_PORT`.")


class TaskRun(TaskRequest, Request[DevServer], route="task.run", actor="tasks", patience=120):
    """Start the project's `run` command in a pane of the task, unless it runs already."""


class TaskRestore(Request[Done], route="task.restore", actor="tasks", patience=600):
    """Sent by hook_tailer. Make the removed task that held this folder again, to resume its conversation there."""

    folder: str


class Cleaning(Model):
    removed: list[Removal]
    kept: dict[str, str] = Field(description="Each merged task that could not be removed, with the cause.")


class TaskClean(Request[Cleaning], route="task.clean", actor="tasks", patience=3600):
    """Remove every merged task, and close its panes."""

    project: str | None = None
