"""How much allowance is left, how full each agent's context is, and what the machine is doing."""

from pydantic import Field

from talkak.proto.message import Event, Model, Request


class Limit(Model):
    agent: str
    window: str = Field(description="`5h`, `weekly`, or another length such as `30d`.")
    window_seconds: float
    used_percent: float | None = Field(default=None, description="Null if no agent told it since the window began.")
    resets_at: float | None = None
    seen_at: float | None = Field(default=None, description="When an agent last told it.")
    runs_out_at: float | None = Field(default=None, description="At the present rate, if that is before the reset.")
    percent_per_hour: float | None = Field(default=None, description="The present rate; null if it is not known.")
    local_tokens: int | None = Field(
        default=None, description="For an unknown limit: all tokens in the record over the window's length."
    )


class Context(Model):
    pane: str
    session: str
    used_percent: float
    window_tokens: int | None = None
    seen_at: float


class Gauges(Model):
    limits: list[Limit]
    contexts: list[Context]


class GaugesChanged(Event, topic="gauge.changed", actor="summary_runner"):
    """A limit or a pane's context use was read anew."""


class LimitList(Request[Gauges], route="gauge.list", actor="summary_runner"):
    """The limits of every agent, and the context use of every pane."""

    local_tokens: bool = Field(default=True, description="Count them for each unknown limit.")


class PaneLoad(Model):
    pane: str
    cpu_percent: float = Field(description="Of one core.")
    memory: int = Field(description="Resident bytes of its process tree.")
    processes: int


class Load(Model):
    cpu_percent: float = Field(description="Of all cores.")
    cores: int
    memory_used: int
    memory_total: int
    panes: list[PaneLoad]
    cpu_known: bool = Field(default=True, description="If false, every `cpu_percent` is 0.")


class LoadSample(Request[Load], route="load.sample", actor="summary_runner"):
    """CPU and memory now. CPU is measured since the last request, or over a moment if that was long ago."""

    wait: bool = Field(default=True, description="If false, the reply does not wait for that moment.")
