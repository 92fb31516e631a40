"""Makes the swap of a restore all or nothing.

The renames are listed in a journal before the first is made, and renaming the journal commits them. Whoever finds a
journal with no restore running undoes them, and every actor looks before it opens a store.
"""

import fcntl
import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from talkak.proto.host.paths import Home
from talkak.proto.host.stores import sync_path

Move = tuple[Path, Path]


def staging_folder(home: Home) -> Path:
    """Inside the data folder, so that it is on the same disk."""
    return home.data / ".restoring"


@contextmanager
def restoring(home: Home, *, wait: bool = True) -> Iterator[None]:
    """Keeps other restores away. What one left unfinished is undone, before and after."""
    with (home.runtime / "restore.turn").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        _undo(home)
        try:
            yield
        finally:
            _undo(home)


def is_half_done(home: Home) -> bool:
    return _journal(home).exists()


def undo_interrupted_restore(home: Home) -> None:
    """Waits only for a restore that is in the middle of its swap."""
    if staging_folder(home).exists():
        home.prepare()
        with suppress(BlockingIOError), restoring(home, wait=is_half_done(home)):
            pass


def discard_afterwards(home: Home, paths: Sequence[Path]) -> None:
    """Once the restore is over, the files are deleted. A folder is deleted only if the restore was not done."""
    _write(staging_folder(home) / "discard.json", paths)


def swap(home: Home, moves: Sequence[Move]) -> None:
    """Call it inside `restoring`."""
    _write(_journal(home), moves)
    for source, target in moves:
        source.rename(target)
    _commit(home, moves, "done")


def _undo(home: Home) -> None:
    staging = staging_folder(home)
    if is_half_done(home):
        moves = [(Path(source), Path(target)) for source, target in json.loads(_journal(home).read_text())]
        for source, target in reversed(moves):
            if target.exists() and not source.exists():
                target.rename(source)
        _commit(home, moves, "undone")
    with suppress(FileNotFoundError):
        for path in map(Path, json.loads((staging / "discard.json").read_text())):
            if not path.is_dir():
                if path.exists():
                    path.unlink()
            elif not any(path.glob("data/*/*")) and not (staging / "done").exists():
                shutil.rmtree(path)
    if staging.exists():
        shutil.rmtree(staging)


def _commit(home: Home, moves: Sequence[Move], outcome: str) -> None:
    for folder in {path.parent for move in moves for path in move if path.parent.exists()}:
        sync_path(folder)
    _journal(home).rename(staging_folder(home) / outcome)
    sync_path(staging_folder(home))


def _write(path: Path, content: object) -> None:
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps(content, default=str))
    sync_path(draft)
    draft.rename(path)
    sync_path(path.parent)
    sync_path(path.parent.parent)


def _journal(home: Home) -> Path:
    return staging_folder(home) / "journal.json"
