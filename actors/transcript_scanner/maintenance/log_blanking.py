"""Erases in the actors' logs. An error's message can quote a session's text, and nothing tells whose."""

import contextlib
import re
from pathlib import Path

# What is kept of a line: all of a notice or of a traceback's frames, and the time and the level of anything else.
_KEPT = re.compile(rb"[\d :,-]{24}INFO .*|[\d :,-]{24}[A-Z]+ |Traceback \(most .*|  File \".*|")
_MARK = b"[erased]"


def blank_messages(folder: Path) -> None:
    """Each line is overwritten in place, as supervisord goes on appending to the open file."""
    for path in folder.glob("*.log*"):
        with contextlib.suppress(FileNotFoundError), path.open("r+b") as log:
            blanked = b"\n".join(map(_blank, log.read().split(b"\n")))
            log.seek(0)
            log.write(blanked)


def _blank(line: bytes) -> bytes:
    kept = next(_KEPT.finditer(line))[0]
    return (kept + _MARK).ljust(len(line))[: len(line)]
