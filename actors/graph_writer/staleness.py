"""Whether an evidence file is still what Talkak checked. It is worked out on reading, so it is never behind."""

import hashlib
import os
import stat
from functools import lru_cache
from pathlib import Path

from talkak.actors.graph_writer.file_names import FileNames

MAX_HASHED_BYTES = 8 * 2**20  # a larger file is known by its size and time
FOLDER = "folder"
CHANGED_UNSEEN = "changed"  # the digest of a file that changed between a claim and Talkak's look at it


def digest(path: str) -> str | None:
    """A fingerprint of the file's content, or None if there is no file to read."""
    try:
        found = os.stat(path)  # noqa: PTH116
        if stat.S_ISDIR(found.st_mode):
            return FOLDER
        if not stat.S_ISREG(found.st_mode) or found.st_size > MAX_HASHED_BYTES:
            return f"{found.st_size}@{found.st_mtime_ns}"
        return _hashed(path, found.st_size, found.st_mtime_ns, found.st_ctime_ns)
    except (OSError, ValueError):
        return None


def why_stale(file_names: FileNames, name: str, file: str, checked: str) -> str:
    """The reason why the evidence is stale, or nothing if it is fresh."""
    # When a worktree has been merged and removed, the main checkout's file stands in.
    now = digest(file) or (None if Path(file).parent.exists() else digest(str(file_names.locate(name))))
    if now == checked:
        return ""
    return f"{name} has changed since." if now else f"{name} is gone."


@lru_cache(maxsize=4096)
def _hashed(path: str, *_version: int) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()[:16]
