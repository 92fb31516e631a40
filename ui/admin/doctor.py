"""What `talkak doctor` looks at. The checks here work with every actor down; the actors add their own."""

import contextlib
import os
import re
import shutil
import stat
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from talkak.proto import config
from talkak.proto.client import Client
from talkak.proto.errors import TalkakError
from talkak.proto.host.environment import child_environment
from talkak.proto.host.paths import Home
from talkak.proto.host.repairs import lost_rows, read_report
from talkak.proto.host.restore_journal import undo_interrupted_restore
from talkak.proto.host.stores import damaged_copies, find_damage
from talkak.proto.host.supervision import Supervisor
from talkak.proto.host.tmux import require_tmux
from talkak.proto.messages.actor import ACTORS, Check, Finding
from talkak.ui.admin import supervisor as operations
from talkak.ui.text.values import byte_size

LOW_DISK_BYTES = 200e6
_RESTORE_REMEDY = "If something is missing, use `talkak restore FILE`. Deleting the kept copy ends this warning."


def examine(client: Client) -> Iterator[Finding]:
    home = client.home
    undo_interrupted_restore(home)
    with ThreadPoolExecutor() as pool:
        # Reading a large record through takes seconds, so it starts first and is told last.
        databases = pool.map(partial(_database, home), _databases(home))
        yield _tmux()
        yield _version("git", "--version", (2, 38), "Merging tasks needs git 2.38 or later. Install a newer one.")
        yield _settings(home)
        yield _sockets(home)
        yield from _data_folder(home)
        yield from _actors(client)
        yield from databases


def repair(client: Client) -> list[Path]:
    """Salvage each damaged database, with its actor stopped meanwhile. Returns the kept copies."""
    home, supervisor, kept = client.home, Supervisor(client.home), []
    undo_interrupted_restore(home)
    for owner in sorted({path.parent.name for path in _databases(home) if find_damage(path, thorough=True)}):
        supervised = supervisor.running and any(program.name == owner for program in supervisor.programs())
        if supervised:
            supervisor.stop_program(owner)
        try:
            kept += operations.work_on_stores(home, "repair", owner)
        finally:
            if supervised:
                with contextlib.suppress(TalkakError):  # the findings tell of an actor that fails
                    operations.restart(client, owner)
    return kept


def _tmux() -> Finding:
    try:
        require_tmux()
    except TalkakError as error:
        cause, _, remedy = str(error).partition(". ")
        return Finding(subject="tmux", level="error", detail=f"{cause}.", remedy=remedy)
    return _version("tmux", "-V", (3, 3), "Talkak needs tmux 3.3a or later. Install a newer one.")


def _version(program: str, flag: str, oldest: tuple[int, int], remedy: str) -> Finding:
    try:
        said = subprocess.run([program, flag], env=child_environment(), capture_output=True, text=True).stdout.strip()
    except OSError:
        return Finding(subject=program, level="error", detail="Not installed.", remedy=remedy)
    number = re.search(r"(\d+)\.(\d+)", said)
    if number and (int(number[1]), int(number[2])) < oldest:
        return Finding(subject=program, level="error", detail=said, remedy=remedy)
    return Finding(subject=program, level="ok", detail=said)


def _settings(home: Home) -> Finding:
    try:
        config.check(home)
    except TalkakError as error:
        return Finding(subject="settings", level="error", detail=str(error), remedy="Correct that line, or delete it.")
    detail = str(home.config_file) if home.config_file.exists() else f"Defaults; there is no {home.config_file}."
    return Finding(subject="settings", level="ok", detail=detail)


def _sockets(home: Home) -> Finding:
    if home.runtime.exists() and stat.S_IMODE(home.runtime.stat().st_mode) != 0o700:
        detail = f"Other users may reach {home.runtime}."
        return Finding(subject="sockets", level="error", detail=detail, remedy="`talkak up` makes it private again.")
    return Finding(subject="sockets", level="ok", detail=str(home.runtime))


def _data_folder(home: Home) -> Iterator[Finding]:
    if not home.data.exists():
        return
    free = shutil.disk_usage(home.data).free
    if locked := [f for f in (home.data, *home.data.glob("*/")) if not os.access(f, os.W_OK)]:
        yield Finding(
            subject="data", level="error", detail=f"{locked[0]} is not writable.", remedy="Restore write access."
        )
    elif free < LOW_DISK_BYTES:
        detail = f"Only {byte_size(free)} are free under {home.data}."
        yield Finding(subject="data", level="warning" if free else "error", detail=detail, remedy="Free some space.")
    else:
        yield Finding(subject="data", level="ok", detail=f"{home.data}, {byte_size(free)} free")
    for copy in (copy for actor in ACTORS for copy in damaged_copies(home.store(actor))):
        detail, remedy = f"A damaged store was kept as {copy}.", _RESTORE_REMEDY
        if report := read_report(copy):
            detail, remedy = f"{detail} {report}", remedy if report.losses else "Delete the copy."
        yield Finding(subject="data", level="warning", detail=detail, remedy=remedy)


def _database(home: Home, database: Path) -> Finding:
    name, size = str(database.relative_to(home.data)), byte_size(database.stat().st_size)
    if damage := find_damage(database):
        remedy = (
            "`talkak doctor --repair` saves every row that can be read; `talkak restore FILE` brings back a backup."
        )
        return Finding(subject=name, level="error", detail=f"Damaged: {damage}", remedy=remedy)
    if lost_rows(database):
        detail = f"Sound now, {size}, but rows may have been lost to damage: see its kept copy above."
        return Finding(subject=name, level="warning", detail=detail, remedy=_RESTORE_REMEDY)
    return Finding(subject=name, level="ok", detail=f"Sound, {size}")


def _databases(home: Home) -> list[Path]:
    return sorted(path for actor in ACTORS for path in home.store(actor).glob("*.sqlite"))


def _actors(client: Client) -> Iterator[Finding]:
    if not Supervisor(client.home).running:
        detail = "Not running, so the agents and their hooks were not checked."
        yield Finding(subject="actors", level="warning", detail=detail, remedy="Start them with `talkak up`.")
        return
    if missing := operations.missing_programs(client.home):
        yield missing
    actors = operations.health(client)
    if operations.out_of_date(actors):
        detail = "They run other code than is installed."
        yield Finding(subject="actors", level="warning", detail=detail, remedy="`talkak up` restarts them.")
    elif all(actor.state == "running" for actor in actors):
        yield Finding(subject="actors", level="ok", detail=f"All {len(actors)} are running.")
    for actor in actors:
        remedy = f"See `talkak logs {actor.name}`, then `talkak restart {actor.name}`."
        if actor.state != "running":
            yield Finding(subject=actor.name, level="error", detail=actor.problem or actor.state, remedy=remedy)
        elif actor.name in ACTORS:
            try:
                yield from client.call(Check(), to=actor.name).findings
            except TalkakError as error:
                yield Finding(subject=actor.name, level="error", detail=str(error), remedy=remedy)
