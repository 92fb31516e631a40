"""What a stored conversation holds, in the same words for every vendor. A vendor's `history` part yields these."""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from talkak.proto.messages.record import EntryKind, Outcome


class Header(NamedTuple):
    session: str
    cwd: str
    opened_at: float  # later for a fork than for its original, where the source tells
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
    seconds: float = 0  # how long before the time of its record the step began


@dataclass(slots=True)
class Result:
    """Ends the `running` step that has the same key."""

    key: str
    outcome: Outcome
    output: str = ""
    exit_code: int | None = None
    diff: str = ""  # the edit as it was applied, if the result tells that better than the call


class Response(NamedTuple):
    key: str
    model: str
    tokens: tuple[int, int, int, int]  # input, output, cache_read, cache_write


class Title(NamedTuple):
    text: str


class Unknown(NamedTuple):
    kind: str


Item: TypeAlias = TranscriptStep | Result | Response | Title | Unknown


def replacement(old: str, new: str) -> str:
    """Returns a diff of one hunk, for an edit whose line numbers are not known."""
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
    """Returns a tool's input as lines of `name: value`. JSON's escapes would hide words from search and masking."""
    if isinstance(arguments, dict):
        return "\n".join(f"{name}: {spelled_out(value)}" for name, value in arguments.items())
    if isinstance(arguments, list):
        return "\n".join(map(spelled_out, arguments))
    return "" if arguments is None else str(arguments)


def text_of(content: str | list[dict[str, Any]] | None) -> str:
    """Returns the text blocks of a message. Images are named, and not kept."""
    if isinstance(content, str):
        return content
    blocks = (block for block in content or () if "text" in block or "image" in block.get("type", "").lower())
    return "\n".join(block.get("text", "[image]") for block in blocks)
