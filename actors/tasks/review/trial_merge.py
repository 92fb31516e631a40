"""Tries to merge two worktrees' versions of one file. It writes to neither, nor to the repo."""

import os
import tempfile
from pathlib import Path

from talkak.actors.common.git import GitFailed, git
from talkak.actors.tasks.git.checkout import Checkout


class TrialMerges:
    """It remembers what git told it, as each file is in many pairs. Make one for each look."""

    def __init__(self) -> None:
        self._heads: dict[Checkout, str | None] = {}
        self._forks: dict[tuple[str, str], str | None] = {}
        self._originals: dict[tuple[str, str], bytes | None] = {}

    async def conflicts(self, first: Checkout, second: Checkout, path: str) -> bool | None:
        """True if the two versions conflict. None if only one of the checkouts changed the file."""
        ours, theirs = _content(first.root / path), _content(second.root / path)
        base = await self._original(first, fork, path) if (fork := await self._fork(first, second)) else None
        if base in (ours, theirs):
            return None
        if ours == theirs:
            return False
        if ours is None or theirs is None:
            return True
        with tempfile.TemporaryDirectory(prefix="talkak-merge-") as folder:
            for name, content in (("ours", ours), ("base", base or b""), ("theirs", theirs)):
                Path(folder, name).write_bytes(content)
            try:
                await git(folder, "merge-file", "--quiet", "ours", "base", "theirs")
            except GitFailed:
                return True
        return False

    async def _fork(self, first: Checkout, second: Checkout) -> str | None:
        for side in {first, second} - self._heads.keys():
            self._heads[side] = await side.commit()
        one, other = self._heads[first], self._heads[second]
        if one and other and (one, other) not in self._forks:
            self._forks[one, other] = await first.fork_point(one, other)
        return self._forks[one, other] if one and other else None

    async def _original(self, checkout: Checkout, commit: str, path: str) -> bytes | None:
        if (commit, path) not in self._originals:
            try:
                text = await git(checkout.root, "cat-file", "blob", f"{commit}:{path}", errors="surrogateescape")
                self._originals[commit, path] = text.encode(errors="surrogateescape")
            except GitFailed:  # the commit has no such file
                self._originals[commit, path] = None
        return self._originals[commit, path]


def _content(path: Path) -> bytes | None:
    if path.parent.resolve() != path.parent:  # behind a link, which git does not follow and which may leave the grant
        return None
    if path.is_symlink():
        return os.fsencode(path.readlink())
    return path.read_bytes() if path.is_file() else None
