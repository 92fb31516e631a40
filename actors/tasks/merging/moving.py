"""Moves the base forward to a commit, with the files of the checkout that has it, and undoes a move that broke off.

`target` is always the checkout that is on the base.
"""

import contextlib
import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from talkak.actors.common.git import GitFailed, git, git_fields, nul_separated
from talkak.actors.tasks.git.checkout import GITLINK, Checkout, Difference, worktrees_of
from talkak.actors.tasks.git.user_git import user_git
from talkak.actors.tasks.merging.journal import Journal, Progress
from talkak.actors.tasks.merging.unfinished import refuse_reserved_branch, refuse_unfinished
from talkak.actors.tasks.wording import few_paths
from talkak.proto.errors import Refused

Entries = dict[str, str]  # by path, a file's mode and object id


async def movable_checkout_on(task: Checkout, branch: str) -> Checkout | None:
    """The checkout that is on `branch`, if any. Raises if the branch must not move now."""
    refuse_reserved_branch(task.repo, branch)
    places = [w["worktree"] for w in await worktrees_of(task.root) if w.get("branch") == f"refs/heads/{branch}"]
    if not places:
        return None
    if len(places) > 1 or Path(places[0]) == task.root:
        raise Refused(f"{branch} is checked out in {' and '.join(places)}. Switch {places[-1]} to another branch.")
    # A submodule's checkout is listed by its git folder, from which git finds the files.
    if (target := await Checkout.around(places[0])) is None or target.repo != task.repo:
        raise Refused(f"{branch} is checked out in {places[0]}, which is missing. Run `git worktree prune`.")
    await refuse_unfinished(target)
    return target


async def refuse_overwriting(target: Checkout, old: str, new: str) -> list[str]:
    """Raise if the move would touch a file that holds anything of the user's. Returns the paths with no file now."""
    before, after = _sides(await target.differences(old, new))
    present = {path for path in before | after if _is_file(target.root, path)}
    edited = await _differing(target, {path: before[path] for path in present & before.keys()})
    staged = await _staged(target, old) & (before | after).keys()
    # On a disk that ignores case, a file that only changes case seems to be there already.
    renamed = {path.casefold() for path in before.keys() - after.keys()}
    untracked = {path for path in present - before.keys() if path.casefold() not in renamed}
    if own := edited | staged | untracked:
        raise Refused(
            f"It would overwrite your own {few_paths(own)} in {target.root}. Commit, stash or move that first."
        )
    return sorted(before.keys() - present)


async def move_base(task: Checkout, journals: Sequence[tuple[Journal, Progress]], old: str, new: str) -> None:
    """Every task's journal names the commit before the base moves. The first also follows git and the files."""
    journal, progress = journals[0]
    branch, target = progress.branch, await movable_checkout_on(task, progress.branch)
    if await task.base_tip(branch) != old:
        raise Refused(f"{branch} moved meanwhile. Merge again.")
    if target:
        progress.holder, progress.absent = (str(target.root), await refuse_overwriting(target, old, new))
        progress.moving_since = time.time()
    for each_journal, each in journals:
        each.old, each.new = old, new
        each_journal.write(each)
    if target is None:
        await journal.git(task.root, "update-ref", "-m", "talkak: merge", f"refs/heads/{branch}", new, old)
        return
    # Each option overrules a setting that would make this something other than a fast-forward.
    options = ("--ff-only", "--no-squash", "--commit", "--no-autostash", "--no-overwrite-ignore")
    await journal.git(target.root, "merge", "--quiet", *options, new)


async def submodule_notice(target: Checkout, old: str, new: str) -> str:
    """A sentence if the move has left a submodule behind. As with `git pull`, the user decides when it follows."""
    moved = {change.path: change.new_id for change in await target.differences(old, new) if change.new_mode == GITLINK}
    submodules = await target.submodules() if moved else {}
    behind = [path for path in moved.keys() & submodules.keys() if await submodules[path].commit() != moved[path]]
    return f" Run `git submodule update` in {target.root}, as {few_paths(behind)} has moved." if behind else ""


async def undo_move(journal: Journal, progress: Progress) -> None:
    """Restore what a broken-off move changed in the base's checkout. A file that was edited since stays as it is."""
    target = await Checkout.at(progress.holder) if progress.holder else None
    if not (target and progress.new and await target.commit() == progress.old):
        return
    before, after = _sides(await target.differences(progress.old, progress.new))
    present = {path for path in before | after if _is_file(target.root, path)}
    as_before = {path: before[path] for path in present & before.keys()}
    suspects = (present & after.keys()) - (as_before.keys() - await _differing(target, as_before))
    unlike_new = await _differing(target, {path: after[path] for path in suspects})
    for path in suspects:
        if path not in unlike_new or await _is_half_written(target, progress.new, path):
            (target.root / path).unlink()
    for path in after.keys() - before.keys():
        _remove_empty_folders(target.root, path)
    if await _staged(target, progress.old) & (before | after).keys():
        await journal.git(target.root, "read-tree", "-m", "-i", progress.new, progress.old)
    if missing := [path for path in before.keys() - set(progress.absent) if not os.path.lexists(target.root / path)]:
        await journal.git(target.root, "checkout-index", "--index", "-z", "--stdin", stdin=nul_separated(missing))


def _sides(changes: Iterable[Difference]) -> tuple[Entries, Entries]:
    before, after = {}, {}
    for change in changes:
        if int(change.old_mode) and change.old_mode != GITLINK:
            before[change.path] = f"{change.old_mode} {change.old_id}"
        if int(change.new_mode) and change.new_mode != GITLINK:
            after[change.path] = f"{change.new_mode} {change.new_id}"
    return before, after


def _is_file(root: Path, path: str) -> bool:
    """As git sees it: a link is a file, and nothing lies behind a link."""
    file = root / path
    return (file.is_symlink() or file.is_file()) and file.parent.resolve() == file.parent


async def _staged(target: Checkout, commit: str) -> set[str]:
    return set(await git_fields(target.root, "diff-index", "--cached", "-z", "--name-only", commit, "--"))


async def _differing(target: Checkout, entries: Entries) -> set[str]:
    """The files that differ from their entries. In an index of just these, no flag such as skip-worktree hides one."""
    if not entries:
        return set()
    with target.scratch_index() as index:
        Path(index["GIT_INDEX_FILE"]).unlink(missing_ok=True)
        plain = ("-c", "core.ignoreStat=false", "-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false")
        listing = nul_separated(f"{entry}\t{path}" for path, entry in entries.items())
        await git(target.root, *plain, "update-index", "-z", "--index-info", stdin=listing, env=index)
        await git(target.root, *plain, "update-index", "-q", "--refresh", env=index, ok=(0, 1), seconds=500)
        return set(await git_fields(target.root, *plain, "diff-files", "-z", "--name-only", env=index))


async def _is_half_written(target: Checkout, commit: str, path: str) -> bool:
    if (target.root / path).is_symlink():
        return False
    if not (written := (target.root / path).read_bytes()):
        return True
    try:
        return os.fsencode(await user_git(target.root, "cat-file", "--filters", f"{commit}:{path}")).startswith(written)
    except GitFailed:
        return False


def _remove_empty_folders(root: Path, path: str) -> None:
    for folder in Path(path).parents[:-1]:
        with contextlib.suppress(OSError):
            (root / folder).rmdir()
