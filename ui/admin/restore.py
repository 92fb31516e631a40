"""Replaces the stores and the settings with those of a backup: all of them, or none."""

import contextlib
import json
import os
import shutil
import tarfile
import time
from pathlib import Path

from talkak.proto.client import Client
from talkak.proto.errors import Invalid, NotFound, Refused, StorageFailed, TalkakError
from talkak.proto.host import restore_journal
from talkak.proto.host.paths import Home
from talkak.proto.host.restore_journal import Move
from talkak.proto.host.stores import BEFORE_RESTORE, sync_path
from talkak.proto.host.supervision import Supervisor
from talkak.ui.admin import supervisor as operations
from talkak.ui.admin.backup import FORMAT, LIVE, MANIFEST, STORES, settings_in


def restore(client: Client, source: Path) -> tuple[Path, list[Path]]:
    """Panes keep running. Returns the folder with the replaced stores, and the copies of those that it repaired."""
    home, supervisor = client.home, Supervisor(client.home)
    home.prepare()
    unpacked, was_running, kept = restore_journal.staging_folder(home) / "backup", False, None
    try:
        # Supervisor's lock is let go last, so that nothing starts before a failed swap is undone.
        with contextlib.ExitStack() as stopped, restore_journal.restoring(home):
            _unpack(source, unpacked)
            stopped.enter_context(supervisor.exclusively())
            if was_running := supervisor.running:
                supervisor.stop()
            repaired = operations.work_on_stores(home, "admit", str(unpacked / "data"))
            kept = _swap(home, unpacked)
    except (OSError, StorageFailed) as error:
        if restore_journal.is_half_done(home):
            raise StorageFailed(f"The restore failed: {error}. Mend that; `talkak up` then undoes it.") from None
        if not kept:  # otherwise only the clearing up failed, and the next start tries that again
            if was_running:
                with contextlib.suppress(TalkakError):
                    operations.up(client)
            raise StorageFailed(f"Nothing was restored, and the stores are as they were. {error}") from None
    if was_running:
        try:
            operations.up(client)
        except TalkakError as error:
            raise type(error)(f"The backup is restored, and what it replaced is in {kept}. But: {error}") from None
    return kept, [home.data / copy.relative_to(unpacked / "data") for copy in repaired]


def _swap(home: Home, unpacked: Path) -> Path:
    # A rename cannot leave its disk.
    beside = home.data.parent if home.data.parent.stat().st_dev == home.data.stat().st_dev else home.data
    kept = beside / f"{BEFORE_RESTORE}{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(4).hex()}"
    # A linked file is replaced where it really is, so that the link stays.
    settings = {(home.config / name).resolve(): unpacked / "config" / name for name in settings_in(unpacked / "config")}
    restore_journal.discard_afterwards(home, [kept, *(side for path in settings for side in _sides(path))])
    kept.mkdir(mode=0o700)
    moves: list[Move] = []
    for store in STORES:
        moves += _moves(home.store(store), kept / "data" / store)
        moves += _moves(unpacked / "data" / store, home.store(store))
    for name in settings_in(home.config):
        _copy(home.config / name, kept / "config" / name)
    for path, content in settings.items():
        new, old = _sides(path)
        _copy(content, new)
        if path.exists():
            shutil.copymode(path, new)
            moves.append((path, old))
        moves.append((new, path))
    for source, _ in moves:
        sync_path(source)
    restore_journal.swap(home, moves)
    return kept


def _sides(setting: Path) -> tuple[Path, Path]:
    """Where its new and its old content are during the swap."""
    return setting.with_name(f".{setting.name}.restored"), setting.with_name(f".{setting.name}.replaced")


def _moves(source: Path, target: Path) -> list[Move]:
    target.mkdir(mode=0o700, parents=True, exist_ok=True)
    return [(entry, target / entry.name) for entry in source.glob("*") if entry.name not in LIVE]


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    sync_path(target)


def _unpack(source: Path, folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True)
    try:
        with tarfile.open(source) as archive:
            # By hand, as Debian 12's Python has no extraction filters.
            for member in archive:
                target, content = (folder / member.name).resolve(), member.isfile() and archive.extractfile(member)
                if not content or not target.is_relative_to(folder.resolve()):
                    raise tarfile.ExtractError(member.name)
                target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                target.touch(0o600)
                with target.open("wb") as file:
                    shutil.copyfileobj(content, file)
        version = json.loads((folder / MANIFEST).read_text())["format"]
    except FileNotFoundError:
        if source.exists():
            raise Invalid(f"{source} is not a whole Talkak backup. Name a file made by `talkak backup`.") from None
        raise NotFound(f"There is no file {source}. Check the path.") from None
    except (tarfile.TarError, EOFError, ValueError, KeyError):
        raise Invalid(f"{source} is damaged or is not a Talkak backup. Nothing was changed; use another.") from None
    if version > FORMAT:
        raise Refused(f"{source} was made by a newer Talkak. Upgrade, then restore.")
