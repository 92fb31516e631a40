"""What an actor and the tools that look after its store must agree on: damage, kept copies and reading."""

import mmap
import time
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import sqlite3

KEPT = ".damaged-"  # in the name of a damaged file that was kept
COMPANIONS = ("-wal", "-shm")
_CORRUPT, _NOT_A_DATABASE = 11, 26


def sqlite_code(error: BaseException) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def is_damage(error: BaseException) -> bool:
    return sqlite_code(error) in (_CORRUPT, _NOT_A_DATABASE)


def kept_name(path: Path) -> Path:
    return path.with_name(f"{path.name}{KEPT}{time.time_ns()}")


def set_aside(path: Path) -> Path:
    """Keep a damaged file under another name, with its write-ahead log if it is a database."""
    kept = path.rename(kept_name(path))
    for suffix in COMPANIONS:
        if (companion := Path(f"{path}{suffix}")).exists():
            companion.rename(f"{kept}{suffix}")
    return kept


def remove_kept_copies(folder: Path, of: str, naming: Collection[str]) -> None:
    """Nothing can be erased inside a damaged file, so one that names what was erased goes whole. `of` is a glob."""
    for copy in folder.glob(f"{of}{KEPT}*"):
        if copy.stat().st_size:
            with copy.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                if any(content.find(name.encode()) >= 0 for name in naming):
                    copy.unlink()


def open_reader(path: Path) -> "sqlite3.Connection":
    import sqlite3  # half of the actors have no database

    return sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, isolation_level=None, check_same_thread=False)
