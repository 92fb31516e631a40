"""What every actor serves and sends."""

from typing import Literal

from pydantic import Field

from talkak.proto.message import Done, Event, Model, Request

ACTORS = (
    "bus",
    "workspace",
    "pty_bridge",
    "claude_wrapper",
    "hook_tailer",
    "checkpoints",
    "tasks",
    "gatekeeper",
    "transcript_scanner",
    "git_capturer",
    "graph_writer",
    "summary_runner",
)


class Hello(Event, topic="actor.hello"):
    """Sent by every actor whenever someone subscribes to this topic, and when the actor or the bus starts."""

    counts: dict[str, int] = Field(description="The last `seq` of each topic that it has sent in this boot.")


class Vitals(Model):
    pid: int
    boot: str
    started_at: float
    restarts: int
    build: str = Field(description="Changes when other code is installed.")
    problem: str | None = Field(default=None, description="Why it cannot do its job now.")
    repairing: bool = Field(default=False, description="It repairs a damaged store, and serves nothing else meanwhile.")


class Ping(Request[Vitals], route="actor.ping", patience=5):
    """Answered once the actor is ready, repairs a store, or has failed to start."""


class Finding(Model):
    subject: str
    level: Literal["ok", "warning", "error"]
    detail: str
    remedy: str = ""


class Findings(Model):
    findings: list[Finding]


class Check(Request[Findings], route="actor.check", patience=120):
    """The actor's part of `talkak doctor`."""


class Backlog(Model):
    """The actor has caught up when `done` equals `total`."""

    done: int = 0
    total: int = 0
    unit: str = ""


class CatchUp(Request[Backlog], route="actor.catch_up"):
    """How far the actor is with what its sources hold. `talkak sync` asks until nothing is left."""

    look: bool = Field(default=True, description="Look at the sources again first; work found counts in the reply.")


class FinishErasing(Request[Done], route="actor.finish_erasing", patience=840):
    """Answered once nothing that the record has forgotten is left in the actor's stores or in kept copies of them."""
