"""Which agents there are, and what a pane is started with so that they run with Talkak's hooks."""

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


class AgentInfo(Model):
    id: str = Field(description="The agent's command, and its name in every other message.")
    name: str = Field(description="As its maker writes it.")
    install: str = Field(description="The command that installs it.")
    prompt_flags: list[str] = Field(description="A first prompt is passed as `ID PROMPT_FLAGS... PROMPT`.")
    parts: list[str] = Field(description="What Talkak can do with it, such as `hooks`, `history` or `quota`.")

    def command(self, prompt: str = "") -> list[str]:
        """The command that starts the agent, with a first prompt if there is one."""
        return [self.id, *self.prompt_flags, prompt] if prompt else [self.id]


class Agents(Model):
    agents: list[AgentInfo]


class AgentList(Request[Agents], route="agent.list", actor="claude_wrapper"):
    """The agents that Talkak knows, whether they are installed or not."""
