"""What a run prints: split by stage, capped, and masked before anyone sees it."""

import asyncio
import codecs
import re
from collections.abc import Callable
from typing import Literal

from talkak.actors.common.masking import mask

Stage = Literal["shell", "setup", "check"]

KEPT_CHARACTERS = 64_000
RAW_CHARACTERS = 500_000
CONTEXT_CHARACTERS = 16_000  # masked too before a cut, as a secret may begin there
LIVE_SECONDS = 0.1
LEFT_OUT = "[Earlier output is left out.]\n"
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\r(?=\n)")
_OPEN_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY(?!(?s:.*)-----END )")


def masked_tail(text: str, limit: int = KEPT_CHARACTERS) -> str:
    masked = mask(_ESCAPES.sub("", text[-limit - CONTEXT_CHARACTERS :]).replace("\r", "\n"))
    if len(text) <= limit:
        return masked
    # The first line may hold the rest of a secret whose start was cut off.
    return LEFT_OUT + masked[-limit:].partition("\n")[2]


class Output:
    """The run prints `mark` at the start of the set-up and of the check. Start-up files' output is not passed on."""

    def __init__(self, mark: str, on_output: Callable[[str], object]) -> None:
        self.stage: Stage = "shell"
        self.raw = ""  # the end of what this stage printed
        self._marks = re.compile(rf"{mark} (setup|check)\n")
        self._on_output = on_output
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._open_line = self._unsent = ""
        self._timer: asyncio.TimerHandle | None = None

    def add(self, chunk: bytes) -> None:
        """Only whole lines go on, as half of a secret cannot be recognised."""
        text = self._open_line + self._decoder.decode(chunk)
        end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
        self._open_line = text[end:][-RAW_CHARACTERS:]
        first, *rest = self._marks.split(text[:end])
        self._keep(first)
        for stage, lines in zip(rest[::2], rest[1::2], strict=True):
            self.stage, self.raw = "setup" if stage == "setup" else "check", ""
            self._keep(lines)
        if self._unsent and not self._timer:
            self._timer = asyncio.get_running_loop().call_later(LIVE_SECONDS, self._send)

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        if last := self._open_line + self._decoder.decode(b"", final=True):
            self._keep(last + "\n")
        self._send(final=True)

    def _keep(self, lines: str) -> None:
        self.raw = (self.raw + lines)[-RAW_CHARACTERS:]
        if self.stage != "shell":
            self._unsent = (self._unsent + lines)[-RAW_CHARACTERS:]

    def _send(self, *, final: bool = False) -> None:
        self._timer = None
        if self._unsent and (final or not _OPEN_KEY.search(self._unsent[-CONTEXT_CHARACTERS:])):
            text, self._unsent = self._unsent, ""
            self._on_output(masked_tail(text))
