"""Puts a salvaged database in the place of the damaged one. After a crash at any moment, the next call goes on."""

import logging
import sqlite3
from contextlib import closing
from pathlib import Path

from talkak.actors.runtime.database import migrate
from talkak.actors.runtime.files import refuse_newer, write_atomically
from talkak.actors.runtime.repair.pages import PageFile
from talkak.actors.runtime.repair.salvage import Salvage
from talkak.actors.runtime.upkeep import DatabaseKind
from talkak.proto.host.repairs import Repair, TableDamage, report_path
from talkak.proto.host.stores import COMPANIONS, KEPT, kept_name, set_aside, sync_path

_READY = ".ready"  # ends the name of a whole salvaged file, after the name that the damaged one is to get
log = logging.getLogger(__name__)


def repair(path: Path, kind: DatabaseKind) -> Path:
    """Returns where the damaged file is kept. No connection may have it open."""
    draft, kept = path.with_name(f".{path.name}.draft"), kept_name(path)
    report = _salvage(path, kind, draft)
    write_atomically(report_path(kept), report.model_dump_json().encode())
    draft.rename(f"{kept}{_READY}")
    finish_repairs(path.parent, path.name)
    log.error("%s was damaged, and is kept as %s. %s", path, kept, report)
    return kept


def finish_repairs(folder: Path, pattern: str) -> None:
    for ready in folder.glob(f"{pattern}{KEPT}*{_READY}"):
        path = ready.with_name(ready.name.partition(KEPT)[0])
        set_aside(path, ready.with_suffix(""))
        ready.rename(path)
        sync_path(folder)


def reduce_to_readable_rows(copy: Path, kind: DatabaseKind) -> None:
    """Make a kept copy a sound database, so that rows can be erased in it."""
    draft = copy.with_name(f".{copy.name}.draft")
    _salvage(copy, kind, draft)
    for suffix in COMPANIONS:
        Path(f"{copy}{suffix}").unlink(missing_ok=True)
    draft.replace(copy)


def _salvage(path: Path, kind: DatabaseKind, draft: Path) -> Repair:
    draft.unlink(missing_ok=True)
    draft.touch(0o600)
    try:
        with PageFile(path) as file, closing(sqlite3.connect(draft, isolation_level=None)) as database:
            version = file.version or len(kind.migrations)
            refuse_newer(path, version, len(kind.migrations))
            database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
            migrate(database, kind.migrations[:version])
            salvage = Salvage(file, database)
            database.execute("BEGIN")
            salvage.copy(leaving_out=kind.derived)
            database.commit()
            migrate(database, kind.migrations)
            database.execute("BEGIN")
            kind.rebuild(database, salvage)
            database.commit()
        sync_path(draft)
    except BaseException:
        draft.unlink()
        raise
    return Repair(
        losses=[
            TableDamage(table=table, saved=salvage.saved[table], lost=lost, source=kind.sources.get(table, ""))
            for table, lost in salvage.lost.items()
        ]
    )
