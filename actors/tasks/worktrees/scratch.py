"""Folders beside the worktrees that hold nothing of value. Whatever a crash leaves there is cleared at the start."""

import contextlib
import os
import shutil
import tempfile
import threading
from pathlib import Path

from talkak.proto.host.paths import Home

SCRATCH = ".scratch"


def new_scratch(home: Home) -> Path:
    (home.worktrees / SCRATCH).mkdir(mode=0o700, parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(dir=home.worktrees / SCRATCH)).resolve()


def left_over(home: Home) -> list[Path]:
    return list(home.worktrees.glob(f"{SCRATCH}/*"))


def discard(folder: Path) -> None:
    """Delete the folder in the background, as a large checkout takes seconds."""
    threading.Thread(target=delete_tree, args=(folder,), daemon=True).start()


def delete_tree(folder: Path) -> None:
    """Delete the folder, even where it lacks write permission, as Go's module cache does."""
    shutil.rmtree(folder, ignore_errors=True)
    for parent, names, _ in os.walk(folder):
        for inner in (Path(parent, name) for name in names):
            with contextlib.suppress(OSError):
                if not inner.is_symlink():
                    inner.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)
