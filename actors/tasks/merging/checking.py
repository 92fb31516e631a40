"""Runs the project's check on commits, each in a clean worktree, and keeps the results of one batch."""

import asyncio
import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from talkak.actors.common.git import git
from talkak.actors.common.masking import mask
from talkak.actors.tasks.checks.judging import hidden_failure
from talkak.actors.tasks.checks.runner import CheckRunner
from talkak.actors.tasks.merging.candidate import Candidate
from talkak.actors.tasks.merging.copies import empty_worktree, fill
from talkak.actors.tasks.merging.editable_installs import repair_and_refuse
from talkak.actors.tasks.merging.ignored import copy_missing
from talkak.actors.tasks.merging.tracked_files import TrackedFiles
from talkak.actors.tasks.worktrees.creating import included_files
from talkak.proto.errors import Refused
from talkak.proto.host.paths import Home
from talkak.proto.messages.checks import CheckResult
from talkak.proto.messages.workspace import Project

_WORTH_A_RETRY = ("failed", "killed", "setup_failed")


class Stopped(Exception):
    """The user stopped the merge."""


@dataclass
class Checks:
    home: Home
    runner: CheckRunner
    project: Project
    setup: str
    port: int
    stop: asyncio.Event
    _runs: defaultdict[str, list[CheckResult]] = field(default_factory=lambda: defaultdict(list))  # by tree

    @property
    def wanted(self) -> bool:
        return bool(self.runner.command(self.project))

    def refuse_unsound_command(self) -> None:
        if objection := hidden_failure(self.runner.command(self.project)):
            raise Refused(mask(objection))

    async def result(self, commit: str, tasks: Sequence[Candidate], *, fresh: bool = False) -> CheckResult:
        """The latest result for the commit's files. With `fresh`, none from before this batch will do.

        `tasks` lend their repo and their submodules.
        """
        runs = self._runs[await _tree(commit, tasks)]
        if not runs or (fresh and runs[-1].remembered):
            runs[:] = [await self._run(commit, tasks, again=fresh)]
        return runs[-1]

    async def may_retry(self, commit: str, tasks: Sequence[Candidate]) -> bool:
        runs = self._runs[await _tree(commit, tasks)]
        return len(runs) == 1 and runs[0].outcome in _WORTH_A_RETRY

    async def retry(self, commit: str, tasks: Sequence[Candidate]) -> CheckResult:
        runs = self._runs[await _tree(commit, tasks)]
        runs.append(await self._run(commit, tasks, again=True))
        return runs[-1]

    async def before_retry(self, commit: str, tasks: Sequence[Candidate]) -> CheckResult | None:
        runs = self._runs[await _tree(commit, tasks)]
        return runs[0] if len(runs) > 1 else None

    async def _run(self, commit: str, tasks: Sequence[Candidate], *, again: bool) -> CheckResult:
        first, source = tasks[0], tasks[0].source
        included = await included_files(source.root)
        key = f"clean {await _tree(commit, tasks)} {await asyncio.to_thread(_digest, source.root, included)}"
        # A failure is never taken from memory: the user may have repaired the machine since.
        if not again and (known := self.runner.remembered(self.project, key, self.setup)) and known.passed:
            return known
        if self.stop.is_set():
            raise Stopped
        async with empty_worktree(self.home, source, first.journal, first.task.base) as copy:
            await git(copy.root, "update-ref", "--no-deref", "HEAD", commit)
            await fill(copy, first.journal, commit, [*(task.checkout for task in tasks), source])
            await asyncio.to_thread(copy_missing, source.root, included, copy.root)
            result = await self._run_in(await TrackedFiles.of(copy, commit), source.root, key)
        if result.outcome == "cancelled":
            raise Stopped
        return result

    async def _run_in(self, files: TrackedFiles, checkout: Path, key: str) -> CheckResult:
        runner, folder, command = self.runner, files.copy.root, self.runner.command(self.project)
        try:
            result = await runner.run(
                self.project,
                folder,
                key=key,
                setup=self.setup,
                after_setup=files.after_setup,
                env={"TALKAK_PORT": str(self.port)},
                again=True,
                cancel=self.stop,
                remember=False,
            )
        finally:
            if self.setup:
                await asyncio.to_thread(repair_and_refuse, self.setup, await runner.search_path(), folder, checkout)
        result = await files.judged(result)
        runner.remember(self.project, key, self.setup, command, result)
        return result


async def _tree(commit: str, tasks: Sequence[Candidate]) -> str:
    return (await git(tasks[0].source.root, "rev-parse", f"{commit}^{{tree}}")).strip()


def _digest(root: Path, paths: list[str]) -> str:
    """The files that .worktreeinclude names are part of what a check sees."""
    stats = [(path, (root / path).stat()) for path in paths if (root / path).exists()]
    return hashlib.sha256(ascii([(path, s.st_size, s.st_ctime_ns) for path, s in stats]).encode()).hexdigest()
