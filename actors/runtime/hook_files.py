"""Erases the files that hooks left for an actor. They hold a hook's payload as it came, unmasked."""

import contextlib
import re
from collections.abc import Collection
from pathlib import Path

from talkak.proto.host.agent_folders import agent_data


def remove_hook_files(folder: Path, sessions: Collection[str]) -> None:
    """The files are searched as text, so that those that are cut off or still being written go too."""
    # "session" is the key in Talkak's own event for a launch.
    keys = "|".join(re.escape(key) for key in {"session", *(data.session_key for data in agent_data().values())} if key)
    session = re.compile(rf'"(?:{keys})"\s*:\s*"([^"]*)"'.encode())
    for path in folder.glob("*"):
        with contextlib.suppress(FileNotFoundError):
            if any(name.decode(errors="replace") in sessions for name in session.findall(path.read_bytes())):
                path.unlink()
