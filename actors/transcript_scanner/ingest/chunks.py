"""Reads a transcript from its bookmark on. A file that was cut or replaced is read again: keys prevent doubles."""

import zlib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple

from talkak.actors.agents import json_lines as lines
from talkak.actors.agents.transcript import Header, Item, Response, Result, Row, Title, TranscriptStep, formats
from talkak.actors.transcript_scanner.ingest.sources import Source, Stamp
from talkak.actors.transcript_scanner.store.entries import Ending, Stored, clean, clean_name, key_of

_PROOF_BYTES = 2048
_MOST_TOKENS = 2**40
_MOST_REASONS = 20


class Bookmark(NamedTuple):
    stamp: Stamp
    offset: int = 0  # of the first line that is not read yet
    proof: tuple[int, int] = (0, 0)  # length and checksum of the bytes before the offset
    at: float = 0  # of the last row, for rows that have no time
    memory: Row = {}


class Spent(NamedTuple):
    at: float
    model: str
    tokens: tuple[int, ...]


@dataclass
class Chunk:
    source: Source
    header: Header
    project: str
    bookmark: Bookmark
    from_start: bool = True
    finished: bool = True
    size: int = 0
    title: str = ""
    entries: dict[int, Stored] = field(default_factory=dict)
    endings: dict[int, Ending] = field(default_factory=dict)  # of calls that an earlier chunk held
    responses: dict[int, Spent] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)

    def add(self, item: Item, at: float) -> None:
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
            self.skipped[f"unknown record type{named}"] += 1

    def _count(self, response: Response, at: float) -> None:
        key, tokens = key_of(response.key), tuple(map(int, response.tokens))
        if min(tokens) < 0 or max(tokens) > _MOST_TOKENS:
            raise ValueError("no count of tokens")
        # Each row of a response repeats its counts, which are final only in some.
        if known := self.responses.get(key):
            at, tokens = known.at, tuple(map(max, tokens, known.tokens))
        if any(tokens):
            self.responses[key] = Spent(at, clean_name(response.model), tokens)


def read_chunk(source: Source, header: Header, project: str, bookmark: Bookmark | None, budget: int) -> Chunk:
    """Stops at the first line's end after `budget` bytes."""
    start = Bookmark(source.stamp, at=header.opened_at)
    chunk = Chunk(source, header, project, start)
    try:
        if bookmark and bookmark.stamp.can_grow_to(source.stamp):
            with lines.opened(Path(source.path)) as file:
                length, checksum = bookmark.proof
                lines.skip(file, bookmark.offset - length)
                if zlib.crc32(file.read(length)) == checksum:
                    chunk.bookmark, chunk.from_start = bookmark, False
                    _read(file, chunk, budget)
                    return chunk
        with lines.opened(Path(source.path)) as file:
            _read(file, chunk, budget)
    except FileNotFoundError:
        pass
    except OSError as error:
        chunk.skipped[f"the file cannot be read: {error.strerror}"] += 1
    return chunk


def _read(file: BinaryIO, chunk: Chunk, budget: int) -> None:
    path, read = Path(chunk.source.path), formats()[chunk.source.agent].read
    at, memory, last = chunk.bookmark.at, dict(chunk.bookmark.memory), b""
    for line, length in lines.lines(file):
        ended = line.endswith(b"\n")
        row = lines.parse(line) if length == len(line) else None
        if row is None and ended and (line.strip() or length > len(line)):
            chunk.skipped[lines.TORN if length == len(line) else lines.TOO_LONG] += 1
            row = lines.salvage(line)
        counted = chunk.skipped if ended else chunk.skipped.copy()
        if row is not None:
            at = lines.time_of(row, at)
            try:
                for item in read(path, row, memory if ended else dict(memory)):
                    chunk.add(item, at)
            except Exception:
                chunk.skipped["a record of an unexpected shape"] += 1
        if not ended:
            # Its row, if whole, is stored now; the line is read again, and counted, once it has its end.
            chunk.skipped = counted
            break
        chunk.size, last = chunk.size + length, line
        if chunk.size >= budget:
            chunk.finished = False
            break
    proof = (len(last[-_PROOF_BYTES:]), zlib.crc32(last[-_PROOF_BYTES:])) if last else chunk.bookmark.proof
    chunk.bookmark = Bookmark(chunk.source.stamp, chunk.bookmark.offset + chunk.size, proof, at, memory)
