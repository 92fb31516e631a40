"""Erases the files that hooks left for an actor. They hold a hook's payload as it came, unmasked."""

import contextlib
import re
from collections.abc import Collection
from pathlib import Path

_SESSION = re.compile(rb'"session(?:_id)?"\s*:\s*"([^"]*)"')


def remove_hook_files(folder: Path, sessions: Collection[str]) -> None:
    """Also those that are cut off, or still being written."""
    for path in folder.glob("*"):
        with contextlib.suppress(FileNotFoundError):
            if any(name.decode(errors="replace") in sessions for name in _SESSION.findall(path.read_bytes())):
                path.unlink()
