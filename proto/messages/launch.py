"""What a pane is started with, so that `claude` and `codex` in it run with Talkak's hooks."""

from pydantic import Field

from talkak.proto.message import Model, Request


class Launch(Model):
    argv: list[str]
    env: dict[str, str] = Field(description="Added to the environment of the tmux server.")


class LaunchPlan(Request[Launch], route="launch.plan", actor="claude_wrapper"):
    """How to start a command, or the user's shell if it is empty, in a pane."""

    pane: str
    project: str
    command: list[str] = []


class Programs(Model):
    path: str = Field(description="PATH as it is after the user's shell start-up files, without Talkak's shims.")
    programs: dict[str, str] = Field(description="Each agent that is installed, and the user's own program for it.")


class AgentPrograms(Request[Programs], route="launch.programs", actor="claude_wrapper", patience=30):
    """What typing an agent's name in a pane would start."""
