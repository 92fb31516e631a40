"""An actor's SQLite store: private, versioned, with one writing connection and any number that read."""

import errno
import logging
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from talkak.actors.runtime.files import refuse_newer
from talkak.proto.stores import is_damage, set_aside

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
    log.error("%s was damaged, and is kept as %s", path, set_aside(path))
    return _open(path, migrations)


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
