"""Finds a task's worktree and its repo, or says what has become of them."""

import shlex
from pathlib import Path

from talkak.actors.common.checkouts import own_dir
from talkak.actors.tasks.git.checkout import Checkout
from talkak.proto.errors import NotFound
from talkak.proto.messages.workspace import Worktree

MOVED_REMEDY = "Move it back, or add its new place with `talkak project add FOLDER`"


async def task_checkout(worktree: Worktree) -> Checkout:
    if checkout := await Checkout.at(worktree.path):
        return checkout
    if not Path(worktree.path).exists():
        raise NotFound(
            f"The worktree of {worktree.name} is gone from {worktree.path}. Clear it with `talkak task remove`."
        )
    raise NotFound(" ".join(why_cut_off(worktree)))


async def source_checkout(worktree: Worktree, checkout: Checkout) -> Checkout | None:
    """The checkout that the task was made from or, if that has gone, the repo's main one."""
    for folder in (worktree.repo, checkout.repo.parent):
        if (found := await Checkout.at(folder)) and found.repo == checkout.repo:
            return found
    return None


def is_cut_off(folder: Path) -> bool:
    """True if a worktree that is on disk no longer leads to a repo."""
    try:
        return not own_dir(folder).is_dir()
    except (OSError, ValueError):
        return folder.is_dir()


def why_cut_off(worktree: Worktree) -> tuple[str, str]:
    """Two sentences for the user: why the worktree leads to no repo, and what to do."""
    intact = f"The files of {worktree.name} are still in {worktree.path}, but"
    by_hand = "copy what you need, delete that folder, and run `talkak task remove`."
    if not Path(worktree.repo, ".git").exists():
        return f"{intact} its repo is no longer at {worktree.repo}.", f"{MOVED_REMEDY}. If it is lost, {by_hand}"
    repair = shlex.join(["git", "-C", worktree.repo, "worktree", "repair", worktree.path])
    return f"{intact} git does not know them as a worktree.", f"Run `{repair}`. If that fails, {by_hand}"
