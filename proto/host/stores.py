"""What an actor and the tools that look after its store must agree on: syncing, damage, kept copies and reading."""

import fcntl
import os
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from talkak.proto.host.paths import Home

if TYPE_CHECKING:
    import sqlite3

KEPT = ".damaged-"  # in the name of a damaged file that was kept
COMPANIONS = ("-wal", "-shm")
BEFORE_RESTORE = "before-restore-"  # starts the name of a folder with the stores that a restore replaced
ERASURE_CURSOR = "erased.json"  # in a store's folder: the last erasure that was carried out in that folder
VERSIONS = range(1, 1000)  # any other `user_version` is garbled, not newer
PAGE_BYTES = 4096  # SQLite's default, which every database has
_CORRUPT, _NOT_A_DATABASE = 11, 26
_GARBLED = ("unsupported file format", "Could not decode to UTF-8")  # errors that have no code of their own
_ZEROS = {"TEXT": 8, "BLOB": 256}  # no stored value of the type holds this many zero bytes in a row


def sync(descriptor: int) -> None:
    """Return once the file is on the disk. On macOS, `fsync` alone leaves it in the drive's cache."""
    if sys.platform == "darwin":
        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
        except OSError:
            pass  # some file systems lack it
    os.fsync(descriptor)


def sync_path(path: Path) -> None:
    """For a folder, this makes the names in it durable."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        sync(descriptor)
    finally:
        os.close(descriptor)


def sqlite_code(error: BaseException) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def is_damage(error: BaseException) -> bool:
    return sqlite_code(error) in (_CORRUPT, _NOT_A_DATABASE) or str(error).startswith(_GARBLED)


def describe_damage(error: BaseException) -> str:
    """Without the stored text that Python quotes when it cannot decode one."""
    return str(error).partition(" with text")[0]


def kept_name(path: Path) -> Path:
    return path.with_name(f"{path.name}{KEPT}{time.time_ns()}")


def set_aside(path: Path, kept: Path | None = None) -> Path:
    """Keep a damaged file under another name, with its write-ahead log if it is a database."""
    kept = kept or kept_name(path)
    for suffix in ("", *COMPANIONS):
        if (part := Path(f"{path}{suffix}")).exists():
            part.rename(f"{kept}{suffix}")
    return kept


def damaged_copies(folder: Path, of: str = "*") -> list[Path]:
    """`of` is a glob for the names of the stores. The copies' own logs and reports are left out."""
    return sorted(path for path in folder.glob(f"{of}{KEPT}*") if path.name.rpartition(KEPT)[2].isdigit())


def replaced_stores(home: Home, actor: str) -> list[Path]:
    """The actor's folders that restores have replaced. They are inside the data folder if that has its own disk."""
    pattern = f"{BEFORE_RESTORE}*/data/{actor}"
    return sorted([*home.data.parent.glob(pattern), *home.data.glob(pattern)])


def open_reader(path: Path) -> "sqlite3.Connection":
    import sqlite3  # half of the actors have no database

    return sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, isolation_level=None, check_same_thread=False)


def find_damage(path: Path, *, thorough: bool = False) -> str | None:
    """What is wrong with a database, if anything. With `thorough`, each index is also compared with its table."""
    import sqlite3

    size = path.stat().st_size
    if not size or size % PAGE_BYTES:  # SQLite would take it for a new one, or fill the last page with zeros
        return "it is cut off"
    try:
        with closing(open_reader(path)) as database:
            (verdict,) = database.execute(f"PRAGMA {'integrity' if thorough else 'quick'}_check(1)").fetchone()
            return _garbled_value(database, thorough) if verdict == "ok" else " ".join(verdict.split())
    except sqlite3.DatabaseError as error:
        return describe_damage(error) if is_damage(error) else None
    except UnicodeDecodeError:  # in SQLite's message, which quotes a garbled schema
        return "its schema is unreadable"


def _garbled_value(database: "sqlite3.Connection", thorough: bool) -> str | None:
    """SQLite's own checks see only the structure, and pass a value that was overwritten."""
    tables = database.execute("SELECT name, rootpage FROM sqlite_schema WHERE type = 'table'").fetchall()
    if tables and database.execute("PRAGMA user_version").fetchone()[0] not in VERSIONS:
        return "its format version is garbled"
    for table, root in tables:
        types = dict(database.execute("SELECT name, type FROM pragma_table_info(?)", [table]))
        zeroed = [f'instr(CAST("{name}" AS BLOB), zeroblob({_ZEROS[t]}))' for name, t in types.items() if t in _ZEROS]
        # Reading a text fails if it is not UTF-8.
        texts = "".join(f', "{name}"' for name, kind in types.items() if kind == "TEXT")
        if zeroed and any(row[0] for row in database.execute(f'SELECT {" OR ".join(zeroed)}{texts} FROM "{table}"')):
            return f"a value in {table} is overwritten with zeros"
        if thorough and not root:  # a full-text index, which only reading it through checks
            database.execute(f'CREATE VIRTUAL TABLE temp."{table} terms" USING fts5vocab(main, "{table}", row)')
            database.execute(f'SELECT count(*) FROM "{table} terms"').fetchall()
    return None
