"""A backup: one tar file with every store and the settings, made while Talkak runs."""

import io
import json
import shutil
import sqlite3
import tarfile
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from talkak.proto.errors import NotFound, Refused
from talkak.proto.host.paths import Home
from talkak.proto.host.restore_journal import undo_interrupted_restore
from talkak.proto.host.stores import COMPANIONS, ERASURE_CURSOR, KEPT, find_damage, open_reader, sync_path

FORMAT = 1
MANIFEST = "talkak-backup.json"
# Each store before those that its cursors point into, so that no cursor in a backup is ahead of its data.
# The list of tasks is in workspace's store; the tasks actor has none.
# claude_wrapper's files are made anew at each start, and running agents use them.
STORES = (
    "git_capturer",
    "summary_runner",
    "graph_writer",
    "gatekeeper",
    "transcript_scanner",
    "hook_tailer",
    "workspace",
)
# What the hooks of running agents use at any time: their spools, which are not masked yet, and the gate's program.
LIVE = {"spool", "missed", "hook", "hook_program.py", "rules.json"}
SETTINGS = ("config.toml", "directive.md", "directives/*.md")


def back_up(home: Home, target: Path) -> list[str]:
    """Returns the names of the databases that are damaged. They are in the backup as they are."""
    if not home.data.is_dir():
        raise NotFound(f"There is nothing to back up in {home.data}. Check TALKAK_HOME.")
    if target.exists():
        raise Refused(f"{target} exists. Name a new file.")
    if not target.parent.is_dir():
        raise NotFound(f"There is no folder {target.parent}. Create it, or name another.")
    undo_interrupted_restore(home)
    damaged = []
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".talkak-backup-") as scratch:
        draft = Path(scratch, "draft")
        draft.touch(0o600)
        with tarfile.open(draft, "w") as archive:
            for name in settings_in(home.config):
                archive.add((home.config / name).resolve(), f"config/{name}")
            for path in _stored_files(home):
                name = path.relative_to(home.data)
                with tempfile.TemporaryDirectory(dir=scratch) as folder:
                    if not _copy_steadily(path, Path(folder, path.name)):
                        damaged.append(str(name))
                    for copy in sorted(Path(folder).iterdir()):
                        archive.add(copy, f"data/{name.with_name(copy.name)}")
            # Last, so that a file cut off between two members is known to be incomplete.
            manifest = tarfile.TarInfo(MANIFEST)
            manifest.size = len(text := json.dumps({"format": FORMAT, "made_at": time.time()}).encode())
            archive.addfile(manifest, io.BytesIO(text))
        sync_path(draft)
        draft.rename(target)
    sync_path(target.parent)
    return damaged


def settings_in(folder: Path) -> list[Path]:
    return [path.relative_to(folder) for pattern in SETTINGS for path in folder.glob(pattern) if path.is_file()]


def _stored_files(home: Home) -> Iterator[Path]:
    for store in map(home.store, STORES):
        files = [
            path
            for path in store.rglob("*")
            if path.is_file()
            and path.relative_to(store).parts[0] not in LIVE
            and not path.name.endswith((*COMPANIONS, ".draft"))
            and KEPT not in path.name
        ]
        # A cursor before what it counts, and an index before the logs that it was made from.
        yield from sorted(files, key=lambda path: (ERASURE_CURSOR not in path.name, path.suffix != ".sqlite", path))


def _copy_steadily(path: Path, copy: Path) -> bool:
    """False if it is a damaged database."""
    if path.suffix != ".sqlite":
        _copy_if_there(path, copy)
        return True
    copy.touch(0o600)
    try:
        with closing(open_reader(path)) as live, closing(sqlite3.connect(copy)) as snapshot:
            live.backup(snapshot)
    except sqlite3.Error as error:
        if not find_damage(path):
            raise Refused(f"{path} cannot be copied: {error}. See `talkak doctor`.") from None
        for suffix in ("", "-wal"):  # a restore can still salvage its rows
            _copy_if_there(Path(f"{path}{suffix}"), Path(f"{copy}{suffix}"))
        return False
    damage = find_damage(copy)
    for suffix in COMPANIONS:
        Path(f"{copy}{suffix}").unlink(missing_ok=True)
    return not damage


def _copy_if_there(path: Path, copy: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.copyfile(path, copy)
        copy.chmod(0o600)
