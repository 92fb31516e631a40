"""However a merge stops, this leaves it finished or undone."""

import contextlib
import logging
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from talkak.actors.common.checkouts import own_dir
from talkak.actors.common.git import GitFailed
from talkak.actors.runtime.actor import Actor
from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.git.user_git import user_git
from talkak.actors.tasks.merging import building, moving
from talkak.actors.tasks.merging.journal import Journal, Progress
from talkak.proto.errors import TalkakError
from talkak.proto.messages.checkpoints import OwnWrites
from talkak.proto.messages.workspace import Worktree

PATHS_IN_A_REQUEST = 2000
log = logging.getLogger(__name__)


def is_unsettled(worktree: Worktree) -> bool:
    try:
        return Journal(own_dir(Path(worktree.path))).folder.exists()
    except (OSError, ValueError):
        return False


async def await_git(task: Checkout) -> None:
    """One git moves the base for a whole batch, so do this for all of its tasks before any is settled."""
    journal = Journal(task.git_dir)
    if progress := journal.read():
        target = await Checkout.at(progress.holder) if progress.holder else None
        checkouts = [task, *([target] if target else [])]
        branches = filter(None, (progress.branch, await task.branch()))
        await journal.clear_after_git(
            git_dirs={task.repo, *(checkout.git_dir for checkout in checkouts)},
            ref_files=[task.repo / "refs/heads" / branch for branch in branches],
            places=[checkout.root for checkout in checkouts],
        )


async def settle(actor: Actor, task: Checkout, record: Callable[[Progress], Awaitable[object]]) -> bool:
    """End the task's merge in progress. Returns whether the base holds it; if not, all that it did is undone.

    `record` is called for a merged task before its journal goes, so perhaps again after a crash.
    """
    journal, merged = Journal(task.git_dir), False
    await await_git(task)
    if progress := journal.read():
        merged = progress.new is not None and await task.holds(progress.branch, progress.new)
        try:
            if merged:
                await _report_writes(actor, task, progress)
                await building.finish_branch(task, journal, progress)
                await record(progress)
            else:
                await moving.undo_move(journal, progress)
                await _report_writes(actor, task, progress)
                await building.undo_commit(task, journal, progress)
        except GitFailed as error:
            state = f"{progress.branch} has the merge, but {task.root} is not tidied"
            state = state if merged else f"A merge into {progress.branch} broke off, and is not yet undone"
            raise TalkakError(f"{state}. Fix what git says, and merge again. {error}") from None
    journal.close()
    return merged


async def _report_writes(actor: Actor, task: Checkout, progress: Progress) -> None:
    """Otherwise an agent that works in the base's checkout is given these changes, and its undo takes them back."""
    if progress.holder and progress.new and progress.moving_since and actor.home.socket(OwnWrites.served_by).exists():
        changes, now = await task.differences(progress.old, progress.new), time.time()
        paths = [f"{progress.holder}/{change.path}".encode(errors="replace").decode() for change in changes]
        try:
            for start in range(0, len(paths), PATHS_IN_A_REQUEST):
                some = paths[start : start + PATHS_IN_A_REQUEST]
                await actor.call(OwnWrites(paths=some, since=progress.moving_since, until=now))
        except TalkakError as error:
            log.warning("checkpoints was not told of the files that a merge wrote: %s", error)


async def share_submodule_commits(task: Checkout, source: Checkout) -> None:
    """The next task clones its submodules from the user's, which must have the commits that the base now names."""
    with contextlib.suppress(GitFailed):  # the next task then asks for `git submodule update`
        for path, inner in (await task.submodules()).items():
            if (original := await Checkout.at(source.root / path)) and (commit := await inner.commit()):
                if not await original.commit(commit):
                    quietly = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
                    await user_git(original.root, "fetch", *quietly, str(inner.root), commit)
                await share_submodule_commits(inner, original)
