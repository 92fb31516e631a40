"""The commit behind a line of a file on disk.

git is asked only about HEAD: to blame the working tree it would run the repo's clean filters.
"""

import ast
import asyncio
import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from talkak.actors.common.checkouts import common_dir, no_climbing, shallow_boundary
from talkak.actors.common.git import GitFailed, git
from talkak.proto.errors import NotFound
from talkak.proto.messages.commits import LATEST_TIME

MAX_COMPARED_LINES = 20_000


@dataclass(frozen=True)
class Blame:
    commit: str
    title: str
    author: str
    at: float
    path: str  # this field and the next two are as they were in that commit
    lines: list[str]
    index: int
    since: float | None  # the line was written after this; None if a rebase hides when


def split_lines(text: str) -> list[str]:
    """Split text into lines as git and editors count them."""
    return (
        [line.removesuffix("\r") for line in text.removeprefix("\ufeff").removesuffix("\n").split("\n")] if text else []
    )


class Blamer:
    def __init__(self, checkout: Path, file: Path) -> None:
        self._checkout, self._path = checkout, str(file.relative_to(checkout))

    async def blame(self, lines: Sequence[str], index: int) -> Blame:
        """The commit that made a line. Raises `NotFound`, with the reason, if none is known."""
        # Mostly the file is as committed, so both run at once.
        committed, report = await asyncio.gather(self._lines("HEAD", self._path), self._report(index))
        position = await asyncio.to_thread(line_before, committed, lines, index)
        if position is None:
            raise NotFound("The line is not committed.")
        first, *rest = (report if position == index else await self._report(position)).split("\n")
        if not first:
            raise NotFound("git cannot blame the file. Its history may not have been fetched.")
        commit, number = first.split()[:2]
        fields = dict(line.partition(" ")[::2] for line in rest if not line.startswith("\t"))
        if commit in self._boundary():
            raise NotFound("The line is older than this shallow clone. Run `git fetch --unshallow`.")
        path = _unquoted(fields["filename"])
        at, authored = min(float(fields["committer-time"]), LATEST_TIME), float(fields["author-time"])
        then = await self._lines(commit, path)
        if int(number) > len(then):
            raise NotFound("git cannot read the file as it was in its commit.")
        # A file that the commit made has no `previous`, and git would search the whole history for one.
        before = await self.last_changed(f"{commit}^", path) if "previous" in fields else 0
        since = before if before <= authored else None
        return Blame(commit, fields["summary"], fields["author"], at, path, then, int(number) - 1, since)

    async def last_changed(self, revision: str = "HEAD", path: str = "") -> float:
        """When the file's last commit up to `revision` was written; 0 if it has none."""
        return float(
            await self._git("log", "--no-show-signature", "-1", "--format=%at", revision, "--", path or self._path) or 0
        )

    async def _report(self, index: int) -> str:
        line = f"{index + 1},+1"
        options = ("--porcelain", "--no-textconv", "--encoding=UTF-8", "-L", line)
        return await self._git("blame", *options, "HEAD", "--", self._path)

    async def _lines(self, commit: str, path: str) -> list[str]:
        return split_lines(await self._git("cat-file", "blob", f"{commit}:{path}"))

    async def _git(self, *arguments: str) -> str:
        try:
            return await git(self._checkout, *arguments, env=no_climbing(self._checkout), seconds=100)
        except GitFailed:
            return ""

    def _boundary(self) -> list[str]:
        common = common_dir(self._checkout)
        return shallow_boundary(common) if common else []


def _unquoted(name: str) -> str:
    """git writes a name with a quote, a backslash or a control character as a C string."""
    return str(ast.literal_eval(name)) if name.startswith('"') else name


def line_before(old: Sequence[str], new: Sequence[str], index: int) -> int | None:
    """Where `new[index]` was in `old`; None if it is new."""
    most = min(len(old), len(new))
    head = next((n for n in range(most) if old[n] != new[n]), most)
    if index < head:
        return index
    tail = next((n for n in range(most - head) if old[-1 - n] != new[-1 - n]), most - head)
    if index >= len(new) - tail:
        return index + len(old) - len(new)
    old_middle, new_middle = old[head : len(old) - tail], new[head : len(new) - tail]
    if len(old_middle) + len(new_middle) > MAX_COMPARED_LINES:
        once = old.count(new[index]) == new.count(new[index]) == 1
        return old.index(new[index]) if once else None
    for was, now, size in difflib.SequenceMatcher(None, old_middle, new_middle).get_matching_blocks():
        if now <= index - head < now + size:
            return index - now + was
    return None
