"""Commits a task's work and pushes its branch, with the user's git and with the refusals of a merge."""

import contextlib
import re
from dataclasses import dataclass

from talkak.actors.common.git import GitFailed, git
from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.git.remotes import is_behind, push_remote, remotes_of
from talkak.actors.tasks.git.staging import private_commit, stage_all
from talkak.actors.tasks.git.user_git import user_git
from talkak.actors.tasks.merging import content
from talkak.actors.tasks.merging.hooks import Hooks
from talkak.actors.tasks.merging.journal import Journal
from talkak.actors.tasks.merging.left_out import refuse_losing_work
from talkak.actors.tasks.merging.unfinished import refuse_unfinished
from talkak.actors.tasks.merging.untracked import refuse_private_files
from talkak.actors.tasks.worktrees.creating import included_files
from talkak.actors.tasks.worktrees.locating import source_checkout, task_checkout
from talkak.actors.tasks.worktrees.notes import copied_files
from talkak.proto.errors import NotFound, Refused
from talkak.proto.host.paths import Home
from talkak.proto.messages.pull_requests import PullRequest
from talkak.proto.messages.workspace import Worktree


@dataclass(frozen=True)
class TaskBranch:
    task: Checkout
    source: Checkout
    name: str
    base: str
    base_tip: str
    remote: str
    remotes: list[str]
    hook_options: tuple[str, ...]

    @staticmethod
    async def of(home: Home, worktree: Worktree) -> "TaskBranch":
        task = await task_checkout(worktree)
        await refuse_unfinished(task)
        if (base_tip := await task.commit(f"refs/heads/{worktree.base}")) is None:
            raise NotFound(f"There is no branch {worktree.base} for a pull request. Open one with `gh pr create`.")
        if (name := await task.branch()) in (None, worktree.base) or not name:
            raise Refused(
                f"{worktree.name} is not on a branch of its own. Run `git switch {worktree.own_branch}` there."
            )
        await refuse_losing_work(worktree, task, base_tip)
        remotes, source = await remotes_of(task), await source_checkout(worktree, task) or task
        remote = await push_remote(task, name)
        options = await Hooks(home, task, source, Journal(task.git_dir)).options()
        return TaskBranch(task, source, name, worktree.base, base_tip, remote, remotes, options)

    async def remote_owner(self) -> str | None:
        url = await self.task.ask("config", f"remote.{self.remote}.url") or ""
        found = re.search(r"[:/]([\w.-]+)/[\w.-]+/?$", url)
        return found[1] if found else None

    async def refuse_unpublished_base(self) -> None:
        """A fork's upstream may have the base. A remote that cannot be asked is taken to have it."""
        for remote in dict.fromkeys((self.remote, *self.remotes)):
            try:
                url = (await user_git(self.task.root, "remote", "get-url", "--push", "--", remote)).strip()
                if await user_git(self.task.root, "ls-remote", "--", url, f"refs/heads/{self.base}"):
                    return
            except GitFailed:
                return
        raise Refused(
            f"{self.remote} has no branch {self.base} to open a pull request into. Push that first, with "
            f"`talkak task pr` if it is a task's, or with `git push {self.remote} {self.base}`."
        )

    async def refuse_repeating(self, merged: PullRequest) -> None:
        """After a squash or a rebase, git does not know that the base has the commits of the `merged` one."""
        task, landed = self.task, merged.merge_commit
        if not (landed and await task.commit(merged.head)) or await task.fork_point("HEAD", merged.head) != merged.head:
            return
        if not await task.commit(landed):
            with contextlib.suppress(GitFailed):
                await user_git(task.root, "fetch", "--quiet", "--no-tags", "--", self.remote, f"refs/heads/{self.base}")
        # All is well if it was a true merge, or if the task has merged it in since.
        if await task.commit(landed) and await task.fork_point("HEAD", landed) in (merged.head, landed):
            return
        raise Refused(
            f"Pull request #{merged.number} was merged as other commits, so a new one would carry its work again. "
            f"Commit in the task, fetch {self.base}, and run `git rebase --onto {landed[:12]} {merged.head[:12]}` "
            f"there. If {self.remote} still has the branch {self.name}, delete it there. Then try again."
        )

    async def commit(self, message: str) -> str:
        """Return the commit that holds all of the task's work. It is made from a copy of the index."""
        task, head = self.task, (await git(self.task.root, "rev-parse", "HEAD")).strip()
        included = copied_files(task.git_dir) | set(await included_files(self.source.root))
        await refuse_private_files(task, self.source, self.base_tip, included)
        with task.scratch_index() as index:
            tree, nested = await stage_all(task, index, left_out=included)
            content.refuse_nested_repos(nested)
            if tree != await task.ask("rev-parse", f"{head}^{{tree}}"):
                await self._refuse_content(await private_commit(task, tree, [head], "Trial"), included)
                try:
                    await user_git(task.root, *self.hook_options, "commit", "-qm", message, env=index)
                except GitFailed as error:
                    raise Refused(
                        f"`git commit` failed. Fix what it says, or give a message with -m. {error}"
                    ) from None
                await user_git(task.root, "reset", "--quiet")
                head = (await git(task.root, "rev-parse", "HEAD")).strip()
        await self._refuse_content(head, included)  # a hook may have changed what is committed
        # Receipts are about the files, so they hold for the commit only while the two are the same.
        with task.scratch_index() as index:
            if await task.differences(head, (await stage_all(task, index, left_out=included))[0]):
                raise Refused("A program or a hook changed the task's files meanwhile. Let it finish, and try again.")
        return head

    async def push(self, commit: str) -> None:
        """It names the commit that was checked, as the branch may have moved on."""
        target = f"{commit}:refs/heads/{self.name}"
        try:
            await user_git(self.task.root, *self.hook_options, "push", "--quiet", "--", self.remote, target)
        except GitFailed as error:
            if is_behind(error):
                raise Refused(
                    f"{self.remote}/{self.name} has commits that the task lacks, and Talkak never forces a push. "
                    f"Run `git pull {self.remote} {self.name}` in the task, and try again."
                ) from None
            raise Refused(f"The work is committed. Fix what git says. {error}") from None

    async def unpushed_in_base(self, commit: str) -> int:
        """How many commits a pull request takes along because only the local base has them."""
        if not await self.task.commit(f"refs/remotes/{self.remote}/{self.base}"):
            return 0
        fork = await self.task.fork_point(self.base_tip, commit) or self.base_tip
        return int(await git(self.task.root, "rev-list", "--count", fork, "--not", f"--remotes=*/{self.base}"))

    async def _refuse_content(self, commit: str, included: set[str]) -> None:
        task = self.task
        fork = await task.fork_point(self.base_tip, commit) or self.base_tip
        if fork == commit:
            raise Refused(f"{self.base} already has all of {self.name}.")
        await content.refuse_submodule_work(task, commit, await task.differences(fork, commit))
        await content.refuse_markers(task, fork, commit)
        # The local base's own commits go out with the push.
        published = await task.commit(f"refs/remotes/{self.remote}/{self.base}") or fork
        await content.refuse_included_files(task, published, commit, included)
