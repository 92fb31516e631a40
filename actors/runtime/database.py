"""An actor's SQLite store: private, versioned, with one writing connection and any number that read."""

import asyncio
import errno
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from talkak.actors.runtime.files import refuse_newer
from talkak.proto.errors import Unavailable
from talkak.proto.host.stores import COMPANIONS

SCRUB_WAIT_MILLISECONDS = 40_000  # how long a write waits for `scrub_in_thread`
_SCRUBBING = asyncio.Lock()


def open_database(path: Path, migrations: Sequence[str], *, synced: bool = True) -> sqlite3.Connection:
    """Open the writing connection; name the file `*.sqlite`. The format version is the number of scripts applied.

    A commit returns once it is on the disk. Turn `synced` off only if the last writes can be read again from a source.
    """
    if not path.exists():
        _create(path)
    if not os.access(path, os.W_OK):
        # SQLite would open it read-only without a word, and stay so after the cause has gone.
        raise OSError(errno.EROFS, os.strerror(errno.EROFS), str(path))
    database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    try:
        refuse_newer(path, _version(database), len(migrations))
        database.executescript(
            f"""PRAGMA fullfsync = ON; PRAGMA secure_delete = ON; PRAGMA journal_mode = WAL;
            PRAGMA synchronous = {"FULL" if synced else "NORMAL"}"""
        )
        migrate(database, migrations)
        database.execute("SELECT count(*) FROM sqlite_schema").fetchone()
    except BaseException:
        database.close()
        raise
    return database


def migrate(database: sqlite3.Connection, migrations: Sequence[str]) -> None:
    version = _version(database)
    for number, script in enumerate(migrations[version:], version + 1):
        database.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT")


@contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


def scrub(database: sqlite3.Connection) -> None:
    """Leave no bytes of deleted rows in the file or its log.

    `secure_delete` misses the stale copies that stay in a page's unused space when rows move between pages.
    """
    (temp_store,) = database.execute("PRAGMA temp_store").fetchone()
    database.executescript(f"PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = {temp_store}")
    if database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        name = _path(database).name
        raise Unavailable(f"Another program is reading {name}, which delays the erasure. Close it.")


async def scrub_in_thread(database: sqlite3.Connection) -> None:
    """`scrub` for a connection that is used on the loop. Its reads go on meanwhile, and a write waits for the end."""
    path = _path(database)

    def work() -> None:
        with closing(sqlite3.connect(path, isolation_level=None)) as second:
            second.executescript("PRAGMA fullfsync = ON; PRAGMA secure_delete = ON; PRAGMA wal_autocheckpoint = 0")
            scrub(second)

    # Neither connection makes automatic checkpoints meanwhile. One would make the checkpoint in `scrub` fail, and
    # before SQLite 3.51.3 a checkpoint beside another connection's write can damage the file.
    async with _SCRUBBING:
        with _pragma(database, "wal_autocheckpoint", 0), _pragma(database, "busy_timeout", SCRUB_WAIT_MILLISECONDS):
            await asyncio.to_thread(work)


@contextmanager
def _pragma(database: sqlite3.Connection, name: str, value: int) -> Iterator[None]:
    (usual,) = database.execute(f"PRAGMA {name}").fetchone()
    database.execute(f"PRAGMA {name} = {value}").fetchall()
    try:
        yield
    finally:
        database.execute(f"PRAGMA {name} = {usual}").fetchall()


def _path(database: sqlite3.Connection) -> Path:
    return Path(database.execute("PRAGMA database_list").fetchone()[2])


def _create(path: Path) -> None:
    """The file gets its name only once it has its first page, so that an empty file is always a damaged one."""
    draft = path.with_name(f".{path.name}.draft")
    for stale in (draft, *(Path(f"{path}{suffix}") for suffix in COMPANIONS)):
        stale.unlink(missing_ok=True)
    draft.touch(0o600)
    with closing(sqlite3.connect(draft)) as database:
        database.executescript("PRAGMA fullfsync = ON; PRAGMA journal_mode = WAL")
    draft.rename(path)


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])
