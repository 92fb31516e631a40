"""Work on the stores of stopped actors, for `talkak doctor --repair` and `talkak restore`, which import no actor.

    python -m talkak.actors.runtime.stopped_stores repair ACTOR     prints the kept copies, as JSON
    python -m talkak.actors.runtime.stopped_stores admit FOLDER     readies the data folder from a backup

A failure is one line on standard error.
"""

import fcntl
import json
import logging
import sys
from pathlib import Path

from talkak.actors.runtime.erasures import Erased, erase_closed_folder
from talkak.actors.runtime.failures import explain
from talkak.actors.runtime.runner import LOG_FORMAT
from talkak.actors.runtime.upkeep import repair_databases, upkeep_of
from talkak.proto.host.paths import Home
from talkak.proto.messages.actor import ACTORS
from talkak.proto.messages.record import Forgotten


def repair(home: Home, actor: str) -> list[Path]:
    with (home.runtime / f"{actor}.lock").open("a") as lock:  # the actor holds this lock while it runs
        fcntl.flock(lock, fcntl.LOCK_EX)
        return repair_databases(home.store(actor), upkeep_of(actor).databases, thorough=True)


def admit(home: Home, restored: Path) -> list[Path]:
    """Repair the stores of a backup, and erase in them what was forgotten since it was made."""
    stores = {actor: upkeep_of(actor) for actor in ACTORS if (restored / actor).is_dir()}
    kept = [copy for actor, upkeep in stores.items() for copy in repair_databases(restored / actor, upkeep.databases)]
    for actor, upkeep in stores.items():
        upkeep.carry_over(home.store(actor), restored / actor)
    erased = Erased(restored / Forgotten.sent_by).reload()
    for actor, upkeep in stores.items():
        erase_closed_folder(restored / actor, upkeep, erased)
    return kept


if __name__ == "__main__":
    job, subject = sys.argv[1:]
    home, name = Home.from_environment(), subject if job == "repair" else "restore"
    home.prepare()
    logging.basicConfig(filename=home.log(name), format=LOG_FORMAT)
    try:
        print(json.dumps(repair(home, subject) if job == "repair" else admit(home, Path(subject)), default=str))
    except Exception as error:
        sys.exit(str(explain(error, name)))
