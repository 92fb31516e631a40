"""The view across projects: what happened since the user left, and how the work has been going."""

from datetime import date
from typing import Literal

from pydantic import Field

from talkak.proto.message import Done, Model, Request

MAX_PULSE_DAYS = 366

BriefSection = Literal["waiting", "failed", "unproven", "verified", "finished", "commits"]
Figure = Literal["effort", "momentum", "fan_out", "exploring", "friction", "shipped"]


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


class Tally(Model):
    prompts: int = 0
    reads: int = Field(default=0, description="Tool calls that read or search.")
    edits: int = 0
    steps: int = Field(default=0, description="All tool calls.")
    tool_errors: int = 0
    waits: int = Field(default=0, description="Questions, plans and approvals put to the user.")
    output_tokens: int = 0
    commits: int = 0
    active_days: int = 0


class ProjectPulse(Model):
    project: str
    name: str
    total: Tally
    days: list[Tally] = Field(description="One for each of the pulse's days.")


class Pulse(Model):
    days: list[date]
    total: Tally
    projects: list[ProjectPulse]
    missing: list[str] = Field(description="Why a part could not be read.")


class PulseRange(Model):
    days: int = Field(default=14, ge=1, le=MAX_PULSE_DAYS)
    last_day: date | None = Field(default=None, ge=date(1972, 1, 1), le=date(2200, 1, 1), description="Null is today.")
    zone: str | None = Field(default=None, max_length=100, description="An IANA time zone; by default the machine's.")
    project: str | None = None


class PulseGet(Request[Pulse], PulseRange, route="pulse.get", actor="transcript_scanner"):
    """The work in each project, day by day."""


class PulseSession(Model):
    session: str
    project: str
    agent: str
    title: str
    at: float = Field(description="The start of the last quarter of an hour in which it worked within the range.")
    tally: Tally


class PulseSessions(Model):
    sessions: list[PulseSession]
    count: int = Field(description="Of all sessions behind the figure.")


class PulseDrill(Request[PulseSessions], PulseRange, route="pulse.sessions", actor="transcript_scanner"):
    """The sessions behind a figure, those that add most to it first."""

    figure: Figure
    limit: int = Field(default=100, ge=1, le=1000)
