"""One removal: check that all can be kept, close the panes, keep it, and only then delete."""

import asyncio
import contextlib
import shlex
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from talkak.actors.common.checkouts import linked_worktrees
from talkak.actors.common.git import git
from talkak.actors.tasks.git.checkout import Checkout, worktrees_of
from talkak.actors.tasks.merging.unfinished import refuse_reserved_branch
from talkak.actors.tasks.wording import few_paths, size_in_words
from talkak.actors.tasks.worktrees.locating import source_checkout, task_checkout
from talkak.actors.tasks.worktrees.notes import copied_files, read_note
from talkak.actors.tasks.worktrees.removing import commits, files
from talkak.actors.tasks.worktrees.removing.trash import Trash
from talkak.actors.tasks.worktrees.scratch import discard, new_scratch
from talkak.proto.errors import Refused
from talkak.proto.host.paths import Home
from talkak.proto.messages.tasks import Removal
from talkak.proto.messages.workspace import Worktree


@dataclass(frozen=True)
class _Contents:
    """What exists only in a worktree."""

    work: str | None  # a commit of its files
    stray: list[str]  # other commits
    items: dict[str, Path]  # files and repos, by the name that each gets in the trash


async def remove(
    home: Home, worktree: Worktree, trash: Trash, close_panes: Callable[[], Awaitable[bool]], landed: str | None
) -> Removal:
    """`close_panes` closes the task's panes, and returns True if it had any. `landed` is a tree that was merged."""
    checkout = await task_checkout(worktree) if Path(worktree.path).exists() else None
    repo = await source_checkout(worktree, checkout) if checkout else await Checkout.at(worktree.repo)
    if repo is None and checkout:
        raise Refused(f"{worktree.name} was made from {worktree.repo}, which is gone. Check a branch out there again.")
    if repo is None:
        await close_panes()
        advice = f"Its folder was gone already, and its repo is no longer at {worktree.repo}."
        return Removal(task=worktree.name, saved_as=None, branch_kept=False, advice=advice)
    git_dir = checkout.git_dir if checkout else linked_worktrees(repo.repo).get(Path(worktree.path))
    if git_dir and (git_dir / "locked").exists():
        raise Refused(f"The worktree of {worktree.name} is locked. Run `git worktree unlock {worktree.path}` first.")
    try:
        contents = await _only_in_worktree(worktree, repo, checkout, git_dir)
        await asyncio.to_thread(trash.check_room, contents.items)
    except PermissionError as error:
        raise Refused(f"Nothing was removed, as Talkak may not open {error.filename}. Fix its permissions.") from None
    if await close_panes():  # their programs could write until now
        contents = await _only_in_worktree(worktree, repo, checkout, git_dir)

    trashed = await trash.keep(worktree.name, contents.items, git_dir)
    unmerged = contents.work if contents.work and not await repo.holds(worktree.base, contents.work) else None
    saved = await commits.save(repo, unmerged, worktree.name) if unmerged else None
    also_saved = [await commits.save(repo, commit, worktree.name) for commit in contents.stray]
    await _delete(home, worktree, repo, registered=git_dir is not None)
    squashed = unmerged if unmerged and await repo.ask("rev-parse", f"{unmerged}^{{tree}}") == landed else None
    kept = await _keep_or_delete_branch(worktree, repo, squashed)
    await commits.prune_saved(repo, worktree.base)
    removal = Removal(
        task=worktree.name, saved_as=saved, also_saved=also_saved, trashed=trashed, branch_kept=kept, advice=""
    )
    advice = _advice(removal, worktree, repo, on_disk=checkout is not None, squashed=bool(squashed))
    return removal.model_copy(update={"advice": advice})


def _nested_worktrees(repo: Checkout, worktree: Worktree) -> dict[Path, Path]:
    """Worktrees inside the task's. Their files go to the trash, but git would prune their commits."""
    listed = linked_worktrees(repo.repo)
    return {folder: git_dir for folder, git_dir in listed.items() if Path(worktree.path) in folder.parents}


