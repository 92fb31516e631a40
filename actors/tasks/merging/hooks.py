"""Finds the user's hooks, and runs those of a merge commit or a squash on the merged files."""

import asyncio
import contextlib
import os
import shutil
from pathlib import Path

from talkak.actors.common.git import GitFailed, git
from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.git.user_git import user_git
from talkak.actors.tasks.merging.copies import empty_worktree, fill
from talkak.actors.tasks.merging.ignored import copy_missing, ignored_in
from talkak.actors.tasks.merging.journal import Journal
from talkak.actors.tasks.wording import few_paths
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

    async def approve(self, branch: str, tree: str, message: str, merged: str | None) -> tuple[str, str]:
        """Run the hooks that git runs before it commits a merge of `merged` or, without that, a squash.

        Returns the tree and the message as they left them.
        """
        first, kind = ("pre-merge-commit", "merge") if merged else ("pre-commit", "squash")
        if not await self._any_of([first, "prepare-commit-msg", "commit-msg"]):
            return tree, message
        options = await self.options()
        async with empty_worktree(self._home, self._source, self._journal, branch) as copy:
            for name in ("config.worktree", "info/sparse-checkout"):
                with contextlib.suppress(FileNotFoundError):
                    shutil.copy(self._task.git_dir / name, copy.git_dir / name)
            await fill(copy, self._journal, tree, [self._task, self._source])
            left_out = await self._copy_ignored(copy.root)
            if merged:
                (copy.git_dir / "MERGE_HEAD").write_text(f"{merged}\n")
            file = copy.git_dir / ("MERGE_MSG" if merged else "COMMIT_EDITMSG")
            file.write_text(f"{message}\n")
            hooks = {first: [], "prepare-commit-msg": [str(file), kind], "commit-msg": [str(file)]}
            for hook, arguments in hooks.items():
                command = (*options, "hook", "run", "--ignore-missing", hook, "--", *arguments)
                try:
                    await self._journal.git(copy.root, *command)
                except GitFailed as error:
                    remedy = f"Fix what it says.{MESSAGE_REMEDY if hook == 'commit-msg' else ''}"
                    raise Refused(f"Your {hook} hook did not pass the merge.{left_out} {remedy} {error}") from None
            if not merged:  # `git commit` takes what pre-commit staged
                tree = (await git(copy.root, "write-tree")).strip()
            return tree, await git(copy.root, "stripspace", stdin=file.read_bytes())

    async def judges_messages(self) -> bool:
        return await self._any_of(["commit-msg"])

    async def _any_of(self, names: list[str]) -> bool:
        folders = await asyncio.gather(_hooks_folder(self._task), _hooks_folder(self._source))
        in_files = any(os.access(folder / name, os.X_OK) for folder in folders for name in names)
        return in_files or bool(await self._task.ask("config", "--get-regexp", r"^hook\..*\.event$"))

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
