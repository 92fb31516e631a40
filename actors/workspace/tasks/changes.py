"""What differs between a checkout's files and a commit, new files included."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager

from talkak.actors.common.git import NO_DRIVERS, git
from talkak.actors.workspace.tasks.checkout import Checkout
from talkak.proto.messages.tasks import ChangedFile

MAX_FILE_BYTES = 2_000_000
MAX_FILE_LINES = 20_000
MAX_DRAWN_FILES = 2_000
MAX_DRAWN_LINES = 100_000
MAX_DRAWN_CHARACTERS = 4_000_000

_DIFF = (
    *("-c", f"core.bigFileThreshold={MAX_FILE_BYTES}", "-c", "diff.suppressBlankEmpty=false", "diff", *NO_DRIVERS),
    *("--no-color", "--find-renames", "--ignore-submodules=dirty", "--submodule=short"),
)
_STATUS = {"A": "added", "D": "deleted", "R": "renamed"}
_ESCAPES = dict(zip('\a\b\t\n\v\f\r"\\', 'abtnvfr"\\', strict=True))


async def changed_paths(checkout: Checkout, base: str) -> set[str]:
    env = await checkout.without_filters()
    with checkout.scratch_index() as index:
        tracked, new = await asyncio.gather(
            git(checkout.root, *_DIFF, "--no-renames", "--name-only", "-z", base, "--", env=env | index),
            git(checkout.root, "ls-files", "-z", "--others", "--exclude-standard"),
        )
    return set((tracked + new).split("\0")[:-1])


async def changed_files(checkout: Checkout, base: str) -> list[ChangedFile]:
    async with _with_new_files(checkout) as env:
        listing = await git(checkout.root, *_DIFF, "--raw", "--numstat", "-z", base, "--", env=env)
        files = list(_within_limits(checkout, _parse_listing(listing)))
        drawn = [path for file in files if not file.not_drawn for path in (file.path, file.old_path) if path]
        if not drawn:
            return files
        only = drawn if any(file.not_drawn == "huge" for file in files) else []
        patch = await git(
            checkout.root, *_DIFF, "--unified=3", "--src-prefix=a/", "--dst-prefix=b/", base, "--", *only, env=env
        )
    return list(_with_hunks(files, patch))


@asynccontextmanager
async def _with_new_files(checkout: Checkout) -> AsyncIterator[dict[str, str]]:
    filters_off = await checkout.without_filters()
    with checkout.scratch_index() as index:
        # An empty repo inside the checkout cannot be added, and must not hide the rest.
        await git(checkout.root, "add", "--intent-to-add", "--ignore-errors", ".", env=filters_off | index, ok=(0, 1))
        yield filters_off | index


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


def _within_limits(checkout: Checkout, files: Iterator[ChangedFile]) -> Iterator[ChangedFile]:
    room = MAX_DRAWN_LINES
    for number, file in enumerate(files):
        lines, on_disk = file.added + file.removed, checkout.root / file.path
        if file.not_drawn:  # git calls a file past the threshold binary
            huge = on_disk.is_file() and on_disk.stat().st_size > MAX_FILE_BYTES
        else:
            huge = lines > min(room, MAX_FILE_LINES) or number >= MAX_DRAWN_FILES
        room -= 0 if huge else lines
        yield file.model_copy(update={"not_drawn": "huge"}) if huge else file


def _with_hunks(files: list[ChangedFile], patch: str) -> Iterator[ChangedFile]:
    hunks: dict[str, str] = {}
    for part in f"\n{patch}".removesuffix("\n").split("\ndiff --git ")[1:]:
        names, _, rest = part.partition("\n")
        _, marker, body = rest.partition("\n@@")
        hunks[names] = hunks.get(names, "") + (f"@@{body}\n" if marker else "")
    room = MAX_DRAWN_CHARACTERS
    for file in files:
        diff = hunks.get(f"{_quoted('a/' + (file.old_path or file.path))} {_quoted('b/' + file.path)}", "")
        fits = len(diff) <= room
        room -= len(diff) if fits else 0
        yield file.model_copy(update={"diff": diff} if fits else {"not_drawn": "huge"})


def _quoted(path: str) -> str:
    """As git writes a path in a patch's header."""
    escaped = re.sub(r'[\x00-\x1f\x7f"\\]', lambda m: "\\" + _ESCAPES.get(m[0], f"{ord(m[0]):03o}"), path)
    return path if escaped == path else f'"{escaped}"'
