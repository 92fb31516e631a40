"""Tries to merge two worktrees' versions of one file. It writes to neither, nor to the repo."""

import os
import tempfile
from pathlib import Path

from talkak.actors.common.git import GitFailed, git
from talkak.actors.tasks.git.checkout import Checkout


async def conflicts(first: Checkout, second: Checkout, path: str) -> bool | None:
    """True if the two versions conflict. None if only one of the checkouts changed the file."""
    ours, theirs = _content(first.root / path), _content(second.root / path)
    heads = [await first.commit(), await second.commit()]
    fork = heads[0] and heads[1] and await first.fork_point(heads[0], heads[1])
    blob = fork and await first.ask("rev-parse", "--verify", "--quiet", f"{fork}:{path}")
    with tempfile.TemporaryDirectory(prefix="talkak-merge-") as folder:
        base = None
        if blob:
            # Through a file, because the bytes need not be text.
            name = await git(folder, f"--git-dir={first.repo}", "unpack-file", blob)
            base = Path(folder, name.strip()).read_bytes()
        if base in (ours, theirs):
            return None
        if ours == theirs:
            return False
        if ours is None or theirs is None:
            return True
        for name, content in (("ours", ours), ("base", base or b""), ("theirs", theirs)):
            Path(folder, name).write_bytes(content)
        try:
            await git(folder, "merge-file", "--quiet", "ours", "base", "theirs")
        except GitFailed:
            return True
    return False


def _content(path: Path) -> bytes | None:
    if path.parent.resolve() != path.parent:  # behind a link, which git does not follow and which may leave the grant
        return None
    if path.is_symlink():
        return os.fsencode(path.readlink())
    return path.read_bytes() if path.is_file() else None
