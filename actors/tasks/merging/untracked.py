"""Untracked files that nobody chose to commit, and that a merge must not take along."""

import filecmp
import os
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from talkak.actors.common.git import git, git_fields, ignored_among
from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.wording import few_paths
from talkak.proto.errors import Refused

_REMEDY = "Delete that or ignore it in the task or, if it belongs in the repo, `git add` it there."


async def refuse_private_files(task: Checkout, source: Checkout, base: str, included: Collection[str]) -> None:
    listed = await git_fields(task.root, "ls-files", "-z", "--others", "--exclude-standard")
    if not (new := [path for path in listed if not path.endswith("/") and path not in included]):
        return
    if ignored := await _ignored_by(task, base, new):
        raise Refused(f"The base ignores {few_paths(ignored)}, which the task does not ignore. {_REMEDY}")
    if copies := _copies(task.root, new, (root / path for root in (source.root, task.root) for path in included)):
        raise Refused(
            f"A file that .worktreeinclude only lent has been copied or moved to {few_paths(copies)}. {_REMEDY}"
        )


async def _ignored_by(task: Checkout, commit: str, paths: list[str]) -> list[str]:
    """git reads ignore rules only from disk, so those of `commit` are laid out in an empty folder."""
    wanted = {str(parent / ".gitignore") for path in paths for parent in Path(path).parents}
    with tempfile.TemporaryDirectory(prefix="talkak-ignore-") as folder:
        for entry in await git_fields(task.root, "ls-tree", "-r", "-z", commit):
            details, _, path = entry.partition("\t")
            if path in wanted and details.startswith("100"):
                rules = await git(task.root, "cat-file", "blob", details.split()[2], errors="surrogateescape")
                Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, path).write_bytes(os.fsencode(rules))
        flags = (f"--git-dir={task.git_dir}", "--work-tree=.")
        return await ignored_among(folder, paths, flags, {"GIT_INDEX_FILE": f"{folder}/.git-no-index"})


def _copies(root: Path, paths: list[str], originals: Iterable[Path]) -> list[str]:
    by_size = defaultdict(list)
    for original in originals:
        if size := _size(original):
            by_size[size].append(original)
    filecmp.clear_cache()
    return [
        path
        for path in paths
        if any(filecmp.cmp(root / path, original, shallow=False) for original in by_size.get(_size(root / path), ()))
    ]


def _size(file: Path) -> int:
    return file.stat().st_size if file.is_file() else 0
