"""Which content a run ran on, and what differs from that now.

The files are known at the start and the end of a command line, and not between its steps. A check ran on the files of
the start, unless it or an earlier step may have changed some; then it ran on those of the end.
"""

from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from talkak.actors.gatekeeper.receipts.files.changes import Difference, FileChange
from talkak.actors.gatekeeper.receipts.files.relevant_files import is_code, is_output, is_scratch_code, matters
from talkak.actors.gatekeeper.receipts.runs.reading import Run
from talkak.proto.messages.checkpoints import Comparison, ContentChange

EDITING_SECONDS = 2  # the step before a check is taken to be over by then, unless the line names the file


class RunContent(NamedTuple):
    difference: Difference
    # Files of `difference` that keep a claim from being verified, but are no reason to send the agent back.
    doubtful: frozenset[str] = frozenset()


def line_start(run: Run) -> float:
    return run.started_at or run.at


def content_time(run: Run) -> float:
    return run.at if run.writes_before else line_start(run)


def outputs_of(lines: Iterable[tuple[Run, Comparison]]) -> set[str]:
    """The reports and caches that runs wrote. Each run comes with what changed while its command line ran."""
    return {change.path for run, during in lines for change in during.changes if _is_output_of(run, change)}


def content_of(
    run: Run, during: Comparison, since: Comparison, session: str, outputs: Collection[str], runs: Sequence[Run]
) -> RunContent:
    """`since` is from `content_time` until now. `runs` are all of the session's."""
    changes = {change.path: change for change in since.changes}
    writers = [other for other in runs if other.writes_before and (not other.check or _fixes(other))]
    doubtful = {path for path, change in changes.items() if _is_doubtful(change, run, writers)}
    for change in during.changes if run.writes_before else ():
        late = run.check and change.at > line_start(run) + EDITING_SECONDS and not _named(change, run)
        if change.path not in changes and (run.writes_after or (late and not _fixes(run))):
            changes[change.path] = change
            doubtful.add(change.path)
    if not run.writes_before and not run.writes_after:
        # The user's editor or the check itself changed these while it ran.
        doubtful |= {change.path for change in during.changes}
    files = tuple(
        FileChange(path, change.cosmetic, session in change.sessions)
        for path, change in changes.items()
        if path not in outputs and (matters(path) or (change.status == "modified" and is_scratch_code(path)))
    )
    cut = any(comparison.count > len(comparison.changes) for comparison in (since, during))
    unknown = (
        since.unknown
        or (during.unknown if run.writes_after else "")
        or ("too many files have changed to compare them" if cut else "")
    )
    return RunContent(Difference(files, unknown), frozenset(doubtful))


def _is_doubtful(change: ContentChange, run: Run, writers: Sequence[Run]) -> bool:
    # A line in the background returns before its first step has written anything.
    own_step = run.writes_before and run.exit_code is None and change.at < run.at + EDITING_SECONDS
    around = [other for other in writers if line_start(other) <= change.first_at and change.at <= other.at]
    # A program that the agent tried out may have left a file that no check reads.
    left = change.status == "added" and any(not other.check for other in around) and not is_code(change.path)
    return own_step or left or any(map(_fixes, around)) or not matters(change.path)


def _fixes(run: Run) -> bool:
    return run.kind == "lint" and run.writes_before


def _is_output_of(run: Run, change: ContentChange) -> bool:
    if run.writes_before or run.writes_after:
        # A new file may be the work of the line's other steps, so only its name can tell.
        return not _named(change, run) and is_output(change.path, added=False)
    added = change.status == "added"
    return is_output(change.path, added=added) or (added and run.kind in ("build", "types"))


def _named(change: ContentChange, run: Run) -> bool:
    return PurePosixPath(change.path).name in run.command
