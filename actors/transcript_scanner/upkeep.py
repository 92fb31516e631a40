"""Repairing and erasing the record, and keeping what was forgotten through a restore."""

from contextlib import closing
from pathlib import Path

from talkak.actors.runtime.database import open_database
from talkak.actors.runtime.erasures import erasure_list
from talkak.actors.runtime.upkeep import DatabaseKind, Upkeep, repair_databases
from talkak.actors.transcript_scanner.maintenance.deleting import erase_rows
from talkak.actors.transcript_scanner.maintenance.rebuilding import DERIVED, rebuild
from talkak.actors.transcript_scanner.store.schema import ERASED_SCHEMA, KEYS_LOST, SCHEMA
from talkak.proto.messages.record import Erasures

_TRANSCRIPTS = "the transcripts that still exist"
_FROM_TRANSCRIPTS = ("sessions", "entries", "inherited", "responses", "files", "skipped")
_RECORD = DatabaseKind(
    "record.sqlite",
    [SCHEMA],
    erase_rows,
    DERIVED,
    rebuild,
    sources=dict.fromkeys(_FROM_TRANSCRIPTS, _TRANSCRIPTS) | {"facts": "the graph and the inbox"},
)
_ERASED = DatabaseKind(
    "erased.sqlite",
    [ERASED_SCHEMA],
    rebuild=lambda database, salvage: salvage.lost and database.execute("REPLACE INTO erased VALUES (?)", [KEYS_LOST]),
    sources={"erased": _TRANSCRIPTS},
)


def _carry_erasures_over(present: Path, restored: Path) -> None:
    ours, theirs = ((erasure_list(folder).load() or Erasures(erasures=[])).erasures for folder in (present, restored))
    known = {erasure.at for erasure in theirs}
    # The backup's own come first, as its stores' cursors count those.
    merged = [*theirs, *(erasure for erasure in ours if erasure.at not in known)]
    if len(merged) > len(theirs):
        numbered = [erasure.model_copy(update={"number": number}) for number, erasure in enumerate(merged, 1)]
        erasure_list(restored).save(Erasures(erasures=numbered))
    if (present / _ERASED.pattern).exists():
        repair_databases(present, [_ERASED])
        with closing(open_database(restored / _ERASED.pattern, _ERASED.migrations)) as database:
            database.execute("ATTACH ? AS present", [str(present / _ERASED.pattern)])
            database.execute("INSERT OR IGNORE INTO main.erased SELECT key FROM present.erased")


UPKEEP = Upkeep([_RECORD, _ERASED], carry_over=_carry_erasures_over)
