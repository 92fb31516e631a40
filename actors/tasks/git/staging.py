"""Turns a worktree's files into a tree and a commit, through a copy of its index. No ref or file changes."""

from collections.abc import Collection, Mapping, Sequence

from talkak.actors.common.git import git, git_fields, nul_separated
from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.git.user_git import user_git

# A private commit must succeed for a user who has told git no name.
_TALKAK = {
    f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in (("NAME", "Talkak"), ("EMAIL", ""))
}


async def stage_all(checkout: Checkout, index: Mapping[str, str], left_out: Collection[str]) -> tuple[str, list[str]]:
    """Like `git add --all`, but for new files in `left_out` and nested repos. Returns the tree and those repos."""
    await user_git(checkout.root, "add", "--update", "--sparse", env=index)
    new = await git_fields(checkout.root, "ls-files", "-z", "--others", "--exclude-standard", env=index)
    if files := [path for path in new if not path.endswith("/") and path not in left_out]:
        add = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        await user_git(checkout.root, *add, stdin=nul_separated(files), env=index)
    tree = (await git(checkout.root, "write-tree", env=index)).strip()
    return tree, [path.removesuffix("/") for path in new if path.endswith("/")]


async def private_commit(
    checkout: Checkout, tree: str, parents: Sequence[str], message: str, env: Mapping[str, str] = {}
) -> str:
    """A commit in Talkak's name, which is never put on a branch."""
    options = [part for parent in parents for part in ("-p", parent)]
    return (await git(checkout.root, "commit-tree", *options, "-m", message, tree, env={**env, **_TALKAK})).strip()
