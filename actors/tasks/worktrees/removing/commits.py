"""The commits that would be lost with a worktree, and the refs that keep them."""

import time
from collections.abc import Collection, Mapping
from itertools import pairwise
from pathlib import Path

from talkak.actors.common.git import GitFailed, git, git_fields, nul_separated
from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.git.staging import private_commit, stage_all

SAVED = "refs/talkak/saved"
_OWN_REFS = ("refs/worktree", "refs/bisect", "refs/rewritten")  # each worktree has its own of these
_WITHOUT_FILES = ("--git-dir=.", "--work-tree=.")  # for a git that runs in a git folder whose checkout may be gone
_AUTOSTASH_FILES = ("rebase-merge/autostash", "rebase-apply/autostash")


async def snapshot(checkout: Checkout, index: Mapping[str, str], name: str, left_out: Collection[str]) -> str | None:
    """A commit of the files as they are, on top of one of what was staged, where those differ. It fills `index`."""
    head, trees = await checkout.commit(), []
    if not await git(checkout.root, "ls-files", "--unmerged"):
        trees.append((await git(checkout.root, "write-tree", env=index)).strip())
    trees.append((await stage_all(checkout, index, left_out))[0])
    for tree in trees:
        if head is None or tree != await checkout.ask("rev-parse", f"{head}^{{tree}}"):
            head = await private_commit(checkout, tree, [head] if head else [], f"Uncommitted work of {name}")
    return head


async def staged_work(repo: Checkout, git_dir: Path, name: str) -> str | None:
    """A commit of what was staged in a worktree whose folder is gone, or else its HEAD."""
    head = await repo.commit(f"worktrees/{git_dir.name}/HEAD")
    if not head or not (git_dir / "index").exists():
        return head
    with Checkout(git_dir, git_dir, repo.repo).scratch_index() as index:
        # No tree can hold a conflict, and both of its sides are in commits.
        unmerged = await git_fields(git_dir, *_WITHOUT_FILES, "ls-files", "-z", "--unmerged", env=index)
        paths = nul_separated({entry.partition("\t")[2] for entry in unmerged})
        await git(git_dir, *_WITHOUT_FILES, "update-index", "--force-remove", "-z", "--stdin", stdin=paths, env=index)
        tree = (await git(git_dir, *_WITHOUT_FILES, "write-tree", env=index)).strip()
    if tree == await repo.ask("rev-parse", f"{head}^{{tree}}"):
        return head
    return await private_commit(repo, tree, [head], f"Staged work of {name}")


async def stray_commits(git_dir: Path, work: str | None, also: Collection[str] = ()) -> list[str]:
    """Commits that only this worktree leads to: by a ref of its own, as an autostash, or as a HEAD that it left."""
    tips = [*also, *(await _ask_git_folder(git_dir, "for-each-ref", "--format=%(objectname)", *_OWN_REFS)).split()]
    tips += (await _ask_git_folder(git_dir, "rev-parse", "--verify", "--quiet", "MERGE_AUTOSTASH")).split()
    tips += [(git_dir / name).read_text().strip() for name in _AUTOSTASH_FILES if (git_dir / name).is_file()]
    if await _ask_git_folder(git_dir, "rev-parse", "--verify", "--quiet", "HEAD"):
        moves = (await _ask_git_folder(git_dir, "log", "--walk-reflogs", "--format=%H %gs", "HEAD", "--")).split("\n")[
            :-1
        ]
        tips += [left.split()[0] for move, left in pairwise(moves) if move.partition(" ")[2].startswith("checkout:")]
    stray: list[str] = []
    for tip in dict.fromkeys(tips):
        kept = ("--branches", "--tags", "--remotes", f"--glob={SAVED}", *stray, *([work] if work else []))
        if await _ask_git_folder(git_dir, "rev-list", "-1", "--objects", tip, "--not", *kept, "--"):
            stray.append(tip)
    return stray


async def has_own_commits(git_dir: Path, original: Path | None) -> bool:
    """True if a submodule's clone has a commit that is on no remote, nor in the `original` of the user's checkout."""
    own = await _ask_git_folder(git_dir, "rev-list", "--all", "--reflog", "--not", "--remotes")
    if not own or original is None:
        return bool(own)
    try:
        return bool(await _ask_git_folder(original, "rev-list", "-1", "--stdin", "--not", "--all", stdin=own.encode()))
    except GitFailed:  # it lacks one of them altogether
        return True


async def save(repo: Checkout, commit: str, name: str) -> str:
    ref = f"{SAVED}/{time.strftime('%Y%m%d-%H%M%S')}-{commit[:7]}/{name}"
    await git(repo.root, "update-ref", ref, commit)
    return ref


async def prune_saved(repo: Checkout, base: str) -> None:
    """Delete the saved refs whose work has reached the branch `base` since. No other saved ref is ever deleted."""
    if tip := await repo.commit(f"refs/heads/{base}"):
        spent = await git(repo.root, "for-each-ref", f"--merged={tip}", "--format=delete %(refname)", SAVED)
        await git(repo.root, "update-ref", "--stdin", stdin=spent.encode())


async def _ask_git_folder(git_dir: Path, *arguments: str, stdin: bytes = b"") -> str:
    return await git(git_dir, *_WITHOUT_FILES, *arguments, stdin=stdin, ok=(0, 1))
