"""Asks `checkpoints` what differs since each run. Where it cannot tell, the recorded edits are all that is known."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from talkak.actors.gatekeeper.receipts.files.changes import Changes, Difference, FileChange, RecordedChanges
from talkak.actors.gatekeeper.receipts.files.run_content import (
    RunContent,
    content_of,
    content_time,
    line_start,
    outputs_of,
)
from talkak.actors.gatekeeper.receipts.runs.reading import Moment, Run
from talkak.actors.runtime.actor import Actor
from talkak.proto.errors import TalkakError, TimedOut
from talkak.proto.messages.checkpoints import CheckpointCompare, Comparison, Period

Span = tuple[float, float | None]  # None is now
MAX_PERIODS = 500
SLOW = "`checkpoints` did not answer in time"


def cannot_tell(why: str) -> str:
    return f"Talkak cannot tell whether the files are the same now: {why.rstrip('.')}"


async def compare(actor: Actor, tree: str, spans: Collection[Span], seconds: float) -> dict[Span, Comparison]:
    """A failure makes every comparison unknown."""
    distinct, found = list(dict.fromkeys(spans)), list[Comparison]()
    why = "`checkpoints` is not running"
    try:
        while len(found) < len(distinct) and actor.home.socket(CheckpointCompare.served_by).exists():
            periods = [Period(since=a, until=b) for a, b in distinct[len(found) :][:MAX_PERIODS]]
            request = CheckpointCompare(folder=tree, periods=periods)
            found += (await actor.call(request, seconds=seconds)).comparisons
    except TalkakError as error:
        why = SLOW if isinstance(error, TimedOut) else str(error)
    return dict.fromkeys(distinct, Comparison(unknown=why)) | dict(zip(distinct, found, strict=False))


def during(run: Run) -> Span:
    return line_start(run), run.at


def after(run: Run) -> Span:
    return content_time(run), None


@dataclass
class ContentChanges:
    """The `Changes` of one session in one tree. `compared` has `during` and `after` of each run that is asked about."""

    compared: Mapping[Span, Comparison]
    session: str
    runs: Sequence[Run]
    outputs: set[str] = field(default_factory=set)
    recorded: Changes = field(default_factory=RecordedChanges)
    own: list[FileChange] = field(default_factory=list)
    _known: dict[Moment, RunContent] = field(default_factory=dict)

    def __post_init__(self) -> None:
        lines = [(run, self.compared[during(run)]) for run in self.runs if during(run) in self.compared]
        # What an agent edits is no output, even if a run made the file first.
        self.outputs = (self.outputs | outputs_of(lines)) - {change.path for change in self.recorded.of_session()}

    def since(self, run: Run) -> Difference:
        return self.content(run).difference

    def of_session(self) -> list[FileChange]:
        return [change for change in self.own if change.path not in self.outputs]

    def content(self, run: Run) -> RunContent:
        if run.moment not in self._known:
            self._known[run.moment] = self._read(run)
        return self._known[run.moment]

    def _read(self, run: Run) -> RunContent:
        edited = self.recorded.since(run).files
        if not run.folder:
            why = "the folder that it ran in is unknown" if run.started_at else "an earlier version recorded the run"
            return RunContent(Difference(edited, cannot_tell(why)))
        found = content_of(
            run, self.compared[during(run)], self.compared[after(run)], self.session, self.outputs, self.runs
        )
        files, unknown = found.difference
        difference = Difference(files or edited, cannot_tell(unknown)) if unknown else found.difference
        return RunContent(difference, found.doubtful - {change.path for change in edited})
