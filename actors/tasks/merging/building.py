"""Builds the commit that adds one task to another commit. The base does not change here.

Uncommitted work is committed on the task's branch, from a copy of its index. `undo_commit` takes the branch back, and
`finish_branch` puts it on that commit for good.
"""

import asyncio
from collections.abc import Collection

from talkak.actors.common.git import GitFailed, git, git_fields
from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.git.squashes import as_if_merged, note_squash
from talkak.actors.tasks.git.staging import private_commit, stage_all
from talkak.actors.tasks.git.user_git import user_git
from talkak.actors.tasks.merging import content
from talkak.actors.tasks.merging.commit_messages import Messages
from talkak.actors.tasks.merging.hooks import MESSAGE_REMEDY, Hooks
from talkak.actors.tasks.merging.journal import Journal, Progress
from talkak.actors.tasks.merging.unfinished import refuse_unfinished
from talkak.actors.tasks.wording import few_paths
from talkak.actors.tasks.worktrees.processes import open_for_writing
from talkak.proto.errors import Refused

_REFLOG_ACTION = "talkak task merge"


class Conflict(Exception):
    def __init__(self, paths: list[str]) -> None:
        self.paths = paths


class Build:
    def __init__(
        self,
        name: str,
        task: Checkout,
        journal: Journal,
        progress: Progress,
        included: Collection[str],
        hooks: Hooks,
        messages: Messages,
    ) -> None:
        """`included` names the files that .worktreeinclude copied in."""
        self._name, self._task, self._journal, self._included = name, task, journal, included
        self._progress, self._hooks, self._messages = progress, hooks, messages
        self._branch, self._base, self._head = progress.branch, progress.old, progress.head
        self._index = task.copy_index(journal.folder / "index")
        self._work, self._tree = progress.head, ""  # the task's side of the merge, and the merged files

    @property
    def is_committed(self) -> bool:
        return self._progress.work is not None

    async def stage(self) -> None:
        """Fix the task's content, with what is uncommitted."""
        task = self._task
        staged, nested = await stage_all(task, self._index, left_out=self._included)
        content.refuse_nested_repos(nested)
        if staged == await task.ask("rev-parse", f"{self._head}^{{tree}}"):
            self._progress.work = self._head
        else:
            self._work = await private_commit(task, staged, [self._head], "Trial")

    async def trial_merge(self, base: str) -> str:
        """Return the merged tree, or raise for whatever is wrong with it. No hook runs, and no ref moves."""
        self._base = base
        await self._merge_and_check()
        return self._tree

    async def commit(self) -> str:
        """Make the real commits of what `trial_merge` checked."""
        task, squash = self._task, self._progress.squash
        can_forward = await task.fork_point(self._base, self._head) == self._base
        forwarding = await task.ask("config", "--type=bool-or-str", "merge.ff")
        if forwarding == "only" and not can_forward and not squash:
            raise Refused(f"{self._branch} has moved on, and your git has merge.ff=only. Rebase {self._name} on it.")
        if not self.is_committed:
            self._work = self._progress.work = await self._commit_work()
            await self._merge_and_check()  # a hook may have changed what is committed
        if can_forward and forwarding != "false" and not squash:
            return self._work
        merged, message = (None, self._messages.work) if squash else (self._work, self._messages.merge)
        tree, message = await self._hooks.approve(self._branch, self._tree, message, merged)
        signing = ["-S"] if await task.ask("config", "--type=bool", "commit.gpgSign") == "true" else []
        command = ("commit-tree", *signing, "-p", self._base, *(("-p", merged) if merged else ()), tree)
        commit = (await self._journal.git(task.root, *command, stdin=f"{message.rstrip()}\n".encode())).strip()
        if tree != self._tree:
            await content.refuse_markers(task, self._base, tree)
            await content.refuse_included_files(task, self._base, commit, self._included)
        return commit

    async def step_back(self) -> None:
        """Leave the task as it was while a check runs, as its real index lacks the commit. Its reflog keeps that."""
        await undo_commit(self._task, self._journal, self._progress)

    async def refuse_later_work(self) -> None:
        """Raise if the task has gone on since `step_back`."""
        await self._refuse_new_commit()
        await refuse_unfinished(self._task)
        await self.refuse_changing_files()

    async def refuse_changing_files(self) -> None:
        """Raise if the task's files are no longer those that are being merged, or one is still being written."""
        task = self._task
        now, _ = await stage_all(task, self._index, left_out=self._included)
        written = await asyncio.to_thread(open_for_writing, task.root)
        if written and (written := written & {c.path for c in await task.differences(self._base, self._tree)}):
            raise Refused(
                f"A program is still writing {few_paths(written)} in the task. Let it finish, stop it or ignore the "
                "file, and merge again."
            )
        if changed := {change.path for change in await task.differences(self._work, now)}:
            raise Refused(
                f"An edit, a hook or a program changed {few_paths(changed)} in the task during the merge. Merge "
                "again once the files stay as they are."
            )

    async def _refuse_new_commit(self) -> None:
        if await self._task.commit() != self._head:
            raise Refused(f"{self._name} got a new commit meanwhile. Merge again.")

    async def _commit_work(self) -> str:
        hooks, message = self._hooks, self._messages.work
        root, env = self._task.root, self._index | {"GIT_REFLOG_ACTION": _REFLOG_ACTION}
        await self._refuse_new_commit()
        try:
            # `_own_commit` needs the reflog.
            options = (*await hooks.options(), "-c", "core.logAllRefUpdates=true")
            await self._journal.git(root, *options, "commit", "-qm", message, env=env)
        except GitFailed as error:
            changed = await git_fields(root, "diff", "-z", "--name-only", self._work, "--", env=self._index)
            edits = f" Meanwhile a hook or another program changed {few_paths(changed)}." if changed else ""
            remedy = await hooks.missing_tools(str(error)) or (MESSAGE_REMEDY if await hooks.judges_messages() else "")
            raise Refused(
                f"`git commit` failed in the task.{edits} Fix what it says, and merge again.{remedy} {error}"
            ) from None
        return (await git(root, "rev-parse", "HEAD")).strip()

    async def _merge_and_check(self) -> None:
        task, base = self._task, await as_if_merged(self._task, self._base)
        self._tree = await self._merged_tree(base)
        await content.refuse_submodule_work(task, self._tree, await task.differences(self._base, self._tree))
        empty = self._progress.squash and not await task.differences(self._base, self._tree)
        if empty or await task.fork_point(base, self._work) == self._work:
            raise Refused(f"{self._branch} already has all of {self._name}. Remove the task with `talkak task remove`.")
        await content.refuse_markers(task, self._base, self._tree)
        await content.refuse_included_files(task, self._base, self._work, self._included)

    async def _merged_tree(self, base: str) -> str:
        merge = ("merge-tree", "--write-tree", "-z", "--name-only", base, self._work)
        files, conflicted, _ = (await user_git(self._task.root, *merge, ok=(0, 1))).partition("\0\0")
        tree, *conflicts = files.rstrip("\0").split("\0")
        if conflicted:  # only a conflict has a section of messages
            raise Conflict(conflicts or ["(a renamed folder)"])
        return tree


async def undo_commit(task: Checkout, journal: Journal, progress: Progress) -> None:
    if made := await _own_commit(task, progress):
        await journal.git(task.root, "update-ref", "-m", "talkak: merge taken back", "HEAD", progress.head, made)


async def finish_branch(task: Checkout, journal: Journal, progress: Progress) -> None:
    """Bring the task's branch and its real index up to the commit that was made from the index's copy."""
    if progress.squash and progress.work and progress.commit:
        note_squash(task, progress.work, progress.commit)
    if progress.work and progress.work != progress.head and await task.commit() == progress.head:
        move = ("update-ref", "--create-reflog", "-m", _REFLOG_ACTION, "HEAD", progress.work, progress.head)
        await journal.git(task.root, *move)
    if await _own_commit(task, progress):
        await journal.git(task.root, "reset", "--quiet")


async def _own_commit(task: Checkout, progress: Progress) -> str | None:
    """The task's commit, if a merge made it and nobody has moved the branch since."""
    if (head := await task.commit()) == progress.head:
        return None
    last_move = await task.ask("log", "--walk-reflogs", "-1", "--format=%H %gs", "HEAD", "--") or ""
    return head if last_move.startswith(f"{head} {_REFLOG_ACTION}") else None
