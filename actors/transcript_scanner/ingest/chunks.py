"""What one read of a source gave, masked and ready to be stored."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from talkak.actors.agents.history import Bookmark, Progress, Source
from talkak.actors.agents.transcript import Header, Item, Response, Result, Title, TranscriptStep
from talkak.actors.transcript_scanner.ingest.sources import histories
from talkak.actors.transcript_scanner.store.entries import Ending, Stored, clean, clean_name, key_of

_MOST_TOKENS = 2**40
_MOST_REASONS = 20


class Spent(NamedTuple):
    at: float
    model: str
    tokens: tuple[int, ...]


@dataclass
class Chunk:
    """The `ItemSink` that a history reads into."""

    source: Source
    header: Header
    project: str
    progress: Progress = field(init=False)
    title: str = ""
    entries: dict[int, Stored] = field(default_factory=dict)
    endings: dict[int, Ending] = field(default_factory=dict)  # of calls that an earlier chunk held
    responses: dict[int, Spent] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)

    @property
    def from_start(self) -> bool:
        return self.progress.start == 0

    def add(self, items: Iterable[Item], at: float, *, provisional: bool = False) -> None:
        counted = self.skipped.copy() if provisional else self.skipped
        try:
            for item in items:
                self._add(item, at)
        except Exception:
            self.skip("a record of an unexpected shape")
        self.skipped = counted

    def skip(self, reason: str) -> None:
        self.skipped[reason] += 1

    def _add(self, item: Item, at: float) -> None:
        if isinstance(item, TranscriptStep):
            entry = Stored.of(item, at, self.header)
            self.entries.setdefault(entry.key, entry)
        elif isinstance(item, Response):
            self._count(item, at)
        elif isinstance(item, Result):
            key, ending = key_of(item.key), Ending.of(item, at)
            if key in self.entries:
                self.entries[key].end(ending)
            else:
                self.endings[key] = ending
        elif isinstance(item, Title):
            self.title = clean(item.text)
        else:
            named = f" {clean(item.kind)[:40]!r}" if len(self.skipped) < _MOST_REASONS else ""
            self.skip(f"unknown record type{named}")

    def _count(self, response: Response, at: float) -> None:
        key, tokens = key_of(response.key), tuple(map(int, response.tokens))
        if min(tokens) < 0 or max(tokens) > _MOST_TOKENS:
            raise ValueError("no count of tokens")
        # A response may come several times, with counts that are not final yet.
        if known := self.responses.get(key):
            at, tokens = known.at, tuple(map(max, tokens, known.tokens))
        if any(tokens):
            self.responses[key] = Spent(at, clean_name(response.model), tokens)


def read_chunk(source: Source, header: Header, project: str, bookmark: Bookmark | None, budget: int) -> Chunk:
    chunk = Chunk(source, header, project)
    chunk.progress = histories()[source.agent].read(source, header, bookmark, budget, chunk)
    return chunk
