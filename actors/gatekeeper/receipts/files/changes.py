"""What the verdicts ask about files, and an answer to it from recorded edits alone."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from talkak.actors.gatekeeper.receipts.files.relevant_files import matters
from talkak.actors.gatekeeper.receipts.runs.reading import Moment, Run


class FileChange(NamedTuple):
    path: str  # from the top of the tree
    cosmetic: bool = False  # only comments, whitespace or layout differ
    own: bool = True  # the session that makes the claim changed it


class Difference(NamedTuple):
    """`files` are known to differ. If others may differ too, `unknown` says why that cannot be told."""

    files: tuple[FileChange, ...] = ()
    unknown: str = ""


class Changes(Protocol):
    def since(self, run: Run) -> Difference:
        """The files that can bear on a check, and that now differ from those that `run` ran on."""

    def of_session(self) -> list[FileChange]:
        """Every file that the session changed, documents too."""


def changed_since(run: Run, changes: Changes) -> list[str]:
    """The files that are known to differ in more than their looks."""
    return [file.path for file in changes.since(run).files if not file.cosmetic]


class RecordedChanges:
    """For when the disk of that time is unknown. A file that was edited differs, even if the edit was taken back."""

    def __init__(self, edits: Iterable[tuple[Moment, FileChange]] = ()) -> None:
        self._last: dict[FileChange, Moment] = {}
        for moment, change in edits:
            self.add(moment, change)

    def add(self, moment: Moment, change: FileChange) -> None:
        self._last[change] = max(moment, self._last.get(change, moment))

    def since(self, run: Run) -> Difference:
        later = (change for change, moment in self._last.items() if moment > run.moment and matters(change.path))
        return Difference(tuple(_merged(later)))

    def of_session(self) -> list[FileChange]:
        return _merged(change for change in self._last if change.own)


def _merged(changes: Iterable[FileChange]) -> list[FileChange]:
    found: dict[str, FileChange] = {}
    for change in changes:
        known = found.get(change.path, change)
        found[change.path] = FileChange(change.path, known.cosmetic and change.cosmetic, known.own or change.own)
    return list(found.values())
