"""Finds failing tests that were deleted or skipped before a run that passed."""

import asyncio
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from talkak.actors.gatekeeper.receipts.files.changes import Changes
from talkak.actors.gatekeeper.receipts.files.run_content import content_time
from talkak.actors.gatekeeper.receipts.runs.reading import Run
from talkak.actors.runtime.actor import Actor
from talkak.proto.messages.checkpoints import CheckpointDiff, Period
from talkak.proto.messages.tasks import ChangedFile

MAX_LISTED = 20
_MAY_HOLD_TESTS = re.compile(r"(?i)test|spec|\.rs$")
_NAMES_A_FAILURE = re.compile(r"(?m)^\s*(?:FAIL(?:ED)?:?|ERROR:?|--- FAIL:|not ok|[✕●×✖])\s+[^\s(].*")


def failures_before(passed: Run, runs: Sequence[Run], changes: Changes, turn_at: float) -> list[Run]:
    """The red runs to compare with: the turn's first and the last two, of those since which a test may have changed."""
    red = [
        run
        for run in runs
        if run.kind == "tests" and run.check and run.check.outcome == "failed" and run.moment < passed.moment
        if changes.since(run).unknown or any(_MAY_HOLD_TESTS.search(file.path) for file in changes.since(run).files)
    ]
    first = [run for run in red[:-2] if run.at >= turn_at][:1]
    return [*first, *red[-2:]]


async def weakened(actor: Actor, tree: str, failures: Sequence[Run], passed: Run, seconds: float) -> list[str]:
    """One line for each such test. Raises `TalkakError` if `checkpoints` does not answer."""
    periods = [Period(since=content_time(failure), until=content_time(passed)) for failure in failures]
    diffs = await asyncio.gather(*(actor.call(CheckpointDiff(folder=tree, period=p), seconds=seconds) for p in periods))
    lines = (
        f"{file.path}: {warning}"
        for failure, diff in zip(failures, diffs, strict=True)
        for file in diff.files
        for warning in file.warnings
        if _may_have_failed(file, warning, failure) and file.status != "added"
    )
    return list(dict.fromkeys(lines))[:MAX_LISTED]


def newly_left_out(passed: Run, runs: Sequence[Run]) -> list[str]:
    """A line if the counts show that the same command left out what had failed, however that was set up."""
    now, same = passed.check, (run for run in reversed(runs) if run.moment < passed.moment and run.kind == "tests")
    for run in same:
        if now and run.check and run.check.failed and (run.folder, run.check.words) == (passed.folder, now.words):
            more = _left_out(passed) - _left_out(run)
            if more > 0 and (now.passed or 0) < (run.check.passed or 0) + run.check.failed:
                return [f"Newly skipped: {more} more than in the run that failed"]
            break
    return []


def _left_out(run: Run) -> int:
    others = re.findall(r"(\d+) (?:deselected|xfailed|filtered out|excluded)", run.output.rstrip().rpartition("\n")[2])
    return sum(map(int, others)) + ((run.check.skipped or 0) if run.check else 0)


def _may_have_failed(file: ChangedFile, warning: str, failure: Run) -> bool:
    named = _NAMES_A_FAILURE.findall(failure.output)
    if not failure.check or not failure.check.failed or len(named) < failure.check.failed:
        return True  # the output does not name every test that failed
    if name := warning.partition("Test deleted: ")[2]:
        return name in failure.output
    return PurePosixPath(file.old_path or file.path).stem in failure.output or any(
        word in file.diff for line in named for word in re.findall(r"(?i)\btest\w+", line)
    )
