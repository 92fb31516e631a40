from pydantic import Field

from talkak.proto.config import Section


class TaskSettings(Section):
    """Worktrees made for tasks."""

    per_project = True

    setup: str = Field(default="", description="A shell command that runs in each new worktree, before the agent.")
    run: str = Field(default="", description="A shell command that starts the dev server, on `$TALKAK_PORT`.")
    agent: str = Field(default="", description="The agent of a new task. By default the first that is installed.")
    trash_days: float = Field(
        default=30, gt=0, le=36_500, description="How long the trash keeps a removed task's files."
    )
    trash_gb: float = Field(
        default=5, ge=0, le=1e6, description="The trash's size. A removal that would pass it is refused."
    )
