"""Finds the user's hooks, and runs those of a merge commit on the merged files."""

import asyncio
import contextlib
import os
import shutil
from pathlib import Path

from talkak.actors.common.git import GitFailed, git
from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.git.user_git import user_git
from talkak.actors.tasks.merging.ignored import copy_missing, ignored_in
from talkak.actors.tasks.merging.journal import Journal
from talkak.actors.tasks.wording import few_paths
from talkak.actors.tasks.worktrees.creating import check_out_submodules
from talkak.actors.tasks.worktrees.scratch import discard, new_scratch
from talkak.proto.errors import Refused
from talkak.proto.host.paths import Home

MESSAGE_REMEDY = " If it objects to the message, give your own with `talkak task merge -m TEXT`."


class Hooks:
    def __init__(self, home: Home, task: Checkout, source: Checkout, journal: Journal) -> None:
        self._home, self._task, self._source, self._journal = home, task, source, journal

    async def options(self) -> tuple[str, ...]:
        """Options that give git the hooks of the user's own checkout.

        A relative `core.hooksPath`, as husky sets, often names an ignored folder, which a worktree lacks.
        """
        own, users = await asyncio.gather(_hooks_folder(self._task), _hooks_folder(self._source))
        return ("-c", f"core.hooksPath={users}") if users != own and users.is_dir() else ()

    async def approve_merge(self, branch: str, work: str, tree: str, message: str) -> str:
        """Run the hooks that `git merge` runs before it commits. Returns the message as they left it."""
        git_dir = self._journal.folder / "git"
        file = git_dir / "MERGE_MSG"
        hooks = {"pre-merge-commit": [], "prepare-commit-msg": [str(file), "merge"], "commit-msg": [str(file)]}
        if not await self._any_of(list(hooks)):
            return message
        folder, options = new_scratch(self._home), await self.options()
        try:
            await self._check_out(folder, git_dir, branch, tree)
            left_out = await self._copy_ignored(folder)
            (git_dir / "MERGE_HEAD").write_text(f"{work}\n")
            file.write_text(f"{message}\n")
            for hook, arguments in hooks.items():
                try:
                    await self._journal.git(folder, *options, "hook", "run", "--ignore-missing", hook, "--", *arguments)
                except GitFailed as error:
                    remedy = f"Fix what it says.{MESSAGE_REMEDY if hook == 'commit-msg' else ''}"
                    raise Refused(f"Your {hook} hook did not pass the merge.{left_out} {remedy} {error}") from None
            return await git(folder, "stripspace", stdin=file.read_bytes())
        finally:
            discard(folder)

    async def judges_messages(self) -> bool:
        return await self._any_of(["commit-msg"])

    async def _any_of(self, names: list[str]) -> bool:
        folders = await asyncio.gather(_hooks_folder(self._task), _hooks_folder(self._source))
        in_files = any(os.access(folder / name, os.X_OK) for folder in folders for name in names)
        return in_files or bool(await self._task.ask("config", "--get-regexp", r"^hook\..*\.event$"))

    async def _check_out(self, folder: Path, git_dir: Path, branch: str, tree: str) -> None:
        """Make a worktree that is on `branch` and has `tree` staged, as in the middle of a merge.

        It is laid out as gitrepository-layout(5) says. With `git worktree add`, the repo would list it, and a crash
        would leave the branch reserved.
        """
        (git_dir / "info").mkdir(parents=True)
        (git_dir / "commondir").write_text(f"{self._task.repo}\n")
        (git_dir / "HEAD").write_text(f"ref: refs/heads/{branch}\n")
        (folder / ".git").write_text(f"gitdir: {git_dir}\n")
        for name in ("config.worktree", "info/sparse-checkout"):
            with contextlib.suppress(FileNotFoundError):
                shutil.copy(self._task.git_dir / name, git_dir / name)
        if (self._task.repo / "reftable").is_dir():
            (git_dir / "reftable").mkdir()
            await git(folder, "symbolic-ref", "HEAD", f"refs/heads/{branch}")
        await self._journal.git(folder, "read-tree", "--reset", "-u", "--no-recurse-submodules", tree)
        for checkout in (self._task, self._source):
            await check_out_submodules(checkout, folder, tree, optional=True)

    async def _copy_ignored(self, folder: Path) -> str:
        """Hooks run tools from ignored folders. Returns a sentence on those that are left out."""
        large = set()
        for root in (self._task.root, self._source.root):
            large |= set(await asyncio.to_thread(copy_missing, root, await ignored_in(root), folder))
        return f" It ran in a copy without {few_paths(large)}, which is too large to copy." if large else ""

    async def missing_tools(self, complaint: str) -> str:
        """A remedy, if a hook's `complaint` names something ignored that only the user's checkout has."""
        ignored = await ignored_in(self._source.root)
        if lacking := [path for path in ignored if path in complaint and not (self._task.root / path).exists()]:
            return (
                f" The task lacks your checkout's ignored {few_paths(lacking)}. Install or copy that in "
                f"{self._task.root}. For new tasks, use the `setup` command or .worktreeinclude."
            )
        return ""


async def _hooks_folder(checkout: Checkout) -> Path:
    return checkout.root / (await user_git(checkout.root, "rev-parse", "--git-path", "hooks")).removesuffix("\n")
