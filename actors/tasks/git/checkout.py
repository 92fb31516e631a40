"""Questions about one git checkout. None of them changes it."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from talkak.actors.common.checkouts import borrows_repo
from talkak.actors.common.git import GitFailed, git, git_fields
from talkak.actors.common.grants import GrantedFolders

GITLINK = "160000"  # the mode of a submodule's entry in a tree


@dataclass(frozen=True)
class Difference:
    """One path that differs between two trees. The side that lacks it has a mode of zeros."""

    path: str
    old_mode: str
    new_mode: str
    old_id: str
    new_id: str


@dataclass(frozen=True)
class Checkout:
    root: Path
    git_dir: Path
    repo: Path  # the git folder that all worktrees of one repo share
    parts: tuple[str, ...] = field(default=(".",), compare=False)  # the folders in it that may be read

    @staticmethod
    async def granted(folder: Path | str, grants: GrantedFolders) -> "Checkout | None":
        """The checkout around a granted folder. If it begins above the grant, `parts` names what is granted of it."""
        if grants.owner(str(folder)) is None or (found := await Checkout.around(folder)) is None:
            return None
        parts = grants.readable_parts(str(found.root), str(folder))
        return replace(found, parts=parts) if parts else None

    @staticmethod
    async def at(root: Path | str) -> "Checkout | None":
        """The checkout whose top is this very folder."""
        found = await Checkout.around(root) if os.path.lexists(Path(root, ".git")) else None
        return found if found and found.root == Path(root) else None

    @staticmethod
    async def around(folder: Path | str) -> "Checkout | None":
        asked = ("--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir")
        try:
            paths = (await git(folder, "rev-parse", *asked)).removesuffix("\n").split("\n")
        except GitFailed:
            return None
        if len(paths) != 3 or borrows_repo(Path(paths[0])):
            return None
        root, git_dir, repo = (Path(path).resolve() for path in paths)
        return Checkout(root, git_dir, repo)

    @property
    def whole(self) -> bool:
        return self.parts == (".",)

    async def ask(self, *arguments: str) -> str | None:
        """One line of output, or None where git says no by exiting with 1."""
        return (await git(self.root, *arguments, ok=(0, 1))).strip() or None

    async def commit(self, name: str = "HEAD") -> str | None:
        return await self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")

    async def branch(self) -> str | None:
        ref = await self.ask("symbolic-ref", "--quiet", "HEAD")
        return ref and ref.removeprefix("refs/heads/")

    async def base_tip(self, base: str) -> str | None:
        return await self.commit(base_ref(base))

    async def fork_point(self, first: str, second: str) -> str | None:
        return await self.ask("merge-base", first, second)

    async def holds(self, branch: str, commit: str) -> bool:
        tip = await self.base_tip(branch)
        return tip is not None and await self.fork_point(tip, commit) == commit

    async def differences(self, old: str, new: str) -> list[Difference]:
        fields = await git_fields(self.root, "diff-tree", "-r", "-z", "--ignore-submodules=none", old, new)
        return [Difference(path, *raw[1:].split()[:4]) for raw, path in zip(fields[::2], fields[1::2], strict=True)]

    async def submodules(self) -> dict[str, "Checkout"]:
        """The submodules that are checked out, by path."""
        if not (self.root / ".gitmodules").exists():
            return {}
        entries = await git_fields(self.root, "ls-files", "-z", "--stage", "--", *self.parts)
        paths = [entry.partition("\t")[2] for entry in entries if entry.startswith(GITLINK)]
        return {path: inner for path in paths if (inner := await Checkout.at(self.root / path))}

    async def is_dirty(self) -> bool:
        asked = ("status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none")
        return bool(await git(self.root, *asked, seconds=500))

    async def empty_tree(self) -> str:
        return (await git(self.root, "hash-object", "-t", "tree", os.devnull)).strip()

    @contextmanager
    def scratch_index(self) -> Iterator[dict[str, str]]:
        """Variables that point git at a copy of the index, so that the real one is never written or locked."""
        with tempfile.TemporaryDirectory(prefix="talkak-index-") as folder:
            yield self.copy_index(Path(folder, "index"))

    def copy_index(self, copy: Path) -> dict[str, str]:
        if (self.git_dir / "index").exists():
            # The copy keeps the index's time, by which git tells which files it must read again.
            shutil.copy2(self.git_dir / "index", copy)
        return {"GIT_INDEX_FILE": str(copy)}


def base_ref(base: str) -> str:
    """A task's base is a branch, or a commit if it began on none."""
    return base if re.fullmatch(r"[0-9a-f]{40,64}", base) else f"refs/heads/{base}"


async def worktrees_of(folder: Path | str) -> list[dict[str, str]]:
    """The worktrees that git lists. Each has the keys `worktree` and `HEAD`, and `branch` if it is on one."""
    records = (await git(folder, "worktree", "list", "--porcelain", "-z")).split("\0\0")
    return [dict(line.partition(" ")[::2] for line in record.split("\0")) for record in records if record]
