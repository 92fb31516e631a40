"""Merges a task into its base, and removes its worktree without losing work."""

import shlex
import time
from pathlib import Path

from talkak.actors.common.git import GitFailed, git
from talkak.actors.workspace.tasks.checkout import Checkout, worktrees_of
from talkak.proto.errors import NotFound, Refused
from talkak.proto.messages.tasks import Merge, Removal
from talkak.proto.messages.workspace import Worktree

_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
# Saving must work for a user who has told git no name.
_SAVER = {
    f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in (("NAME", "Talkak"), ("EMAIL", ""))
}


async def checkout_of(worktree: Worktree) -> Checkout:
    checkout = await Checkout.around(worktree.path)
    if checkout is None or checkout.root != Path(worktree.path):
        raise NotFound(
            f"The worktree of {worktree.name} is gone from {worktree.path}. Clear it with `talkak task remove`."
        )
    return checkout


async def merge(worktree: Worktree) -> Merge:
    """The merge is worked out in the object store; no file or ref changes until it is known to be clean."""
    checkout = await checkout_of(worktree)
    base, head = await checkout.commit(f"refs/heads/{worktree.base}"), await checkout.commit()
    if base is None or head is None:
        raise NotFound(f"There is no branch {worktree.base} to merge into. Merge {worktree.name} with git.")
    if any((checkout.git_dir / marker).exists() for marker in _UNFINISHED):
        raise Refused(f"A merge or rebase is unfinished in {worktree.path}. Finish or abort it first.")
    work, tree = head, await _working_tree(checkout)
    if tree != await checkout.ask("rev-parse", "HEAD^{tree}"):
        work = await _commit(checkout, tree, [head], f"Finish {worktree.name}")
    fork = await checkout.fork_point(base, work)
    if fork == work:
        raise Refused(f"{worktree.base} already has all of {worktree.name}. Remove the task with `talkak task remove`.")
    merged = work
    if fork != base:
        trial = await git(checkout.root, "merge-tree", "--write-tree", "-z", "--name-only", base, work, ok=(0, 1))
        tree, *conflicts = trial.split("\0\0")[0].rstrip("\0").split("\0")
        if "\0\0" in trial:  # only a conflict has a section of messages
            return Merge(task=worktree.name, base=worktree.base, conflicts=conflicts or ["(a renamed folder)"])
        merged = await _commit(checkout, tree, [base, work], f"Merge branch '{worktree.name}' into {worktree.base}")
    await _advance(checkout, worktree.base, base, merged)
    if work != head:
        await git(checkout.root, "update-ref", "-m", "talkak: merged", "HEAD", work, head)
        await git(checkout.root, "reset", "--quiet")
    return Merge(task=worktree.name, base=worktree.base, commit=merged)


def conflict_prompt(result: Merge) -> str:
    files = "".join(f"\n- {path}" for path in result.conflicts)
    return (
        f"This branch conflicts with {result.base} in:{files}\n"
        f"Commit your work, merge {result.base} into this branch, resolve the conflicts so that both sides keep "
        "their intent, run the tests, and commit."
    )


async def remove(worktree: Worktree) -> Removal:
    repo = await Checkout.around(worktree.repo)
    if repo is None:
        advice = f"Its repo is gone from {worktree.repo}, so {worktree.path} was left as it is."
        return Removal(task=worktree.name, saved_as=None, branch_kept=False, advice=advice)
    listed = next((entry for entry in await worktrees_of(repo.root) if entry["worktree"] == worktree.path), None)
    work = await repo.commit(listed["HEAD"]) if listed else None
    if listed and Path(worktree.path).exists():
        work = await _snapshot(await checkout_of(worktree), work, worktree.name)
    base = await repo.base_tip(worktree.base)

    async def is_merged(commit: str) -> bool:
        return base is not None and await repo.fork_point(base, commit) == commit

    saved = None
    if work and not await is_merged(work):
        saved = f"refs/talkak/saved/{time.strftime('%Y%m%d-%H%M%S')}-{work[:7]}/{worktree.name}"
        await git(repo.root, "update-ref", saved, work)
    if listed:
        await git(repo.root, "worktree", "remove", "--force", worktree.path, seconds=500)
    tip = await repo.commit(f"refs/heads/{worktree.name}")
    in_use = any(entry.get("branch") == f"refs/heads/{worktree.name}" for entry in await worktrees_of(repo.root))
    kept = tip is not None and (in_use or not await is_merged(tip))
    if tip and not kept:
        await git(repo.root, "update-ref", "-d", f"refs/heads/{worktree.name}", tip)
    return Removal(task=worktree.name, saved_as=saved, branch_kept=kept, advice=_advice(worktree, saved, kept))


