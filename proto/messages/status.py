"""The one state of each pane, and driving the agent in it."""

from typing import Literal

from pydantic import Field

from talkak.proto.message import Done, Event, Model, Request
from talkak.proto.user_commands import RUN_USER_COMMAND, holds_user_command

State = Literal["shell", "idle", "thinking", "tool", "blocked", "done", "limited", "failed", "exited"]
Attention = Literal["blocked", "question", "limited", "failed", "lost", "unseen"]

MAX_PROMPT_CHARACTERS = 1_000_000


class PaneStatus(Model):
    pane: str
    project: str
    state: State
    since: float = Field(description="When the pane entered this state.")
    agent: str | None = None
    session: str | None = Field(default=None, description="The agent's own session id.")
    transcript: str | None = Field(default=None, description="The file that the agent writes the session to.")
    detail: str = Field(default="", description="The running tool, what is waited for, or the error.")
    unseen: bool = Field(default=False, description="A turn ended that the user has not looked at.")
    unhooked: str = Field(default="", description="If the agent runs without Talkak's hooks: why, and the remedy.")
    background: int = Field(default=0, description="If `done`: the commands that it left running, and may go on after.")
    resumable: bool = Field(default=False, description="Its agent was lost, as in a reboot: offer `pane.resume`.")
    attention: Attention | None = Field(
        default=None,
        description="Why the pane wants the user. `question`: its turn ended with a question card. `lost`: it is "
        "resumable. `unseen` is only news; with any other value, the agent cannot go on without the user.",
    )


def needs_user(status: PaneStatus) -> bool:
    """True if the agent cannot go on without the user."""
    return status.attention not in (None, "unseen")


class PaneState(Event, PaneStatus, topic="pane.state", actor="hook_tailer"):
    """A pane's status changed."""


class PaneAttention(Event, PaneStatus, topic="pane.attention", actor="hook_tailer"):
    """A pane has just come to need the user, or has finished. The notify command gets this on standard input."""

    title: str = Field(description="One line that names the project, the agent and what happened.")


class Statuses(Model):
    statuses: list[PaneStatus]


class StatusList(Request[Statuses], route="status.list", actor="hook_tailer"):
    """The status of every pane."""


class PaneSeen(Request[Done], route="pane.seen", actor="hook_tailer"):
    """The user has looked at these panes, so they are no longer `unseen`."""

    panes: list[str]


class Cause(Model):
    at: float
    signal: str = Field(description="Where it came from and what it said, such as `hook Stop`.")
    state: State = Field(description="The pane's state after it.")


class Explanation(PaneStatus):
    signal: str = Field(description="The signal that set the state.")
    pid: int | None = Field(default=None, description="The process id of the agent.")
    history: list[Cause] = Field(description="The latest signals, oldest first.")


class PaneExplain(Request[Explanation], route="pane.explain", actor="hook_tailer"):
    """Why the pane is in its state."""

    pane: str


class PaneSend(Request[PaneStatus], route="pane.send", actor="hook_tailer", patience=180, user_only=RUN_USER_COMMAND):
    """Paste text and press Enter. With an agent in the pane, the reply comes once it has taken the prompt.

    Refused while a dialog is open or a draft is in the agent's input box.
    """

    pane: str
    text: str = Field(max_length=MAX_PROMPT_CHARACTERS)

    def needs_user(self) -> bool:
        return holds_user_command(self.text)


class PaneResume(Request[PaneStatus], route="pane.resume", actor="hook_tailer", patience=90):
    """Resume the pane's last conversation with its original flags, endpoint and account, or refuse.

    The reply comes once the agent is up.
    """

    pane: str


class PaneResumeSession(Request[PaneStatus], route="pane.resume_session", actor="hook_tailer", patience=100):
    """As `pane.resume`, for a session of the record and in a new pane. Clients use `record.resume`."""

    agent: str
    session: str
    project: str
    cwd: str
    transcript: str
    any_endpoint: bool = False


class ToolFolder(Model):
    folder: str | None = Field(description="None if no hook told it, or if several tools fit.")


class ToolFolderGet(Request[ToolFolder], route="pane.tool_folder", actor="hook_tailer"):
    """The folder of a tool that has started and not ended. The gatekeeper asks, to show what a patch would do."""

    pane: str
    session: str
    tool: str
    subject: str = Field(description="Its command or its files, as in `agent.activity`.")
