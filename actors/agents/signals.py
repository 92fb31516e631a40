"""The `live` part of a vendor: everything known of a running agent, as signals that are the same for all vendors."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

from talkak.actors.agents.manifest import vendor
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
    background: int = 0  # of a stop: the commands that the agent has left running
    queued: bool = False  # an idleness that a queued prompt may end at once
    resumed: bool = False  # a session that has a past
    by_user: bool = True  # a prompt that the user wrote, or an end that the user chose
    start: Start | None = None


class LiveSource(Protocol):
    """Reads what one running agent publishes about itself. Each call gives only what is new."""

    file: Path | None  # `read` is called whenever this file changes

    def read(self, transcript: str | None, subagents: Collection[str]) -> list[Signal]: ...

    def find_session(self, newer_than: float) -> Signal | None:
        """Returns the open conversation, for an agent whose hooks are late in naming it."""

    def why_unhooked(self) -> str:
        """Returns the cause and the remedy, if the agent's own settings show that hooks will not run."""


class Reader(Protocol):
    """The module of a vendor's `live` part."""

    TELLS_DIALOGS: bool  # False if dialogs can be found only by reading the screen
    NO_HOOKS: str  # the likely cause and the remedy, shown when no hook comes

    def read_hook(self, event: Json, at: float) -> list[Signal]: ...

    def read_screen(self, styled: str, title: str) -> Look: ...

    def title_asks(self, title: str) -> bool: ...

    def live_source(self, start: Start, since: float) -> LiveSource: ...


class Silent:
    """The `Reader` and the `LiveSource` of an agent with no `live` part. Only its launch and its end are known."""

    TELLS_DIALOGS = True  # its screen would tell nothing, so it is not read
    NO_HOOKS = ""
    file: Path | None = None

    def read_hook(self, event: Json, at: float) -> list[Signal]:
        return []

    def read_screen(self, styled: str, title: str) -> Look:
        return Look()

    def title_asks(self, title: str) -> bool:
        return False

    def live_source(self, start: Start, since: float) -> LiveSource:
        return self

    def read(self, transcript: str | None, subagents: Collection[str]) -> list[Signal]:
        return []

    def find_session(self, newer_than: float) -> Signal | None:
        return None

    def why_unhooked(self) -> str:
        return ""


def reader(agent: str) -> Reader:
    return vendor(agent).live or Silent()


def text_of(mapping: object, *keys: str) -> str:
    """Returns the value of the first of these keys that holds text, or an empty text."""
    values = (mapping.get(key) for key in keys) if isinstance(mapping, dict) else ()
    return next((value for value in values if isinstance(value, str) and value), "")