def _advice(worktree: Worktree, saved: str | None, branch_kept: bool) -> str:
    branch = f"The branch {worktree.name} is kept. " if branch_kept else ""
    if saved is None:
        return branch.strip() or f"{worktree.base} has all of its work."
    restore = shlex.join(["git", "-C", worktree.repo, "worktree", "add", "--detach", worktree.path, saved])
    return f"{branch}Its work is saved. To get it back: {restore}"


async def _working_tree(checkout: Checkout) -> str:
    with checkout.scratch_index() as index:
        await git(checkout.root, "add", "--all", env=index, seconds=500)
        return (await git(checkout.root, "write-tree", env=index)).strip()


async def _commit(checkout: Checkout, tree: str, parents: list[str], message: str, *, saving: bool = False) -> str:
    options = [part for parent in parents for part in ("-p", parent)]
    if not saving and await checkout.ask("config", "--bool", "commit.gpgSign") == "true":
        options.append("-S")
    env = _SAVER if saving else None
    return (await git(checkout.root, "commit-tree", *options, tree, stdin=f"{message}\n".encode(), env=env)).strip()


async def _snapshot(checkout: Checkout, head: str | None, name: str) -> str | None:
    """A commit of the files as they are, on top of one of what was staged, where those differ."""
    trees = [await _working_tree(checkout)]
    await _refuse_nested_work(checkout, trees[0])
    if not await git(checkout.root, "ls-files", "--unmerged"):
        with checkout.scratch_index() as index:
            trees.insert(0, (await git(checkout.root, "write-tree", env=index)).strip())
    for tree in trees:
        if head is None or tree != await checkout.ask("rev-parse", f"{head}^{{tree}}"):
            head = await _commit(checkout, tree, [head] if head else [], f"Uncommitted work of {name}", saving=True)
    return head


async def _refuse_nested_work(checkout: Checkout, tree: str) -> None:
    """A ref of this repo cannot hold what is in a submodule, or in a repo cloned inside the worktree."""
    for entry in (await git(checkout.root, "ls-tree", "-r", "-d", "-z", tree)).split("\0"):
        nested = checkout.root / entry.partition("\t")[2]
        if entry.startswith("160000") and (nested / ".git").exists():
            unpushed = await git(nested, "rev-list", "-1", "--all", "--not", "--remotes", "--tags")
            if unpushed or await git(nested, "status", "--porcelain"):
                raise Refused(f"{nested} is a repo with work that exists nowhere else. Push or move it first.")


async def _advance(checkout: Checkout, branch: str, old: str, new: str) -> None:
    holders = [w["worktree"] for w in await worktrees_of(checkout.root) if w.get("branch") == f"refs/heads/{branch}"]
    if not holders:
        await git(checkout.root, "update-ref", "-m", "talkak: merge", f"refs/heads/{branch}", new, old)
        return
    # Its files must follow the branch. A fast-forward keeps other edits and staged changes, or refuses whole.
    try:
        await git(holders[0], "merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", new)
    except GitFailed as error:
        raise Refused(f"Nothing was merged, as that would disturb {holders[0]}. {error}") from None
