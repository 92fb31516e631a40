"""What agents in panes do, as their hooks tell it: sooner than the transcript, the same for every vendor, masked."""

from typing import Literal

from pydantic import Field

from talkak.proto.message import Event, Model, Request

ActivityKind = Literal[
    "prompt", "tool_started", "command", "edit", "tool_ended", "reply", "interrupted", "session_ended"
]


class Activity(Model):
    """A tool ends as a `command`, an `edit` or, if it is neither, `tool_ended`. A `reply` ends a turn."""

    number: int = Field(default=0, description="Rises across all panes and restarts, so it serves as a cursor.")
    at: float
    kind: ActivityKind
    project: str
    pane: str
    agent: str
    session: str
    cwd: str
    subagent: str | None = None
    headless: bool = Field(default=False, description="From a run with no interactive terminal.")
    text: str = Field(default="", description="The prompt, the command line or the reply.")
    tool: str = ""
    tool_id: str = ""
    paths: list[str] = Field(default=[], description="The files that an edit changed.")
    output: str = Field(default="", description="The head and tail of a command's output.")
    exit_code: int | None = Field(default=None, description="Null if unknown, as for a command in the background.")
    started_at: float | None = None


class ActivitySeen(Event, Activity, topic="agent.activity", actor="hook_tailer"):
    """An agent did something."""


class Activities(Model):
    activities: list[Activity]


class ActivityList(Request[Activities], route="activity.list", actor="hook_tailer"):
    """Recent activity, oldest first. The spool is read first, so every hook that has returned is in it.

    A page of large entries may be shorter than `limit`: read on until one is empty.
    """

    after: int = Field(default=0, ge=0, lt=2**63, description="Only activity with a higher `number`.")
    since: float = 0
    session: str | None = None
    pane: str | None = None
    kinds: list[ActivityKind] = []
    newest_first: bool = False
    limit: int = Field(default=1000, ge=1, le=10_000)


class PaneSession(Model):
    """A conversation that ran in a pane, once for each pane and transcript."""

    number: int = Field(default=0, description="Rises, so it serves as a cursor.")
    agent: str
    session: str
    transcript: str = Field(description="The file may not exist yet. Some agents write several for one session.")
    pane: str
    project: str
    cwd: str
    headless: bool = False
    at: float


class PaneSessionSeen(Event, PaneSession, topic="agent.session", actor="hook_tailer"):
    """An agent in a pane named its transcript."""


class PaneSessions(Model):
    sessions: list[PaneSession]


class EndpointDifferences(Model):
    names: list[str] = Field(description="Of variables and settings. Empty too if the session's endpoint is unknown.")


class EndpointCompare(Request[EndpointDifferences], route="agent.compare_endpoint", actor="hook_tailer"):
    """How a session's endpoint and account differ from those of its agent as Talkak itself would start it."""

    session: str


class PaneSessionList(Request[PaneSessions], route="agent.sessions", actor="hook_tailer"):
    """Every conversation that ran in a pane, also while Talkak was down, oldest first."""

    after: int = Field(default=0, ge=0, lt=2**63, description="Only those with a higher `number`.")
    pane: str | None = None
    limit: int = Field(default=1000, ge=1, le=10_000)
