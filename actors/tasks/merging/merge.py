"""One merge, from its checks to its end. However it stops, `settle` leaves it finished or undone."""

import contextlib
from pathlib import Path

from talkak.actors.common.checkouts import own_dir
from talkak.actors.common.git import GitFailed
from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.git.user_git import user_git
from talkak.actors.tasks.merging import building, moving
from talkak.actors.tasks.merging.hooks import Hooks
from talkak.actors.tasks.merging.journal import Journal, Progress
from talkak.actors.tasks.merging.unfinished import refuse_unfinished
from talkak.actors.tasks.merging.untracked import refuse_private_files
from talkak.actors.tasks.worktrees.creating import included_files
from talkak.actors.tasks.worktrees.locating import source_checkout, task_checkout
from talkak.actors.tasks.worktrees.notes import copied_files
from talkak.proto.errors import NotFound, Refused, TalkakError
from talkak.proto.host.paths import Home
from talkak.proto.messages.tasks import Merge
from talkak.proto.messages.workspace import Worktree


async def merge(home: Home, worktree: Worktree, message: str | None) -> Merge:
    task = await task_checkout(worktree)
    old, head = await task.commit(f"refs/heads/{worktree.base}"), await task.commit()
    if old is None or head is None:
        raise NotFound(f"There is no branch {worktree.base} to merge into. Merge {worktree.name} with git.")
    journal, progress = Journal(task.git_dir), Progress(branch=worktree.base, old=old, head=head)
    cause = f"{worktree.base} does not hold the merged commit. Check your git's hooks and settings."
    journal.write(progress)
    try:
        await _build_and_move(home, worktree, task, journal, progress, message)
    except building.Conflict as conflict:
        paths = [path.encode(errors="replace").decode() for path in conflict.paths]
        return Merge(task=worktree.name, base=worktree.base, conflicts=paths)
    except (Refused, GitFailed) as error:
        cause = str(error)
    finally:
        merged = await settle(task)
    if not merged:
        raise Refused(f"Nothing was merged. {cause}")
    return Merge(task=worktree.name, base=worktree.base, commit=await task.base_tip(worktree.base))


async def _build_and_move(
    home: Home, worktree: Worktree, task: Checkout, journal: Journal, progress: Progress, message: str | None
) -> None:
    await refuse_unfinished(task)
    target, source = (
        await moving.movable_checkout_on(task, worktree.base),
        await source_checkout(worktree, task) or task,
    )
    included = copied_files(task.git_dir) | set(await included_files(source.root))
    build = building.Build(worktree.name, task, journal, progress, included)
    await refuse_private_files(task, source, progress.old, included)
    tree = await build.trial_merge()
    if target:  # it is checked again before the move; this spares the user a wait for their hooks
        await moving.refuse_overwriting(target, progress.old, tree)
    commit = await build.commit(Hooks(home, task, source, journal), message)
    await build.refuse_changing_files()
    await moving.move_base(task, journal, progress, commit)
    await _share_submodule_commits(task, source)


async def _share_submodule_commits(task: Checkout, source: Checkout) -> None:
    """The next task clones its submodules from the user's, which must have the commits that the base now names."""
    with contextlib.suppress(GitFailed):  # the next task then asks for `git submodule update`
        for path, inner in (await task.submodules()).items():
            if (original := await Checkout.at(source.root / path)) and (commit := await inner.commit()):
                if not await original.commit(commit):
                    quietly = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
                    await user_git(original.root, "fetch", *quietly, str(inner.root), commit)
                await _share_submodule_commits(inner, original)


def is_unsettled(worktree: Worktree) -> bool:
    try:
        return Journal(own_dir(Path(worktree.path))).folder.exists()
    except (OSError, ValueError):
        return False


async def settle(task: Checkout) -> bool:
    """End the task's merge in progress. Returns whether the base holds it; if not, all that it did is undone."""
    journal, merged = Journal(task.git_dir), False
    if progress := journal.read():
        target = await Checkout.at(progress.holder) if progress.holder else None
        checkouts = [task, *([target] if target else [])]
        branches = filter(None, (progress.branch, await task.branch()))
        await journal.clear_after_git(
            git_dirs={task.repo, *(checkout.git_dir for checkout in checkouts)},
            ref_files=[task.repo / "refs/heads" / branch for branch in branches],
            places=[checkout.root for checkout in checkouts],
        )
        merged = progress.new is not None and await task.holds(progress.branch, progress.new)
        try:
            if merged:
                await building.reset_index(task, journal, progress)
            else:
                await moving.undo_move(journal, progress)
                await building.undo_commit(task, journal, progress)
        except GitFailed as error:
            state = f"{progress.branch} has the merge, but {task.root} is not tidied"
            state = state if merged else f"A merge into {progress.branch} broke off, and is not yet undone"
            raise TalkakError(f"{state}. Fix what git says, and merge again. {error}") from None
    journal.close()
    return merged


def conflict_prompt(result: Merge) -> str:
    files = "".join(f"\n- {path}" for path in result.conflicts)
    return (
        f"This branch conflicts with {result.base} in:{files}\n"
        f"Commit your work, merge {result.base} into this branch, resolve the conflicts so that both sides keep "
        "their intent, run the tests, and commit."
    )
