"""An entry as it is stored: masked, free of terminal escapes, and within the caps."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b

from talkak.actors.agents.transcript import Header, Result, TranscriptStep
from talkak.actors.common.masking import mask, mask_command

MAX_OUTPUT, MAX_TEXT, MAX_NAME = 16_000, 200_000, 4096  # characters
TITLE_LENGTH = 100
CUT = "\n[… the middle is not kept …]\n"
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-B])?")
_LOOKING = re.compile(
    r"(?:cat(?! *[<>])|head|tail|less|ls|tree|find|fd|rg|grep|wc|nl|sed -n"
    r"|git (?:log|diff|show|status|blame|grep))(?!\S)"
)


def key_of(name: str) -> int:
    return int.from_bytes(blake2b(name.encode(errors="surrogatepass"), digest_size=8).digest(), signed=True)


def scope_of(name: str) -> int:
    return key_of(name) % 2**48


def clean(text: str, limit: int = MAX_TEXT, masked: Callable[[str], str] = mask) -> str:
    """Text as it is stored. It is masked before it is cut, as half a secret matches no rule."""
    if text == "":
        return text
    text = masked((_ESCAPE.sub("", text) if "\x1b" in text else text).replace("\0", ""))
    return text if len(text) <= limit else text[: limit // 2] + CUT + text[-(limit // 2) :]


@lru_cache(maxsize=256)
def clean_name(name: str) -> str:
    return clean(name, MAX_NAME)


def title_of(text: str) -> str:
    line = " ".join(text[: 10 * TITLE_LENGTH].split())
    return line if len(line) <= TITLE_LENGTH else line[: TITLE_LENGTH - 1] + "…"


@dataclass(slots=True)
class Ending:
    outcome: str
    output: str
    exit_code: int | None
    diff: str
    at: float

    @classmethod
    def of(cls, result: Result, at: float) -> "Ending":
        code = result.exit_code if isinstance(result.exit_code, int) and abs(result.exit_code) < 2**32 else None
        return cls(result.outcome, clean(result.output, MAX_OUTPUT), code, clean(result.diff), at)


@dataclass(slots=True)
class Stored:
    """The fields are columns of `entries`."""

    key: int
    at: float
    kind: str
    text: str
    path: str = ""
    tool: str = ""
    outcome: str | None = None
    final: bool = False
    waits: bool = False
    subagent: str | None = None
    looks: bool = False
    folder: str | None = None
    output: str = ""
    exit_code: int | None = None
    ended_at: float | None = None
    session: int = 0
    id: int = 0

    @classmethod
    def of(cls, step: TranscriptStep, at: float, header: Header) -> "Stored":
        return cls(
            key=key_of(step.key),
            at=at - step.seconds if 0 < step.seconds < at else at,
            kind=step.kind,
            text=clean(step.text, masked=mask_command if step.kind == "command" else mask),
            path=clean_name(step.path),
            tool=clean_name(step.tool),
            outcome=step.outcome,
            final=step.final,
            waits=step.waits,
            subagent=header.subagent,
            looks=step.kind == "command" and bool(_LOOKING.match(step.text)),
            folder=None if step.cwd in ("", header.cwd) else clean_name(step.cwd),
        )

    def end(self, ending: Ending) -> None:
        self.outcome, self.exit_code, self.ended_at = ending.outcome, ending.exit_code, ending.at
        self.text = ending.diff or self.text
        # That a file was read is kept, but not its content.
        self.output = "" if self.path and self.kind != "command" and self.outcome == "ok" else ending.output
