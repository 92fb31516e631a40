"""Merges the tasks of one base.

A round merges the waiting tasks in order, each onto the commit of the one before, and checks the last commit. If that
fails, a bisection finds the first commit that fails. The base moves to the one before it, the task that made it has
failed, and the later tasks wait for the next round. So the base only ever moves to a commit that has passed.
"""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from talkak.actors.tasks.merging import moving
from talkak.actors.tasks.merging.building import Conflict
from talkak.actors.tasks.merging.candidate import Candidate
from talkak.actors.tasks.merging.checking import Checks, Stopped
from talkak.actors.tasks.merging.outcomes import conflicted, outcome, refused
from talkak.actors.tasks.wording import few_paths
from talkak.proto.errors import Refused, TalkakError
from talkak.proto.messages.checks import CheckResult
from talkak.proto.messages.tasks import Merge, Task

UNCHECKED = "It is unchecked, as the project has no check."
MAX_REBUILDS = 3  # for a base that moves during the check


class Link(NamedTuple):
    candidate: Candidate
    commit: str  # it holds this task and those of all earlier links


@dataclass
class Batch:
    waiting: list[Candidate]
    checks: Checks
    tell: Callable[[Sequence[Task], str], object]  # of each step
    end: Callable[[Task, Merge], Awaitable[object]]  # called once for each task, with what the batch made of it
    _rebuilds: int = 0

    async def run(self) -> None:
        try:
            self.checks.refuse_unsound_command()
            while self.waiting:
                await self._round()
        except Stopped:
            await self._refuse_all(Refused("The merge was stopped."))
        except TalkakError as error:
            await self._refuse_all(error)

    async def _round(self) -> None:
        first, checked = self.waiting[0], self.checks.wanted
        if self.checks.stop.is_set():
            raise Stopped
        if (old := await first.checkout.base_tip(first.task.base)) is None:
            raise Refused(f"The branch {first.task.base} was deleted meanwhile.")
        if not (links := await self._chain(old)):
            return
        good = len(links)
        if checked:
            for link in links:
                await link.candidate.build.step_back()
            good = await self._count_good(links)
        if good and not await self._land(old, links[:good], checked):
            return
        if good < len(links):
            await self._blame(old, links[: good + 1])

    async def _chain(self, old: str) -> list[Link]:
        links: list[Link] = []
        target = await moving.movable_checkout_on(self.waiting[0].checkout, self.waiting[0].task.base)
        self.tell([candidate.task for candidate in self.waiting], f"Making the commits of {_names(self.waiting)}.")
        for candidate in list(self.waiting):
            try:
                links.append(Link(candidate, await candidate.onto(links[-1].commit if links else old, old, target)))
            # After other tasks, the cause may be one that does not land. The next round tells.
            except Conflict as conflict:
                if not links:
                    await self._end(candidate, conflicted(candidate.task, conflict.paths))
            except TalkakError as error:
                if not links or not candidate.build.is_committed:
                    await self._end(candidate, refused(candidate.task, error))
        return links

    async def _count_good(self, links: list[Link]) -> int:
        """The number of links up to one that passes, and whose next fails."""
        good, bad = 0, len(links)
        if (await self._check(links)).passed:
            return bad
        while bad - good > 1:
            middle = (good + bad) // 2
            good, bad = (middle, bad) if (await self._check(links[:middle])).passed else (good, middle)
        commit, tasks = links[good].commit, _candidates(links[:bad])
        if await self.checks.may_retry(commit, tasks):
            self._tell(tasks, f"The check failed with {_names(tasks)}. Running it once more.")
            if (await self.checks.retry(commit, tasks)).passed:
                return bad
        return good

    async def _check(self, links: list[Link]) -> CheckResult:
        tasks = _candidates(links)
        self._tell(tasks, f"Checking {tasks[0].task.base} with {_names(tasks)}.")
        return await self.checks.result(links[-1].commit, tasks)

    async def _blame(self, old: str, links: list[Link]) -> None:
        """The last link fails. Its task is at fault only if the commit before it passes now."""
        suspect, tasks = links[-1].candidate, _candidates(links)
        base, before = suspect.task.base, links[-2].commit if len(links) > 1 else old
        if await suspect.checkout.base_tip(base) != before:
            return self._rebuild(base)
        self._tell([suspect], f"Checking {base} without {suspect.task.name}.")
        alone = await self.checks.result(before, [suspect], fresh=True)
        if await self.checks.may_retry(before, [suspect]):
            self._tell([suspect], f"The check of {base} failed. Running it once more.")
            alone = await self.checks.retry(before, [suspect])
        if not alone.passed:
            if alone.outcome == "failed":
                reason = f"{base} fails its check by itself, so no task is to blame. Fix {base} first. {alone.reason}"
            else:  # the cause may as well be the command or the machine
                reason = f"{alone.reason} The same check gives no pass on {base} alone, so no task is to blame."
            retried = await self._retry_note(before, [suspect])
            for candidate in list(self.waiting):
                await self._end(candidate, outcome(candidate.task, "base_fails", reason, **_seen(alone, retried)))
            return None
        result = await self.checks.result(links[-1].commit, tasks[-1:])
        seen = _seen(result, await self._retry_note(links[-1].commit, [suspect]))
        reason = f"{base} passes its check without {suspect.task.name}, and not with it. {result.reason}"
        return await self._end(suspect, outcome(suspect.task, "failed", reason, **seen))

    async def _land(self, old: str, links: list[Link], checked: bool) -> bool:
        """False if things have changed during the check, so that these commits are of no use."""
        tasks, new = _candidates(links), links[-1].commit
        first, base = tasks[0], tasks[0].task.base
        if self.checks.stop.is_set():
            raise Stopped
        if await first.checkout.base_tip(base) != old:
            self._rebuild(base)
            return False
        target = await moving.movable_checkout_on(first.checkout, base)
        for candidate, commit in links if checked else ():
            try:
                await candidate.build.refuse_later_work()
                if target:
                    await moving.refuse_overwriting(target, old, commit)
            except TalkakError as error:
                await self._end(candidate, refused(candidate.task, error))
                return False
        result = await self.checks.result(new, tasks) if checked else None
        seen = _seen(result, await self._retry_note(new, tasks)) if result else {}
        if result and not result.passed:
            raise Refused(result.reason)
        note = f"{result.reason} {seen['retried']}".strip() if result else UNCHECKED
        self._tell(tasks, f"Moving {base} to {new[:7]}.")
        for candidate, commit in links:
            candidate.progress.commit, candidate.progress.note = commit, note
        cause: TalkakError = Refused(f"{base} does not hold the merged commit. Check your git's hooks and settings.")
        try:
            await moving.move_base(first.checkout, [(task.journal, task.progress) for task in tasks], old, new)
        except TalkakError as error:
            cause = error
        if not await first.checkout.holds(base, new):
            raise cause
        note += await moving.submodule_notice(target, old, new) if target else ""
        for candidate in tasks:
            merged = outcome(candidate.task, "merged", note, commit=new, squashed=candidate.progress.squash, **seen)
            await self._end(candidate, merged)
        return True

    def _rebuild(self, base: str) -> None:
        self._rebuilds += 1
        if not self.checks.wanted or self._rebuilds > MAX_REBUILDS:
            raise Refused(f"{base} moved meanwhile. Merge again.")
        self._tell(self.waiting, f"{base} moved meanwhile. Starting again.")

    async def _retry_note(self, commit: str, tasks: list[Candidate]) -> str:
        if (earlier := await self.checks.before_retry(commit, tasks)) is None:
            return ""
        if (await self.checks.result(commit, tasks)).passed:
            first = earlier.summary or earlier.outcome
            return f"It is flaky: it passed only on a retry, and its first run on the same files gave {first}."
        return "A retry failed too."

    async def _refuse_all(self, error: TalkakError) -> None:
        for candidate in list(self.waiting):
            await self._end(candidate, refused(candidate.task, error))

    async def _end(self, candidate: Candidate, merge: Merge) -> None:
        self.waiting.remove(candidate)
        await self.end(candidate.task, merge)

    def _tell(self, candidates: Sequence[Candidate], step: str) -> None:
        self.tell([candidate.task for candidate in candidates], step)


def _seen(result: CheckResult, retried: str) -> dict[str, Any]:
    return {"check": result.outcome, "output": "" if result.passed else result.output, "retried": retried}


def _candidates(links: Sequence[Link]) -> list[Candidate]:
    return [link.candidate for link in links]


def _names(candidates: Sequence[Candidate]) -> str:
    return few_paths([candidate.task.name for candidate in candidates])
