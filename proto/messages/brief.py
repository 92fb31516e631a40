"""The brief: what happened across projects since the user left."""

from typing import Literal

from pydantic import Field

from talkak.proto.message import Done, Model, Request

BriefSection = Literal["waiting", "failed", "unproven", "verified", "finished", "commits"]


class BriefItem(Model):
    """Its evidence is the receipt, the node or the pane, whichever is set first."""

    at: float
    project: str
    text: str
    detail: str = ""
    receipt: str | None = None
    node: str | None = None
    commit: str | None = None
    pane: str | None = None
    session: str | None = None


class Brief(Model):
    """Each list has its newest first, but for `waiting`, which has the longest wait first."""

    since: float
    since_left: bool = Field(description="`since` is when the user left.")
    waiting: list[BriefItem]
    failed: list[BriefItem]
    unproven: list[BriefItem]
    verified: list[BriefItem]
    finished: list[BriefItem] = Field(description="Turns that ended with no claim to check.")
    commits: list[BriefItem]
    more: list[BriefSection] = Field(description="The lists that were cut at `limit`.")
    missing: list[str] = Field(description="Why a part could not be read; the lists are then incomplete.")


class BriefGet(Request[Brief], route="brief.get", actor="summary_runner"):
    """What happened since the user left. It calls no model."""

    since: float | None = Field(default=None, description="By default when the user last left, or a day ago.")
    project: str | None = None
    limit: int = Field(default=100, ge=1, le=1000)


class Present(Request[Done], route="brief.present", actor="summary_runner"):
    """The user is at the window. Ten minutes without this count as having left."""

    caught_up: bool = Field(default=False, description="They have read the brief, so it starts anew now.")
