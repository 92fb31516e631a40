"""One task on its way through the queue: its content is fixed once, and then merged onto one commit after another."""

from collections.abc import Mapping
from dataclasses import dataclass

from talkak.actors.tasks.git.checkout import Checkout
from talkak.actors.tasks.git.squashes import remote_start
from talkak.actors.tasks.merging import building, moving
from talkak.actors.tasks.merging.commit_messages import Messages
from talkak.actors.tasks.merging.hooks import Hooks
from talkak.actors.tasks.merging.journal import Journal, Progress
from talkak.actors.tasks.merging.left_out import refuse_losing_work
from talkak.actors.tasks.merging.reviewed import refuse_unreviewed
from talkak.actors.tasks.merging.unfinished import refuse_unfinished
from talkak.actors.tasks.merging.untracked import refuse_private_files
from talkak.actors.tasks.worktrees.creating import included_files
from talkak.actors.tasks.worktrees.locating import source_checkout, task_checkout
from talkak.actors.tasks.worktrees.notes import copied_files
from talkak.proto.errors import NotFound, Refused
from talkak.proto.host.paths import Home
from talkak.proto.messages.tasks import Task


@dataclass(frozen=True)
class Wish:
    """How the user wants a task merged."""

    messages: Messages
    squash: bool
    reviewed: Mapping[str, str] | None


@dataclass(eq=False)
class Candidate:
    task: Task
    checkout: Checkout
    source: Checkout  # the checkout that the task was made from
    journal: Journal
    progress: Progress
    build: building.Build

    @staticmethod
    async def begin(home: Home, task: Task, wish: Wish) -> "Candidate":
        """Open the task's journal, and fix its content. Whether this returns or raises, the task must be settled."""
        checkout = await task_checkout(task)
        old, head = await checkout.commit(f"refs/heads/{task.base}"), await checkout.commit()
        if old is None or head is None:
            raise NotFound(f"There is no branch {task.base} to merge into. Merge {task.name} with git.")
        journal, progress = Journal(checkout.git_dir), Progress(task.base, old, head, squash=wish.squash)
        journal.write(progress)
        await refuse_unfinished(checkout)
        await refuse_losing_work(task, checkout, old)
        await moving.movable_checkout_on(checkout, task.base)
        source = await source_checkout(task, checkout) or checkout
        included = copied_files(checkout.git_dir) | set(await included_files(source.root))
        await refuse_private_files(checkout, source, old, included)
        hooks = Hooks(home, checkout, source, journal)
        build = building.Build(task.name, checkout, journal, progress, included, hooks, wish.messages)
        await build.stage()
        if wish.reviewed is not None:
            await refuse_unreviewed(task, checkout, wish.reviewed)
        return Candidate(task, checkout, source, journal, progress, build)

    async def onto(self, tip: str, old: str, target: Checkout | None) -> str:
        """The commit that adds this task to `tip`. The base is at `old`, and is checked out in `target`."""
        tree = await self.build.trial_merge(await self._with_start(tip))
        if target:  # it is checked again before the move; this spares the user a wait for their hooks and check
            await moving.refuse_overwriting(target, old, tree)
        commit = await self.build.commit()
        await self.build.refuse_changing_files()
        return commit

    async def _with_start(self, tip: str) -> str:
        """A squash goes on top of the remote's commits that the task started from, or it would fold them in."""
        for start in await remote_start(self.checkout) if self.progress.squash else ():
            if (fork := await self.checkout.fork_point(tip, start)) == tip:
                return start
            if fork != start:
                raise Refused(
                    f"{self.task.name} started from commits of a remote that {self.task.base} lacks, and a squash "
                    f"would fold them into yours. Run `git pull` on {self.task.base} first, or use --no-squash."
                )
        return tip
