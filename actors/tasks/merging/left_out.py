"""States of a task in which a commit of its files would lose something, or take back another's work."""

from talkak.actors.common.git import NO_DRIVERS, git, git_fields
from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.git.squashes import as_if_merged
from talkak.actors.tasks.wording import few_paths
from talkak.proto.errors import Refused
from talkak.proto.messages.workspace import Worktree


async def refuse_losing_work(task: Worktree, checkout: Checkout, base: str) -> None:
    await _refuse_left_branch(task, checkout, base)
    await _refuse_only_staged(checkout)
    for path, inner in (await checkout.submodules()).items():
        if await _is_stale(checkout, path, inner):
            raise Refused(
                f"The task's submodule {few_paths([path])} is not at the commit that the task records, as after a "
                "`git merge`, so a commit would move it back. Run `git submodule update --init` in the task or, if "
                "you mean to move it, `git add` it."
            )


async def _refuse_left_branch(task: Worktree, checkout: Checkout, base: str) -> None:
    own = await checkout.commit(f"refs/heads/{task.own_branch}")
    if own in (None, await checkout.commit()):
        return
    if await git(checkout.root, "rev-list", "-1", str(own), "--not", "HEAD", await as_if_merged(checkout, base), "--"):
        raise Refused(
            f"{task.name} has left its branch, whose commits would be left out. Run `git switch {task.own_branch}` or "
            f"`git merge {task.own_branch}` in the task or, if they are not wanted, delete that branch."
        )


async def _refuse_only_staged(checkout: Checkout) -> None:
    changed = ("diff", "--cached", "-z", "--name-only", "--no-renames", "--diff-filter=AM", *NO_DRIVERS)
    if not (staged := set(await git_fields(checkout.root, *changed))):
        return
    if gone := staged & set(await git_fields(checkout.root, "ls-files", "-z", "--deleted")):
        raise Refused(
            f"What is staged in {few_paths(gone)} would be lost, as the file is deleted. In the task, bring it back "
            "with `git restore`, or drop it with `git rm --cached`."
        )


async def _is_stale(checkout: Checkout, path: str, inner: Checkout) -> bool:
    """True if the submodule lacks the recorded commit, or is at one that the task's history has moved on from."""
    recorded, now = await checkout.ask("rev-parse", "--verify", "--quiet", f":0:{path}"), await inner.commit()
    if not recorded or not now or recorded == now:
        return False
    if not await inner.commit(recorded) or await inner.fork_point(recorded, now) != recorded:
        return True
    history = ("log", "-1", "--format=%H", "--ignore-submodules=none", f"--find-object={now}", "HEAD", "--", path)
    return bool(await git(checkout.root, *history))
