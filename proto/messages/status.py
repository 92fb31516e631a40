"""The one state of each pane."""

from typing import Literal

from pydantic import Field

from talkak.proto.message import Event, Model, Request

State = Literal["shell", "idle", "thinking", "tool", "blocked", "done", "limited", "failed", "exited"]


class PaneStatus(Model):
    pane: str
    project: str
    state: State
    since: float = Field(description="When the pane entered this state.")
    agent: str | None = None
    session: str | None = Field(default=None, description="The agent's own session id.")
    detail: str = Field(default="", description="The running tool, what is waited for, or the error.")
    unseen: bool = Field(default=False, description="A turn ended that the user has not looked at.")


class PaneState(Event, PaneStatus, topic="pane.state", actor="hook_tailer"):
    """A pane's status changed."""


class Statuses(Model):
    statuses: list[PaneStatus]


class StatusList(Request[Statuses], route="status.list", actor="hook_tailer"):
    """The status of every pane."""
