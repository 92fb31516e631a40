"""The `VENDOR` that each agent's folder declares. All other code reaches an agent through it.

Hooks import this, so a part is loaded only when it is used.
"""

from __future__ import annotations

import importlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from talkak.actors.agents import AGENTS

if TYPE_CHECKING:
    from talkak.actors.agents.asking import Requests
    from talkak.actors.agents.dialogs import Dialogs
    from talkak.actors.agents.history import History
    from talkak.actors.agents.hook_events import Hooks
    from talkak.actors.agents.launching import Launcher
    from talkak.actors.agents.one_shot import OneShot
    from talkak.actors.agents.quota import Quota
    from talkak.actors.agents.signals import Reader


class Parts(NamedTuple):
    """For each part that the agent has, the module in its folder that implements it."""

    launch: str  # its command line, and what Talkak adds to it
    hooks: str | None = None  # the hooks that it waits for
    requests: str | None = None  # how its permission requests, questions and plans are shown
    dialogs: str | None = None  # the keys that answer its dialogs
    live: str | None = None  # the signals from which a pane's state follows
    history: str | None = None  # its stored conversations
    quota: str | None = None  # its usage limits and context use
    one_shot: str | None = None  # one question, for a summary


class Vendor(NamedTuple):
    id: str  # the name of the folder, and of the agent's command
    name: str
    install: str  # the command that installs it
    parts: Parts
    tested: str = ""  # the newest version that the tests run
    prompt_flags: tuple[str, ...] = ()  # the arguments that come before a first prompt
    home_variable: str = ""  # moves the folder of its settings and conversations
    config_folders: tuple[str, ...] = ()  # those that it keeps in a project
    shell_tools: tuple[str, ...] = ()  # the tools that run a command line, as its hooks name them
    tool_words: Mapping[str, str] = {}  # for the tools whose own names would tell a user nothing
    hook_script: str = ""  # a file of `sh` code in the folder, which the recording hook runs first

    @property
    def launch(self) -> Launcher:
        return cast("Launcher", self._load(self.parts.launch))

    @property
    def hooks(self) -> Hooks | None:
        return cast("Hooks | None", self._load(self.parts.hooks))

    @property
    def requests(self) -> Requests | None:
        return cast("Requests | None", self._load(self.parts.requests))

    @property
    def dialogs(self) -> Dialogs | None:
        return cast("Dialogs | None", self._load(self.parts.dialogs))

    @property
    def one_shot(self) -> OneShot | None:
        return cast("OneShot | None", self._load(self.parts.one_shot))

    @property
    def live(self) -> Reader | None:
        return cast("Reader | None", self._load(self.parts.live))

    @property
    def history(self) -> History | None:
        module = cast("Any", self._load(self.parts.history))
        return cast("History", module.HISTORY) if module else None

    @property
    def quota(self) -> Quota | None:
        return cast("Quota | None", self._load(self.parts.quota))

    def _load(self, module: str | None) -> object:
        return importlib.import_module(f"{__package__}.{self.id}.{module}") if module else None


def vendor(agent: str) -> Vendor:
    """Raises `LookupError` if there is no such agent."""
    if agent not in AGENTS:
        raise LookupError(f"There is no agent {agent[:80]!r}.")
    return cast("Vendor", importlib.import_module(f"{__package__}.{agent}").VENDOR)


def vendors() -> list[Vendor]:
    return [vendor(agent) for agent in AGENTS]
