"""Writes an undo's files. Each is replaced whole, and only if it is still as the plan found it."""

import asyncio
import contextlib
import os
import shutil
import stat
from collections.abc import Mapping, Sequence
from pathlib import Path

from talkak.actors.checkpoints.content.entries import EXECUTABLE, LINK, Difference, mode_of, read_entry
from talkak.actors.checkpoints.content.objects import ObjectStore
from talkak.proto.errors import Refused

_DRAFT = ".talkak-undo"  # beside the file, so that a rename can replace it


async def write(
    store: ObjectStore, root: str, steps: Sequence[Difference], permissions: Mapping[str, int], *, strict: bool
) -> None:
    """A file that is no longer `old` raises `Refused` if `strict`, and is left otherwise.

    `permissions` are for files and folders that are made anew. Call it with the store in use.
    """
    with store.scratch() as scratch:
        staged = scratch / "files"
        staged.mkdir()
        env = await store.fill_index(scratch / "index", {step.path: step.new for step in steps})
        await store.git("checkout-index", "--all", env=env | {"GIT_WORK_TREE": str(staged)}, at=str(staged))
        await asyncio.to_thread(_write_all, Path(root), staged, steps, permissions, strict)


def _write_all(
    root: Path, staged: Path, steps: Sequence[Difference], permissions: Mapping[str, int], strict: bool
) -> None:
    for step in sorted(steps, key=lambda step: bool(step.new)):  # deletions first, as they may clear the way
        file = root / step.path
        if os.path.realpath(file.parent) != str(file.parent) or read_entry(str(file)) != step.old:
            if strict:
                raise Refused(f"{file} changed during the undo.")
        elif step.new:
            for folder in reversed(Path(step.path).parents[:-1]):
                if not (root / folder).exists():
                    (root / folder).mkdir(permissions.get(str(folder), 0o777) | stat.S_IRWXU)
            _replace(file, staged / step.path, step, permissions.get(step.path))
        else:
            file.unlink()
            with contextlib.suppress(OSError):  # up to the first folder that is not empty
                for folder in file.relative_to(root).parents[:-1]:
                    (root / folder).rmdir()


def _replace(file: Path, content: Path, step: Difference, permissions: int | None) -> None:
    if not step.old and file.is_dir():
        for folder, _, _ in os.walk(file, topdown=False):
            Path(folder).rmdir()
    draft = file.with_name(_DRAFT)
    draft.unlink(missing_ok=True)
    try:
        if mode_of(step.new) == LINK:
            shutil.copyfile(content, draft, follow_symlinks=False)
        else:
            if step.old and mode_of(step.old) != LINK:
                permissions = stat.S_IMODE(file.stat().st_mode)
            _copy(content, draft, permissions, executable=mode_of(step.new) == EXECUTABLE)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _copy(content: Path, draft: Path, permissions: int | None, *, executable: bool) -> None:
    draft.touch((0o777 if executable else 0o666) if permissions is None else 0o600)
    shutil.copyfile(content, draft)
    if permissions is not None:
        if bool(permissions & stat.S_IXUSR) != executable:
            permissions = permissions | (permissions & 0o444) >> 2 if executable else permissions & ~0o111
        draft.chmod(permissions)
