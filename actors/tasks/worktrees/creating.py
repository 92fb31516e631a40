"""Makes a task's branch and worktree, or nothing."""

import asyncio
import contextlib
import os
import shutil
import time
from pathlib import Path

from talkak.actors.common.checkouts import own_dir
from talkak.actors.common.git import GitFailed, git, git_fields, ignored_among, without_filters
from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.git.user_git import user_git
from talkak.actors.tasks.worktrees.notes import TaskNote, read_note, write_note
from talkak.actors.tasks.worktrees.planning import Plan
from talkak.proto.errors import Refused

INCLUDE_FILE = ".worktreeinclude"
CRYPT_KEYS = "git-crypt"
RACY_SECONDS = 2


async def create(source: Checkout, plan: Plan) -> None:
    worktree, target = plan.worktree, Path(plan.worktree.path)
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    for branch, remote in plan.tracked.items():
        # A clone of one branch has no setting by which git could track another.
        await user_git(source.root, "branch", "--no-track", "--", branch, remote)
        with contextlib.suppress(GitFailed):
            await user_git(source.root, "branch", f"--set-upstream-to={remote}", "--", branch)
    new = ("--no-track", "-b", worktree.own_branch) if plan.start else ()
    later = ("--no-checkout",) if (source.repo / CRYPT_KEYS).is_dir() else ()
    await user_git(
        source.root, "worktree", "add", "--quiet", *later, *new, worktree.path, plan.start or worktree.branch
    )
    start = plan.start and plan.start.startswith("refs/remotes/") and await source.commit(plan.start)
    note = TaskNote(**worktree.model_dump(include={"name", "base", "repo", "branch"}), start=start or "")
    write_note(own_dir(target), note)
    if later:
        await _check_out_encrypted(source, target)
    if (await without_filters(target))["GIT_CONFIG_COUNT"] != "0":
        await _backdate_files(target)
    await check_out_submodules(source, target, optional=plan.start != "HEAD")
    await lend_files(source.root, target)


async def lend_files(source: Path, target: Path) -> None:
    """Copy in the files that .worktreeinclude names and the task lacks. Its note lists them before they are there."""
    if (included := await included_files(source)) and (note := read_note(own_dir(target))):
        copied = {*note.copied, *(path.encode(errors="replace").decode() for path in included)}
        write_note(own_dir(target), note.model_copy(update={"copied": sorted(copied)}))
        await asyncio.to_thread(_copy, included, source, target)


async def undo(plan: Plan) -> None:
    """Take back a `create` that no pane has used."""
    worktree = plan.worktree
    made = [*plan.tracked, *([worktree.own_branch] if plan.start else [])]
    for command in (("worktree", "remove", "--force", worktree.path), *(("branch", "-D", name) for name in made)):
        with contextlib.suppress(GitFailed):
            await git(worktree.repo, *command)


def share_crypt_keys(repo: Path, git_dir: Path) -> None:
    """git-crypt looks for its keys in each worktree's own git folder."""
    if (repo / CRYPT_KEYS).is_dir():
        (git_dir / CRYPT_KEYS).symlink_to(repo / CRYPT_KEYS)


async def _check_out_encrypted(source: Checkout, target: Path) -> None:
    share_crypt_keys(source.repo, own_dir(target))
    await user_git(target, "reset", "--hard", "--quiet", "--no-recurse-submodules")
    head = (await git(target, "rev-parse", "HEAD")).strip()
    await user_git(target, "hook", "run", "--ignore-missing", "post-checkout", "--", "0" * len(head), head, "1")


async def _backdate_files(target: Path) -> None:
    """git reads a file again if it is as new as the index. A review runs no filter, and would take it for changed."""
    earlier = time.time() - RACY_SECONDS
    for path in await git_fields(target, "ls-files", "-z"):
        with contextlib.suppress(FileNotFoundError):
            os.utime(target / path, (earlier, earlier), follow_symlinks=False)
    await user_git(target, "update-index", "-q", "--refresh", ok=(0, 1))


async def included_files(source: Path) -> list[str]:
    """The ignored files that .worktreeinclude names, in gitignore's syntax."""
    if not (source / INCLUDE_FILE).is_file():
        return []
    named = await git_fields(source, "ls-files", "-z", "--others", "--ignored", f"--exclude-from={INCLUDE_FILE}")
    return await ignored_among(source, named)


async def check_out_submodules(source: Checkout, target: Path, tree: str = "HEAD", *, optional: bool = False) -> None:
    """Clone the submodules that are checked out in `source` from there, which needs no network and no login.

    With `optional`, a submodule whose commit is not there stays empty.
    """
    for path, original in (await source.submodules()).items():
        commit = (await git(target, "rev-parse", "--verify", "--quiet", f"{tree}:{path}", ok=(0, 1))).strip()
        if not commit or (target / path / ".git").exists():  # it is only staged, or a hook has checked it out
            continue
        if not await original.commit(commit):
            if optional:
                continue
            raise Refused(f"The submodule {original.root} is out of date. Run `git submodule update` first.")
        clone = target / path
        await user_git(target, "clone", "--quiet", "--no-checkout", "--origin=origin", str(original.root), str(clone))
        if url := await original.ask("config", "remote.origin.url"):
            await git(clone, "remote", "set-url", "--", "origin", url)
        await user_git(clone, "checkout", "--quiet", "--detach", commit)
        await check_out_submodules(original, clone, optional=optional)


def _copy(paths: list[str], source: Path, target: Path) -> None:
    for path in paths:
        copy = target / path
        # A link that the branch holds must not lead a copy out of the worktree.
        if not path.endswith("/") and copy.resolve().is_relative_to(target) and not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source / path, copy, follow_symlinks=False)
