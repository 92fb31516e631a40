"""What differs between a checkout's files and a commit, new files included."""

import asyncio
import re
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from talkak.actors.common.git import NO_DRIVERS, git, git_fields, nul_separated
from talkak.actors.tasks.git.checkout import Checkout
from talkak.proto.messages.tasks import ChangedFile

MAX_FILE_BYTES = 2_000_000
MAX_FILE_LINES = 20_000
MAX_DRAWN_FILES = 2_000
MAX_DRAWN_LINES = 100_000
MAX_DRAWN_CHARACTERS = 4_000_000

# WORKAROUND: git 2.39 crashes on a sparse index with an intent-to-add entry outside its cone.
_FULL_INDEX = ("-c", "index.sparse=false")
_DIFF = (
    *_FULL_INDEX,
    *("-c", f"core.bigFileThreshold={MAX_FILE_BYTES}", "-c", "diff.suppressBlankEmpty=false", "diff", *NO_DRIVERS),
    *("--no-color", "--find-renames", "--ignore-submodules=dirty", "--submodule=short"),
)
_STATUS = {"A": "added", "D": "deleted", "R": "renamed"}
_ESCAPES = dict(zip('\a\b\t\n\v\f\r"\\', 'abtnvfr"\\', strict=True))


@dataclass
class _Budget:
    """What one review may still draw."""

    files: int = MAX_DRAWN_FILES
    lines: int = MAX_DRAWN_LINES
    characters: int = MAX_DRAWN_CHARACTERS


async def changed_paths(checkout: Checkout, base: str) -> set[str]:
    env, parts = await checkout.without_filters(), ("--", *checkout.parts)
    with checkout.scratch_index() as index:
        tracked, new = await asyncio.gather(
            git(checkout.root, *_DIFF, "--no-renames", "--name-only", "-z", base, *parts, env=env | index),
            git(checkout.root, "ls-files", "-z", "--others", "--exclude-standard", *parts),
        )
    return set((tracked + new).split("\0")[:-1])


async def changed_files(checkout: Checkout, base: str, included: Collection[str] = ()) -> list[ChangedFile]:
    """The changed files, inside submodules too. Files in `included` are left out while git does not track them."""
    return await _with_submodules(checkout, base, included, _Budget())


async def _with_submodules(
    checkout: Checkout, base: str, included: Collection[str], budget: _Budget
) -> list[ChangedFile]:
    files, submodules = await asyncio.gather(_own_files(checkout, base, included, budget), checkout.submodules())
    for path, inner in submodules.items():
        pinned = await checkout.ask("rev-parse", "--verify", "--quiet", f"{base}:{path}")
        if start := (pinned and await inner.commit(pinned)) or await inner.commit():
            for file in await _with_submodules(inner, start, (), budget):
                old_path = file.old_path and f"{path}/{file.old_path}"
                files.append(file.model_copy(update={"path": f"{path}/{file.path}", "old_path": old_path}))
    return files


async def _own_files(checkout: Checkout, base: str, included: Collection[str], budget: _Budget) -> list[ChangedFile]:
    async with _with_new_files(checkout, included) as env:
        listing = await git(checkout.root, *_DIFF, "--raw", "--numstat", "-z", base, "--", *checkout.parts, env=env)
        files = list(_within_limits(checkout, _parse_listing(listing), budget))
        drawn = [path for file in files if not file.not_drawn for path in (file.path, file.old_path) if path]
        if not drawn:
            return files
        only = drawn if any(file.not_drawn == "huge" for file in files) else checkout.parts
        patch = await git(
            checkout.root, *_DIFF, "--unified=3", "--src-prefix=a/", "--dst-prefix=b/", base, "--", *only, env=env
        )
    return list(_with_hunks(files, patch, budget))


@asynccontextmanager
async def _with_new_files(checkout: Checkout, included: Collection[str]) -> AsyncIterator[dict[str, str]]:
    root, parts = checkout.root, [part for part in checkout.parts if (checkout.root / part).is_dir()]
    filters_off, new = await asyncio.gather(
        checkout.without_filters(),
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
            await git(root, *_FULL_INDEX, *add, env=env, ok=(0, 1))
        if left_out:
            forget = ("update-index", "--force-remove", "-z", "--stdin")
            await git(root, *_FULL_INDEX, *forget, stdin=nul_separated(left_out), env=env)
        yield env


def _parse_listing(listing: str) -> Iterator[ChangedFile]:
    """With -z, git prints every --raw record and then every --numstat record, in one order."""
    fields, described = iter(listing.split("\0")[:-1]), []
    counts: list[list[str]] = []
    for field in fields:
        if field.startswith(":"):
            letter = field.rpartition(" ")[2][0]
            described.append((_STATUS.get(letter, "modified"), next(fields) if letter == "R" else None, next(fields)))
        else:
            added, removed, path = field.split("\t", 2)
            counts.append([path or (next(fields), next(fields))[1], added, removed])
    by_path = {path: (added, removed) for path, added, removed in counts}
    for status, old_path, path in described:
        if path in by_path:
            added, removed = by_path[path]
            sizes = {"not_drawn": "binary"} if added == "-" else {"added": added, "removed": removed}
            yield ChangedFile.model_validate({"path": path, "status": status, "old_path": old_path} | sizes)


def _within_limits(checkout: Checkout, files: Iterator[ChangedFile], budget: _Budget) -> Iterator[ChangedFile]:
    for file in files:
        lines, on_disk = file.added + file.removed, checkout.root / file.path
        if file.not_drawn:  # git calls a file past the threshold binary
            huge = on_disk.is_file() and on_disk.stat().st_size > MAX_FILE_BYTES
        else:
            huge = lines > min(budget.lines, MAX_FILE_LINES) or budget.files <= 0
        budget.files -= 1
        budget.lines -= 0 if huge else lines
        yield file.model_copy(update={"not_drawn": "huge"}) if huge else file


def _with_hunks(files: list[ChangedFile], patch: str, budget: _Budget) -> Iterator[ChangedFile]:
    hunks: dict[str, str] = {}
    for part in f"\n{patch}".removesuffix("\n").split("\ndiff --git ")[1:]:
        names, _, rest = part.partition("\n")
        _, marker, body = rest.partition("\n@@")
        hunks[names] = hunks.get(names, "") + (f"@@{body}\n" if marker else "")
    for file in files:
        diff = hunks.get(f"{_quoted('a/' + (file.old_path or file.path))} {_quoted('b/' + file.path)}", "")
        fits = len(diff) <= budget.characters
        budget.characters -= len(diff) if fits else 0
        yield file.model_copy(update={"diff": diff} if fits else {"not_drawn": "huge"})


def _quoted(path: str) -> str:
    """The path as git writes it in a patch's header."""
    escaped = re.sub(r'[\x00-\x1f\x7f"\\]', lambda m: "\\" + _ESCAPES.get(m[0], f"{ord(m[0]):03o}"), path)
    return path if escaped == path else f'"{escaped}"'