async def _only_in_worktree(
    worktree: Worktree, repo: Checkout, checkout: Checkout | None, git_dir: Path | None
) -> _Contents:
    if git_dir is None:
        return _Contents(None, [], {})
    items = await files.submodules_not_checked_out(git_dir, repo.repo)
    if checkout:
        with checkout.scratch_index() as index:
            work = await commits.snapshot(checkout, index, worktree.name, left_out=copied_files(git_dir))
            items |= await files.only_here(checkout, index, repo.root)
    else:
        work = await commits.staged_work(repo, git_dir, worktree.name)
    stray = await commits.stray_commits(git_dir, work)
    for folder, inner_dir in _nested_worktrees(repo, worktree).items():
        tip = await commits.staged_work(repo, inner_dir, f"{worktree.name}/{folder.name}")
        stray += await commits.stray_commits(inner_dir, work, also=[tip] if tip else [])
    return _Contents(work, list(dict.fromkeys(stray)), items)


async def _delete(home: Home, worktree: Worktree, repo: Checkout, *, registered: bool) -> None:
    # Moved away in one step, so that a crash leaves the worktree whole or gone.
    scratch = new_scratch(home)
    with contextlib.suppress(FileNotFoundError):
        Path(worktree.path).rename(scratch / "worktree")
    for folder in _nested_worktrees(repo, worktree):
        await git(repo.root, "worktree", "remove", "--force", "--force", str(folder))
    if registered:
        await git(repo.root, "worktree", "remove", "--force", worktree.path, seconds=500)
    discard(scratch)
    # A task named fix/cart leaves the folder fix, which would keep a task from being named fix.
    with contextlib.suppress(OSError):
        for folder in Path(worktree.path).parents[: worktree.name.count("/")]:
            folder.rmdir()


async def _keep_or_delete_branch(worktree: Worktree, repo: Checkout, squashed: str | None) -> bool:
    """Delete a branch that was made for the task, if nothing uses it and its work is merged. True if it is kept."""
    ref = f"refs/heads/{worktree.own_branch}"
    if (tip := await repo.commit(ref)) is None or worktree.branch:
        return tip is not None
    try:
        refuse_reserved_branch(repo.repo, worktree.name)
        refuse_reserved_branch(repo.repo, worktree.base)  # a rebase may yet drop the task's commits from it
    except Refused:
        return True
    in_use = any(entry.get("branch") == ref for entry in await worktrees_of(repo.root))
    if in_use or _based_on(worktree, repo) or not (tip == squashed or await repo.holds(worktree.base, tip)):
        return True
    await git(repo.root, "update-ref", "-d", ref, tip)
    return False


def _based_on(worktree: Worktree, repo: Checkout) -> list[str]:
    """The tasks whose base is this one's branch."""
    notes = map(read_note, linked_worktrees(repo.repo).values())
    return [note.name for note in notes if note and note.base == worktree.own_branch]


def _advice(removal: Removal, worktree: Worktree, repo: Checkout, *, on_disk: bool, squashed: bool) -> str:
    sentences = [] if on_disk else ["Its folder was gone already."]
    if removal.branch_kept:
        because = f", as it is the base of {few_paths(tasks)}" if (tasks := _based_on(worktree, repo)) else ""
        sentences.append(f"The branch {worktree.own_branch} is kept{because}.")
    elif on_disk and not (removal.saved_as or removal.also_saved or removal.trashed):
        sentences.append(f"{worktree.base} has all of its work.")
    if trashed := removal.trashed:
        more = f" and {trashed.count - 3:,} more" if trashed.count > 3 else ""
        sentences.append(
            f"What git does not hold ({few_paths(trashed.paths[:3])}{more}; {size_in_words(trashed.size)}) is kept in "
            f"{trashed.folder} until {time.strftime('%Y-%m-%d', time.localtime(trashed.until))}."
        )
    if removal.also_saved:
        sentences.append(
            f"Commits that no branch holds are saved under {' and '.join(removal.also_saved)} in its repo."
        )
    if squashed:
        sentences.append(f"Its work was merged as other commits, and its own are saved under {removal.saved_as}.")
    elif removal.saved_as:
        restore = ["git", "-C", str(repo.root), "worktree", "add", "--detach", worktree.path, removal.saved_as]
        sentences.append(f"Its work is saved. To get it back: {shlex.join(restore)}")
    return " ".join(sentences)
