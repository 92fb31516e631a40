from pydantic import Field

from talkak.proto.config import Section


class TaskSettings(Section):
    """Worktrees made for tasks."""

    per_project = True

    setup: str = Field(default="", description="A shell command that runs in each new worktree, before the agent.")
