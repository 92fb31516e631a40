"""An actor's SQLite store: private, versioned, with one writing connection and any number that read."""

import errno
import logging
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from talkak.actors.runtime.failures import is_damage
from talkak.actors.runtime.files import refuse_newer, set_aside

log = logging.getLogger(__name__)


def open_database(path: Path, migrations: Sequence[str]) -> sqlite3.Connection:
    """Open the writing connection; name the file `*.sqlite`. The format version is the number of scripts applied.

    A file that is no database any more is set aside, and an empty one takes its place.
    """
    try:
        return _open(path, migrations)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
    kept = set_aside(path)
    for suffix in ("-wal", "-shm"):
        if (companion := Path(f"{path}{suffix}")).exists():
            companion.rename(f"{kept}{suffix}")
    log.error("%s was damaged, and is kept as %s", path, kept)
    return _open(path, migrations)


def open_reader(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, isolation_level=None, check_same_thread=False)


@contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


def _open(path: Path, migrations: Sequence[str]) -> sqlite3.Connection:
    if not path.exists():
        os.close(os.open(path, os.O_CREAT, 0o600))
    if not os.access(path, os.W_OK):
        # SQLite would open it read-only without a word, and stay so after the cause has gone.
        raise OSError(errno.EROFS, os.strerror(errno.EROFS), str(path))
    database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    try:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        refuse_newer(path, version, len(migrations))
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
        for number, script in enumerate(migrations[version:], version + 1):
            database.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT")
        database.execute("SELECT count(*) FROM sqlite_schema").fetchone()
    except BaseException:
        database.close()
        raise
    return database
