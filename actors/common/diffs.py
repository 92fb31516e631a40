"""Reads `git diff` into a list of files with their hunks, within limits of size."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from talkak.actors.common.git import NO_DRIVERS, git
from talkak.proto.messages.tasks import ChangedFile

MAX_FILE_BYTES = 2_000_000
MAX_FILE_LINES = 20_000
MAX_DRAWN_FILES = 2_000
MAX_DRAWN_LINES = 100_000
MAX_DRAWN_CHARACTERS = 4_000_000

# WORKAROUND: git 2.39 crashes on a sparse index with an intent-to-add entry outside its cone.
FULL_INDEX = ("-c", "index.sparse=false")
DIFF = (
    *FULL_INDEX,
    *("-c", f"core.bigFileThreshold={MAX_FILE_BYTES}", "-c", "diff.suppressBlankEmpty=false", "diff", *NO_DRIVERS),
    *("--no-color", "--find-renames", "--ignore-submodules=dirty", "--submodule=short"),
)
_STATUS = {"A": "added", "D": "deleted", "R": "renamed"}
_KINDS = {"100644": "a plain file", "100755": "executable", "120000": "a symbolic link", "160000": "a submodule"}
_ESCAPES = dict(zip('\a\b\t\n\v\f\r"\\', 'abtnvfr"\\', strict=True))


@dataclass
class DiffBudget:
    """What one review may still draw."""

    files: int = MAX_DRAWN_FILES
    lines: int = MAX_DRAWN_LINES
    characters: int = MAX_DRAWN_CHARACTERS
    whole_bytes: int = 0  # of the files that are also given with all their lines

    @staticmethod
    def of(*, whole: bool) -> "DiffBudget":
        return DiffBudget(whole_bytes=MAX_DRAWN_CHARACTERS * whole)


async def diff_files(
    folder: Path,
    compared: Sequence[str],
    parts: Sequence[str],
    env: Mapping[str, str],
    budget: DiffBudget,
    size_of: Callable[[str], int],
) -> list[ChangedFile]:
    """`compared` is one commit, to compare the files with, or two trees. `size_of` tells a file's new size."""
    listing = await git(folder, *DIFF, "--raw", "--numstat", "-z", *compared, "--", *parts, env=env)
    files = list(_within_limits(_parse_listing(listing), budget, size_of))
    drawn = [path for file in files if not file.not_drawn for path in (file.path, file.old_path) if path]
    if not drawn:
        return files
    only = drawn if any(file.not_drawn == "huge" for file in files) else parts

    async def hunks(context: int, paths: Sequence[str]) -> dict[str, str]:
        form = (f"--unified={context}", "--src-prefix=a/", "--dst-prefix=b/")
        return _by_names(await git(folder, *DIFF, *form, *compared, "--", *paths, env=env)) if paths else {}

    files = list(_with_hunks(files, await hunks(3, only), budget))
    wholes = await hunks(MAX_FILE_BYTES, list(_paths_to_give_whole(files, budget, size_of)))
    return [file.model_copy(update={"whole": wholes.get(_names(file), "")}) for file in files] if wholes else files


def _paths_to_give_whole(files: list[ChangedFile], budget: DiffBudget, size_of: Callable[[str], int]) -> Iterator[str]:
    """The diff of an added or a deleted file is whole already."""
    for file in files if budget.whole_bytes else ():
        if file.diff and file.status in ("modified", "renamed") and (size := size_of(file.path)) <= budget.whole_bytes:
            budget.whole_bytes -= size
            yield from filter(None, (file.path, file.old_path))


def _parse_listing(listing: str) -> Iterator[ChangedFile]:
    """With -z, git prints every --raw record and then every --numstat record, in one order."""
    fields, described = iter(listing.split("\0")[:-1]), []
    counts: list[list[str]] = []
    for field in fields:
        if field.startswith(":"):
            letter = field.rpartition(" ")[2][0]
            old_path, notes = next(fields) if letter == "R" else None, _mode_notes(*field[1:].split()[:2])
            described.append((_STATUS.get(letter, "modified"), old_path, next(fields), notes))
        else:
            added, removed, path = field.split("\t", 2)
            counts.append([path or (next(fields), next(fields))[1], added, removed])
    by_path = {path: (added, removed) for path, added, removed in counts}
    for status, old_path, path, notes in described:
        if path in by_path:
            added, removed = by_path[path]
            sizes = {"not_drawn": "binary"} if added == "-" else {"added": added, "removed": removed}
            yield ChangedFile.model_validate(
                {"path": path, "status": status, "old_path": old_path, "notes": notes} | sizes
            )


def _mode_notes(old: str, new: str) -> list[str]:
    if new == "120000":
        return ["It is a symbolic link to the path that is shown."]
    if old in (new, "000000") or new == "000000":
        return []
    return [f"It was {_KINDS.get(old, old)}, and is now {_KINDS.get(new, new)}."]


def _ending_notes(diff: str) -> list[str]:
    old, new = (bool(re.search(rf"(?m)^\{sign}.*\r$", diff)) for sign in "-+")
    both_sides = "\n-" in diff and "\n+" in diff
    return [f"Its changed lines now end in {'CRLF' if new else 'LF'}."] if old != new and both_sides else []


def _within_limits(
    files: Iterator[ChangedFile], budget: DiffBudget, size_of: Callable[[str], int]
) -> Iterator[ChangedFile]:
    for file in files:
        lines = file.added + file.removed
        if file.not_drawn:  # git calls a file past the threshold binary
            huge = size_of(file.path) > MAX_FILE_BYTES
        else:
            huge = lines > min(budget.lines, MAX_FILE_LINES) or budget.files <= 0
        budget.files -= 1
        budget.lines -= 0 if huge else lines
        yield file.model_copy(update={"not_drawn": "huge"}) if huge else file


def _by_names(patch: str) -> dict[str, str]:
    hunks: dict[str, str] = {}
    for part in f"\n{patch}".removesuffix("\n").split("\ndiff --git ")[1:]:
        names, _, rest = part.partition("\n")
        _, marker, body = rest.partition("\n@@")
        hunks[names] = hunks.get(names, "") + (f"@@{body}\n" if marker else "")
    return hunks


def _names(file: ChangedFile) -> str:
    return f"{_quoted('a/' + (file.old_path or file.path))} {_quoted('b/' + file.path)}"


def _with_hunks(files: list[ChangedFile], hunks: Mapping[str, str], budget: DiffBudget) -> Iterator[ChangedFile]:
    for file in files:
        diff = hunks.get(_names(file), "")
        fits = len(diff) <= budget.characters
        budget.characters -= len(diff) if fits else 0
        notes = [*file.notes, *(_ending_notes(diff) if "\r" in diff else ())]
        yield file.model_copy(update={"diff": diff, "notes": notes} if fits else {"not_drawn": "huge"})


def _quoted(path: str) -> str:
    """The path as git writes it in a patch's header."""
    escaped = re.sub(r'[\x00-\x1f\x7f"\\]', lambda m: "\\" + _ESCAPES.get(m[0], f"{ord(m[0]):03o}"), path)
    return path if escaped == path else f'"{escaped}"'
