"""How an actor's stores are repaired and erased. An actor that has any declares `UPKEEP` in its module `upkeep`.

The same declaration serves the stores in use, their damaged copies, and those that a restore brings or replaces.
"""

import importlib
import importlib.util
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from talkak.proto.host.stores import KEPT, find_damage

if TYPE_CHECKING:
    import sqlite3

    from talkak.actors.runtime.erasures import Erased
    from talkak.actors.runtime.repair.salvage import Salvage


@dataclass(frozen=True)
class DatabaseKind:
    pattern: str  # a glob for the file's name
    migrations: Sequence[str]
    erase: "Callable[[sqlite3.Connection, Erased], object]" = lambda database, erased: None
    derived: Collection[str] = ()  # tables that a repair does not salvage, as `rebuild` fills them
    rebuild: "Callable[[sqlite3.Connection, Salvage], object]" = lambda database, salvage: None
    sources: Mapping[str, str] = field(default_factory=dict)  # a table -> what its lost rows are read again from
    checked_at_start: bool = True


@dataclass(frozen=True)
class Upkeep:
    databases: Sequence[DatabaseKind] = ()
    # These two erase in a folder's files that are no databases. The first gets only folders that no actor has open.
    erase_stores: "Callable[[Path, Erased], object]" = lambda folder, erased: None
    erase_damaged_copies: "Callable[[Path, Erased], object]" = lambda folder, erased: None
    # Takes the folder in use and the one from a backup, and adds to the second what must outlive a restore.
    carry_over: Callable[[Path, Path], object] = lambda present, restored: None


def upkeep_of(actor: str) -> Upkeep:
    name = f"talkak.actors.{actor}.upkeep"
    return importlib.import_module(name).UPKEEP if importlib.util.find_spec(name) else Upkeep()


def damaged_databases(
    folder: Path, kinds: Sequence[DatabaseKind], *, thorough: bool = False, up_to_bytes: float = float("inf")
) -> list[tuple[Path, DatabaseKind]]:
    """First finishes any repair that a crash cut short."""
    found = []
    for kind in kinds:
        if any(folder.glob(f"{kind.pattern}{KEPT}*")):
            from talkak.actors.runtime.repair.replacing import finish_repairs

            finish_repairs(folder, kind.pattern)
        small = (path for path in sorted(folder.glob(kind.pattern)) if path.stat().st_size <= up_to_bytes)
        found += [(path, kind) for path in small if find_damage(path, thorough=thorough)]
    return found


def repair_databases(folder: Path, kinds: Sequence[DatabaseKind], *, thorough: bool = False) -> list[Path]:
    """Returns the kept copies of those that were damaged."""
    from talkak.actors.runtime.repair.replacing import repair

    return [repair(path, kind) for path, kind in damaged_databases(folder, kinds, thorough=thorough)]
