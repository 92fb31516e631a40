"""Temporary worktrees, in which hooks and checks see the merged files."""

import contextlib
import shutil
from collections.abc import AsyncIterator, Sequence

from talkak.actors.common.git import git
from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.merging.journal import Journal
from talkak.actors.tasks.worktrees.creating import check_out_submodules, share_crypt_keys
from talkak.actors.tasks.worktrees.scratch import discard, new_scratch
from talkak.proto.host.paths import Home


@contextlib.asynccontextmanager
async def empty_worktree(home: Home, source: Checkout, journal: Journal, branch: str) -> AsyncIterator[Checkout]:
    """A worktree that is on `branch`, and has no files yet.

    It is laid out as gitrepository-layout(5) says. With `git worktree add`, the repo would list it, and a crash
    would leave the branch reserved. Its git folder is inside the repo's, where the user's `includeIf` applies.
    """
    scratch, git_dir = new_scratch(home), journal.folder / "git"
    try:
        (folder := scratch / source.root.name).mkdir()
        (git_dir / "info").mkdir(parents=True)
        (git_dir / "commondir").write_text(f"{source.repo}\n")
        (git_dir / "HEAD").write_text(f"ref: refs/heads/{branch}\n")
        (folder / ".git").write_text(f"gitdir: {git_dir}\n")
        share_crypt_keys(source.repo, git_dir)
        if (source.repo / "reftable").is_dir():
            (git_dir / "reftable").mkdir()
            await git(folder, "symbolic-ref", "HEAD", f"refs/heads/{branch}")
        yield Checkout(folder, git_dir, source.repo)
    finally:
        shutil.rmtree(git_dir, ignore_errors=True)
        discard(scratch)


async def fill(copy: Checkout, journal: Journal, tree: str, with_submodules: Sequence[Checkout]) -> None:
    """Stage `tree` and write its files. Each submodule comes from the first of the checkouts that has its commit."""
    await journal.git(copy.root, "read-tree", "--reset", "-u", "--no-recurse-submodules", tree)
    for checkout in with_submodules:
        await check_out_submodules(checkout, copy.root, tree, optional=True)
