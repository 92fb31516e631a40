"""What a transcript holds, the same for every vendor. Each vendor's `transcript` module is a `Format`.

A row of an unexpected shape may raise anything; the caller counts it as skipped.
"""

import importlib
import pkgutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeAlias

from talkak.actors import agents
from talkak.proto.messages.record import EntryKind, Outcome

Row: TypeAlias = dict[str, Any]


class Header(NamedTuple):
    session: str
    cwd: str
    opened_at: float  # later for a fork than for its original, where the file tells
    subagent: str | None = None
    parent: str | None = None
    headless: bool = False


@dataclass(slots=True)
class TranscriptStep:
    key: str  # the same wherever a fork or a replay repeats it
    kind: EntryKind
    text: str
    path: str = ""
    tool: str = ""
    outcome: Outcome | None = None
    final: bool = False
    waits: bool = False  # a question or a plan, put to the user
    cwd: str = ""  # of a command
    seconds: float = 0  # how long before its row it began


@dataclass(slots=True)
class Result:
    """Ends the `running` step that has its key."""

    key: str
    outcome: Outcome
    output: str = ""
    exit_code: int | None = None
    diff: str = ""  # as it was applied, if that is known better than the call told


class Response(NamedTuple):
    key: str
    model: str
    tokens: tuple[int, int, int, int]  # input, output, cache_read, cache_write


class Title(NamedTuple):
    text: str


class Unknown(NamedTuple):
    kind: str


Item: TypeAlias = TranscriptStep | Result | Response | Title | Unknown


class Format(Protocol):
    def folders(self) -> list[Path]:
        """Where transcripts are. New ones appear in the first."""

    def is_transcript(self, name: str) -> bool: ...

    def main_file(self, path: Path) -> Path:
        """The transcript whose folder decides the project: for a subagent, that of its session."""

    def header(self, path: Path, rows: Iterable[Row]) -> Header | None:
        """Takes only as many rows as it needs."""

    def read(self, path: Path, row: Row, memory: Row) -> Iterator[Item]:
        """`memory` is kept from row to row of one file, also over restarts. It holds no text of the conversation."""


@cache
def formats() -> dict[str, Format]:
    vendors = [found.name for found in pkgutil.iter_modules(agents.__path__) if found.ispkg]
    return {vendor: importlib.import_module(f"{agents.__name__}.{vendor}.transcript") for vendor in vendors}


def replacement(old: str, new: str) -> str:
    """A diff of one hunk, for an edit whose line numbers are not known."""
    before, after = old.splitlines(), new.splitlines()
    shared = min(len(before), len(after))
    head = next((n for n in range(shared) if before[n] != after[n]), shared)
    tail = next((n for n in range(shared - head) if before[-1 - n] != after[-1 - n]), shared - head)
    parts = (
        (" ", before[:head]),
        ("-", before[head : len(before) - tail]),
        ("+", after[head : len(after) - tail]),
        (" ", after[len(after) - tail :]),
    )
    return "\n".join(["@@", *(sign + f"\n{sign}".join(lines) for sign, lines in parts if lines)])


def spelled_out(arguments: object) -> str:
    """A tool's input as lines of `name: value`. Escapes, as JSON has them, would hide words from search and masking."""
    if isinstance(arguments, dict):
        return "\n".join(f"{name}: {spelled_out(value)}" for name, value in arguments.items())
    if isinstance(arguments, list):
        return "\n".join(map(spelled_out, arguments))
    return "" if arguments is None else str(arguments)


def text_of(content: str | list[Row] | None) -> str:
    """The text blocks of a message. Images are named, and not kept."""
    if isinstance(content, str):
        return content
    blocks = (block for block in content or () if "text" in block or "image" in block.get("type", "").lower())
    return "\n".join(block.get("text", "[image]") for block in blocks)
