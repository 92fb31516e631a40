"""One version of a file, as git's index names it: `MODE ID`. A file that is not there has the empty entry."""

import hashlib
import os
import stat
from typing import NamedTuple

from talkak.proto.messages.checkpoints import Status

PLAIN, EXECUTABLE, LINK = "100644", "100755", "120000"
# A submodule's mode, the only one whose object git does not need. It marks a file that is too large or unreadable.
HASH_ONLY = "160000"


class Difference(NamedTuple):
    path: str
    old: str
    new: str

    @property
    def status(self) -> Status:
        return "modified" if self.old and self.new else "added" if self.new else "deleted"


def mode_of(entry: str) -> str:
    return entry[:6]


def id_of(entry: str) -> str:
    return entry[7:]


def is_regular(entry: str) -> bool:
    return mode_of(entry) in (PLAIN, EXECUTABLE)


def index_line(path: str, entry: str) -> str:
    """For `git update-index --index-info`, which removes the path if the entry is empty."""
    return f"{entry or '0 ' + '0' * 40}\t{path}"


def read_entry(file: str) -> str:
    """The entry that a file would get now. A folder has the empty one."""
    try:
        found = os.lstat(file)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    if stat.S_ISLNK(found.st_mode):
        target = os.readlink(os.fsencode(file))  # noqa: PTH115 (pathlib would tidy the target)
        return f"{LINK} {_blob_hash(len(target), target).hexdigest()}"
    if not stat.S_ISREG(found.st_mode):
        return ""
    with open(file, "rb") as opened:  # noqa: PTH123
        digest = hashlib.file_digest(opened, lambda: _blob_hash(found.st_size)).hexdigest()
    return f"{EXECUTABLE if found.st_mode & stat.S_IXUSR else PLAIN} {digest}"


def hash_only_entry(file: str, found: os.stat_result) -> str:
    try:
        digest = id_of(read_entry(file))
    except PermissionError:  # all that can be known is whether it has been written since
        digest = _blob_hash(found.st_size, b"%d" % found.st_mtime_ns).hexdigest()
    return digest and f"{HASH_ONLY} {digest}"


def _blob_hash(size: int, start: bytes = b"") -> "hashlib._Hash":
    return hashlib.sha1(b"blob %d\0%s" % (size, start), usedforsecurity=False)
