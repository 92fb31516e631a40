"""Questions about one git checkout. None of them changes it."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from talkak.actors.common.git import GitFailed, git


@dataclass(frozen=True)
class Checkout:
    root: Path
    git_dir: Path
    repo: Path  # the git folder that all worktrees of one repo share

    @staticmethod
    async def around(folder: Path | str) -> "Checkout | None":
        asked = ("--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir")
        try:
            paths = (await git(folder, "rev-parse", *asked)).removesuffix("\n").split("\n")
        except GitFailed:
            return None
        return Checkout(*(Path(path).resolve() for path in paths)) if len(paths) == 3 else None

    async def ask(self, *arguments: str) -> str | None:
        """One line of output, or None where git says no by exiting with 1."""
        return (await git(self.root, *arguments, ok=(0, 1))).strip() or None

    async def commit(self, name: str = "HEAD") -> str | None:
        return await self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")

    async def branch(self) -> str | None:
        ref = await self.ask("symbolic-ref", "--quiet", "HEAD")
        return ref and ref.removeprefix("refs/heads/")

    async def base_tip(self, base: str) -> str | None:
        """A task's base is a branch, or a commit if it began on none."""
        return await self.commit(base if re.fullmatch(r"[0-9a-f]{40,64}", base) else f"refs/heads/{base}")

    async def fork_point(self, first: str, second: str) -> str | None:
        return await self.ask("merge-base", first, second)

    async def empty_tree(self) -> str:
        return (await git(self.root, "hash-object", "-t", "tree", os.devnull)).strip()

    async def without_filters(self) -> dict[str, str]:
        """Variables that keep git from running the filters in the repo's own config as it reads the working tree."""
        fields = (await git(self.root, "config", "-z", "--show-scope", "--name-only", "--list")).split("\0")
        own = (key for scope, key in zip(fields[::2], fields[1::2], strict=False) if scope in ("local", "worktree"))
        drivers = {key.rpartition(".")[0] for key in own if key.startswith("filter.")}
        keys = [f"{driver}.{name}" for driver in drivers for name in ("clean", "smudge", "process", "required")]
        variables = {"GIT_CONFIG_COUNT": str(len(keys))}
        for number, key in enumerate(keys):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": ""}
        return variables

    @contextmanager
    def scratch_index(self) -> Iterator[dict[str, str]]:
        """Variables that point git at a copy of the index, so that the real one is never written or locked."""
        with tempfile.TemporaryDirectory(prefix="talkak-index-") as folder:
            copy = Path(folder, "index")
            if (self.git_dir / "index").exists():
                # With its time: git compares that to tell which files it must read again.
                shutil.copy2(self.git_dir / "index", copy)
            yield {"GIT_INDEX_FILE": str(copy)}


async def worktrees_of(folder: Path | str) -> list[dict[str, str]]:
    """Each has the keys `worktree` and `HEAD`, and `branch` if it is on one."""
    records = (await git(folder, "worktree", "list", "--porcelain", "-z")).split("\0\0")
    return [dict(field.partition(" ")[::2] for field in record.split("\0")) for record in records if record]
