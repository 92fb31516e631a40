"""Private, durable files."""

import os
from pathlib import Path

from talkak.proto.errors import StorageFailed
from talkak.proto.host.stores import sync, sync_path


def write_atomically(path: Path, content: bytes, mode: int = 0o600) -> None:
    """After a crash at any moment, the file holds all of the old content or all of the new."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
            file.flush()
            sync(file.fileno())
        draft.replace(path)
    except OSError:
        if draft.exists():
            draft.unlink()
        raise
    sync_path(path.parent)


def refuse_newer(path: Path, found: int, known: int) -> None:
    if found > known:
        raise StorageFailed(f"{path} has format {found}, and this Talkak reads up to {known}. Upgrade Talkak.")
