"""What each vendor's `launch` module works with. It runs while the user waits, so it imports no pydantic."""

import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from talkak.proto.host.paths import Home

MCP_SERVER = "talkak"
AWS_VARIABLES = (
    r"AWS_((DEFAULT_)?(PROFILE|REGION)|ACCESS_KEY_ID|SECRET_ACCESS_KEY|BEARER_TOKEN_BEDROCK|ENDPOINT_URL.*|ROLE_ARN"
    r"|CONFIG_FILE|SHARED_CREDENTIALS_FILE)"
)


class LaunchCall(NamedTuple):
    """One start of an agent, as the user typed it."""

    arguments: list[str]
    home: Home
    pane: str
    interactive: bool
    directive: Path | None


class Invocation(NamedTuple):
    headless: bool
    flags: list[str]  # the flags that a resumed conversation should have again
    endpoint_flags: list[str]  # the flags among them that choose the server, account or model
    session: str | None = None  # the conversation that it resumes, if it names one
    silenced: str = ""  # why hooks will not run, with the remedy


class Choices(NamedTuple):
    """What chooses the server and the account of one start."""

    variables: list[str]  # the variables that are set; a switch comes before the variables that it brings into play
    settings: dict[str, Any]


class Launcher(Protocol):
    """The part `launch` of a manifest."""

    def read_invocation(self, arguments: list[str]) -> Invocation | None:
        """None for a subcommand, help or anything else that is no conversation."""

    def files(self, home: Home) -> dict[str, object]:
        """The files to install in `installed(home)`, by relative path. Content that is no string is written as JSON."""

    def arguments(self, call: LaunchCall) -> list[str]:
        """The user's arguments with Talkak's."""

    def variables(self, call: LaunchCall) -> dict[str, str]:
        """What to add to the environment of this start."""

    def restrictions(self) -> list[str]:
        """What a policy on this machine keeps Talkak from adding, in sentences for `talkak doctor`."""

    def resume_arguments(self, session: str, flags: list[str]) -> list[str]: ...

    def endpoint_choices(self, env: Mapping[str, str], arguments: list[str], cwd: Path) -> Choices: ...

    def added_folders(self, env: Mapping[str, str], arguments: list[str], cwd: Path) -> list[str]:
        """The folders that the agent may work in beside its own, as the user wrote them."""

    def home_of(self, transcript: Path) -> str:
        """The value of `home_variable` under which the agent finds the transcript; empty for the default folder."""


def installed(home: Home) -> Path:
    return home.store("claude_wrapper")


def set_variables(env: Mapping[str, str], *patterns: str) -> list[str]:
    return [name for pattern in patterns for name, value in env.items() if value and re.fullmatch(pattern, name)]


class Word(NamedTuple):
    """A flag with its values, or a positional argument, whose `flag` is empty."""

    flag: str
    values: list[str]
    typed: list[str]


def split_words(
    arguments: list[str], switches: Collection[str], lists: Collection[str] = (), optional: Collection[str] = ()
) -> Iterator[Word]:
    """A flag that is none of these kinds takes one value, unless it is unknown and another flag follows it."""
    rest = list(arguments)
    while rest:
        word = rest.pop(0)
        if word == "--":
            yield Word("--", rest, [word, *rest])
            return
        if word == "-" or not word.startswith("-"):
            yield Word("", [word], [word])
        elif word.startswith("--") and "=" in word:
            flag, _, value = word.partition("=")
            yield Word(flag, [value], [word])
        elif not word.startswith("--") and len(word) > 2:
            if word[:2] in switches:
                rest[:0] = [word[:2], f"-{word[2:]}"]
            else:
                yield Word(word[:2], [word[2:].removeprefix("=")], [word])
        else:
            room = 0 if word in switches else len(rest) if word in lists else 1
            values: list[str] = []
            while rest and len(values) < room and not _is_flag(rest[0], loosely=word not in optional):
                values.append(rest.pop(0))
            yield Word(word, values, [word, *values])


def _is_flag(word: str, *, loosely: bool) -> bool:
    # A value such as "- Be brief" starts with a dash too.
    return word.startswith("-") and not (loosely and " " in word.partition("=")[0])
