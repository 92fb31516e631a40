"""What differs between a checkout's files and a commit, new files included."""

import asyncio
import hashlib
import os
import re
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from pathlib import Path

from talkak.actors.common.diffs import FULL_INDEX, DiffBudget, diff_files
from talkak.actors.common.git import git, git_fields, nul_separated, without_filters
from talkak.actors.tasks.git.checkout import Checkout
from talkak.proto.messages.tasks import ChangedFile


async def changed_files(
    checkout: Checkout, base: str, included: Collection[str] = (), *, whole: bool = False
) -> list[ChangedFile]:
    """The changed files, inside submodules too. Files in `included` are left out while git does not track them."""
    files = await _with_submodules(checkout, base, included, DiffBudget.of(whole=whole))
    return [file.model_copy(update={"digest": _digest(checkout.root, file)}) for file in files]


def _digest(root: Path, file: ChangedFile) -> str:
    """Of a file that is not drawn, only its size and time can be known at no cost."""
    found = (root / file.path).lstat() if not file.diff and os.path.lexists(root / file.path) else None
    lines = re.sub(r"(?m)^@@.*", "@@", file.diff)  # a hunk that has only moved is the same change
    shown = (file.status, file.old_path, file.notes, lines, found and (found.st_size, found.st_mtime_ns, found.st_mode))
    return hashlib.sha256(ascii(shown).encode()).hexdigest()[:16]


async def _with_submodules(
    checkout: Checkout, base: str, included: Collection[str], budget: DiffBudget
) -> list[ChangedFile]:
    files, submodules = await asyncio.gather(_own_files(checkout, base, included, budget), checkout.submodules())
    for path, inner in submodules.items():
        pinned = await checkout.ask("rev-parse", "--verify", "--quiet", f"{base}:{path}")
        if start := (pinned and await inner.commit(pinned)) or await inner.commit():
            for file in await _with_submodules(inner, start, (), budget):
                old_path = file.old_path and f"{path}/{file.old_path}"
                files.append(file.model_copy(update={"path": f"{path}/{file.path}", "old_path": old_path}))
    return files


async def _own_files(checkout: Checkout, base: str, included: Collection[str], budget: DiffBudget) -> list[ChangedFile]:
    def size_of(path: str) -> int:
        return file.stat().st_size if (file := checkout.root / path).is_file() else 0

    async with _with_new_files(checkout, included) as env:
        return await diff_files(checkout.root, [base], checkout.parts, env, budget, size_of)


@asynccontextmanager
async def _with_new_files(checkout: Checkout, included: Collection[str]) -> AsyncIterator[dict[str, str]]:
    root, parts = checkout.root, [part for part in checkout.parts if (checkout.root / part).is_dir()]
    filters_off, new = await asyncio.gather(
        without_filters(checkout.root),
        git_fields(root, "ls-files", "-z", "-o", "--exclude-standard", "--", *checkout.parts),
    )
    left_out = [path for path in new if path in included]
    for nested in (path.removesuffix("/") for path in new if path.endswith("/")):
        if not ((repo := await Checkout.at(root / nested)) and await repo.commit()):
            left_out.append(nested)  # git cannot compare a repo with no commit, and that must not hide the rest
    with checkout.scratch_index() as index:
        env = filters_off | index
        if new:
            add = ("add", "--intent-to-add", "--sparse", "--ignore-errors", "--", *parts)
            await git(root, *FULL_INDEX, *add, env=env, ok=(0, 1))
        if left_out:
            forget = ("update-index", "--force-remove", "-z", "--stdin")
            await git(root, *FULL_INDEX, *forget, stdin=nul_separated(left_out), env=env)
        yield env
