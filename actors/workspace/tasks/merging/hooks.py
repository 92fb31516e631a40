"""Finds the user's hooks, and runs those of a merge commit on the merged files."""

import asyncio
import contextlib
import os
import shutil
from pathlib import Path

from talkak.actors.common.git import GitFailed, git, git_fields
from talkak.actors.workspace.tasks.checkout import Checkout
from talkak.actors.workspace.tasks.merging.journal import Journal
from talkak.actors.workspace.tasks.scratch import discard, new_scratch
from talkak.actors.workspace.tasks.user_git import user_git
from talkak.proto.errors import Refused
from talkak.proto.paths import Home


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
            (git_dir / "MERGE_HEAD").write_text(f"{work}\n")
            file.write_text(f"{message}\n")
            for hook, arguments in hooks.items():
                try:
                    await self._journal.git(folder, *options, "hook", "run", "--ignore-missing", hook, "--", *arguments)
                except GitFailed as error:
                    raise Refused(f"Your {hook} hook did not pass the merge. Fix what it says. {error}") from None
            return await git(folder, "stripspace", stdin=file.read_bytes())
        finally:
            discard(folder)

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
        # Hooks run tools from ignored folders, such as node_modules.
        for root in (self._task.root, self._source.root):
            for path in await git_fields(root, "ls-files", "-z", "-o", "-i", "--exclude-standard", "--directory"):
                link = folder / path
                if link.parent.is_dir() and link.parent.resolve() == link.parent and not os.path.lexists(link):
                    link.symlink_to(root / path)


async def _hooks_folder(checkout: Checkout) -> Path:
    return checkout.root / (await user_git(checkout.root, "rev-parse", "--git-path", "hooks")).removesuffix("\n")
