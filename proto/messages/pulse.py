"""The pulse: how the work has been going, day by day."""

from datetime import date
from typing import Literal

from pydantic import Field

from talkak.proto.message import Model, Request

MAX_PULSE_DAYS = 366

Figure = Literal["effort", "momentum", "fan_out", "exploring", "friction", "shipped"]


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
