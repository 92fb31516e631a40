"""What each vendor's `signals` module hands out: everything known of a running agent, in the same words for all."""

import importlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol, cast

from talkak.actors.agents.screen import Look

Json = dict[str, Any]
Kind = Literal[
    # From hooks.
    "session",
    "prompt",
    "tool_started",
    "tool_ended",
    "tools_ended",
    "asked",  # a dialog may open, unless another hook answers first
    "question",  # the turn will end with a question, and no dialog
    "compacting",
    "subagent_started",
    "subagent_ended",
    "stop",  # another hook may still send the agent back
    "interrupted",
    "limited",
    "failed",
    "session_ended",
    # The agent's own word, from its files or its screen.
    "busy",
    "idle",
    "dialog",
    "ready",
    # From Talkak.
    "launched",
    "settled",
    "unhooked",
    "suspended",
    "continued",
    "gone",
    "held",
    "terminal",
    "seen",
]


@dataclass(frozen=True)
class Start:
    """How an agent's process was started."""

    agent: str
    pid: int
    headless: bool = False
    flags: tuple[str, ...] | None = None  # None if the start was missed
    cwd: str = ""
    home: str = ""  # the vendor's own folder, if its variable was set
    endpoint: dict[str, str] | None = None  # see `endpoint.Endpoint`; None if the start did not tell


@dataclass(frozen=True)
class Signal:
    kind: Kind
    at: float
    source: str  # as `pane explain` prints it
    hooked: bool = False
    session: str | None = None
    transcript: str | None = None
    cwd: str = ""
    subagent: str | None = None
    text: str = ""
    tool: str = ""
    tool_id: str = ""
    effect: Literal["command", "edit", "tool_ended"] = "tool_ended"
    workdir: str = ""  # of a command that does not run in `cwd`
    paths: tuple[str, ...] = ()
    output: str = ""
    exit_code: int | None = None
    subagents: tuple[str, ...] | None = None  # all that are still running, if the signal tells
    queued: bool = False  # an idleness that a queued prompt may end at once
    resumed: bool = False  # a session that has a past
    by_user: bool = True  # a prompt that the user wrote, or an end that the user chose
    start: Start | None = None


class LiveSource(Protocol):
    """Reads what one running agent publishes about itself. Each call gives only what is new."""

    file: Path | None  # a change in it is a reason to read

    def read(self, transcript: str | None, subagents: Collection[str]) -> list[Signal]: ...

    def find_session(self, newer_than: float) -> Signal | None:
        """The conversation that is open, where the agent's hooks are late in naming it."""

    def why_unhooked(self) -> str:
        """The cause and remedy, if the agent's own settings show that hooks will not run."""


class Reader(Protocol):
    NAME: str
    TELLS_DIALOGS: bool  # if not, the screen is read for them
    NO_HOOKS: str  # the likely cause and the remedy

    def read_hook(self, event: Json, at: float) -> list[Signal]: ...

    def read_screen(self, styled: str, title: str) -> Look: ...

    def title_asks(self, title: str) -> bool: ...

    def live_source(self, start: Start, since: float) -> LiveSource: ...


def reader(agent: str) -> Reader:
    return cast("Reader", importlib.import_module(f"talkak.actors.agents.{agent}.signals"))


def text_of(mapping: object, *keys: str) -> str:
    """Returns the value of the first of these keys that holds text, or an empty text."""
    values = (mapping.get(key) for key in keys) if isinstance(mapping, dict) else ()
    return next((value for value in values if isinstance(value, str) and value), "")
