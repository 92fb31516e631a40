"""A backup: one tar file with every store and the settings, made and restored while Talkak runs."""

import io
import json
import os
import shutil
import sqlite3
import tarfile
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from talkak.proto.client import Client
from talkak.proto.errors import Invalid, NotFound, Refused
from talkak.proto.paths import Home
from talkak.proto.stores import COMPANIONS, KEPT, open_reader
from talkak.proto.supervision import Supervisor
from talkak.ui import operations

FORMAT = 1
MANIFEST = "talkak-backup.json"
# Each store before those that its cursors point into, so that no cursor in a backup is ahead of its data.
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


def back_up(home: Home, target: Path) -> None:
    if not home.data.is_dir():
        raise NotFound(f"There is nothing to back up in {home.data}. Check TALKAK_HOME.")
    if target.exists():
        raise Refused(f"{target} exists. Name a new file.")
    if not target.parent.is_dir():
        raise NotFound(f"There is no folder {target.parent}. Create it, or name another.")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".talkak-backup-") as scratch:
        draft = Path(scratch, "draft")
        draft.touch(0o600)
        with tarfile.open(draft, "w") as archive:
            for name in _settings_in(home.config):
                archive.add((home.config / name).resolve(), f"config/{name}")
            for path in _stored_files(home):
                if copy := _steady_copy(path, Path(scratch, "copy")):
                    archive.add(copy, f"data/{path.relative_to(home.data)}")
                    copy.unlink()
            # Last, so that a file cut off between two members is known to be incomplete.
            manifest = tarfile.TarInfo(MANIFEST)
            manifest.size = len(text := json.dumps({"format": FORMAT, "made_at": time.time()}).encode())
            archive.addfile(manifest, io.BytesIO(text))
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.rename(target)


def restore(client: Client, source: Path) -> Path:
    """Replace the stores with those of a backup. Panes keep running. Returns where the replaced ones are kept."""
    home = client.home
    home.prepare()
    with tempfile.TemporaryDirectory(dir=home.data.parent, prefix=".talkak-restore-") as scratch:
        _unpack(source, Path(scratch))
        was_running = Supervisor(home).running
        operations.down(client)
        kept = Path(tempfile.mkdtemp(dir=home.data.parent, prefix=f"before-restore-{time.strftime('%Y%m%d-%H%M%S')}-"))
        for store in STORES:
            _move_content(home.store(store), kept / "data" / store)
            _move_content(Path(scratch, "data", store), home.store(store))
        _copy_settings(home.config, kept / "config")
        _copy_settings(Path(scratch, "config"), home.config)
    if was_running:
        operations.up(client)
    return kept


def _settings_in(folder: Path) -> list[Path]:
    return [path.relative_to(folder) for pattern in SETTINGS for path in folder.glob(pattern) if path.is_file()]


def _copy_settings(source: Path, target: Path) -> None:
    for name in _settings_in(source):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, target / name)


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
        # An index before the logs that it was made from.
        yield from sorted(files, key=lambda path: (path.suffix != ".sqlite", path))


def _steady_copy(path: Path, copy: Path) -> Path | None:
    """None if the file went away meanwhile."""
    copy.touch(0o600)
    if path.suffix == ".sqlite":
        try:
            with closing(open_reader(path)) as live, closing(sqlite3.connect(copy)) as snapshot:
                live.backup(snapshot)
        except sqlite3.Error as error:
            raise Refused(f"{path} cannot be copied: {error}. See `talkak doctor`.") from None
        return copy
    try:
        shutil.copyfile(path, copy)
    except FileNotFoundError:
        return None
    return copy


def _unpack(source: Path, folder: Path) -> None:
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


def _move_content(source: Path, target: Path) -> None:
    target.mkdir(mode=0o700, parents=True, exist_ok=True)
    for entry in list(source.glob("*")):
        if entry.name not in LIVE:
            shutil.move(entry, target / entry.name)
