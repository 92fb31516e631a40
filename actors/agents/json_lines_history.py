"""A `History` for an agent that appends each session to a file of JSON lines, whose rows have a `timestamp`.

A file that was cut or replaced is read again from its start.
"""

import contextlib
import os
import stat
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from talkak.actors.agents import json_lines
from talkak.actors.agents.history import Bookmark, ItemSink, Progress, Source
from talkak.actors.agents.json_lines import Row
from talkak.actors.agents.transcript import Header, Item

_DEEPEST = 6  # bounds a loop of symbolic links
_PROOF_BYTES = 2048


class _Place(NamedTuple):
    """A file's bookmark. Records of format 1 hold these fields, in this order."""

    version: Sequence[int]  # the file's size, time of writing in nanoseconds, and inode
    offset: int  # of the first line that is not read yet
    proof: Sequence[int]  # the length and the checksum of the bytes before the offset
    at: float  # of the last row, for rows that have no time
    memory: Row

    def can_grow_to(self, version: Sequence[int]) -> bool:
        (size, _, inode), (new_size, _, new_inode) = self.version, version
        return tuple(self.version) == tuple(version) or (inode == new_inode and size < new_size)


@dataclass(frozen=True)
class JsonLinesHistory:
    agent: str
    folders: Callable[[], list[Path]]
    suffixes: tuple[str, ...]
    # Takes only as many rows as it needs.
    read_header: Callable[[Path, Iterable[Row]], Header | None]
    # A generator, which may raise anything. It gets the file, a row, and a dictionary that the bookmark keeps.
    read_row: Callable[[Path, Row, Row], Iterator[Item]]
    # The file whose folder decides the project: for a subagent's file, that of its session.
    main_file: Callable[[Path], Path] = Path
    polled: bool = sys.platform == "darwin"  # macOS reports no append until the writer closes the file

    def folder_of(self, transcript: Path) -> Path | None:
        name = self.folders()[0].name
        return next((parent for parent in transcript.parents[1:] if parent.name == name), None)

    def holds_sessions(self, path: str) -> bool:
        return path.endswith(self.suffixes)

    def discover(self, path: str, depth: int = _DEEPEST) -> Iterator[Source]:
        with contextlib.suppress(OSError):
            found = os.stat(path)  # noqa: PTH116 (Path objects would be most of the time of a scan)
            if stat.S_ISDIR(found.st_mode) and depth:
                for name in os.listdir(path):  # noqa: PTH208
                    yield from self.discover(f"{path}/{name}", depth - 1)
            elif stat.S_ISREG(found.st_mode) and self.holds_sessions(path):
                version = (found.st_size, found.st_mtime_ns, found.st_ino)
                yield Source(self.agent, path, version, found.st_size, found.st_mtime_ns / 1e9)

    def header(self, source: Source) -> Header | None:
        path = Path(source.path)
        header = self._header(path)
        if header and (main := self.main_file(path)) != path:
            return header._replace(cwd=(self._header(main) or header).cwd)
        return header

    def read(self, source: Source, header: Header, bookmark: Bookmark | None, budget: int, sink: ItemSink) -> Progress:
        path, place = Path(source.path), _Place(source.version, 0, (0, 0), header.opened_at, {})
        try:
            if bookmark and (known := _Place(*bookmark)).can_grow_to(source.version):
                with json_lines.opened(path) as file:
                    length, checksum = known.proof
                    json_lines.skip(file, known.offset - length)
                    if zlib.crc32(file.read(length)) == checksum:
                        place = known
                        return self._read_from(file, source, place, budget, sink)
            with json_lines.opened(path) as file:
                return self._read_from(file, source, place, budget, sink)
        except FileNotFoundError:
            pass
        except OSError as error:
            sink.skip(f"the file cannot be read: {error.strerror}")
        return Progress(list(place), place.offset, place.offset)

    def _header(self, path: Path) -> Header | None:
        with contextlib.suppress(OSError), json_lines.opened(path) as file:
            rows = (json_lines.parse(line) or json_lines.salvage(line) for line, _ in json_lines.lines(file))
            return self.read_header(path, filter(None, rows))
        return None

    def _read_from(self, file: BinaryIO, source: Source, place: _Place, budget: int, sink: ItemSink) -> Progress:
        path, offset, at, memory = Path(source.path), place.offset, place.at, dict(place.memory)
        last, finished = b"", True
        for line, length in json_lines.lines(file):
            ended = line.endswith(b"\n")
            row = json_lines.parse(line) if length == len(line) else None
            if row is None and ended and (line.strip() or length > len(line)):
                sink.skip(json_lines.TORN if length == len(line) else json_lines.TOO_LONG)
                row = json_lines.salvage(line)
            if row is not None:
                at = json_lines.time_of(row, at)
                sink.add(self.read_row(path, row, memory if ended else dict(memory)), at, provisional=not ended)
            if not ended:
                break  # the line is read again once it has its end
            offset, last = offset + length, line
            if offset - place.offset >= budget:
                finished = False
                break
        proof = (len(last[-_PROOF_BYTES:]), zlib.crc32(last[-_PROOF_BYTES:])) if last else place.proof
        return Progress(list(_Place(source.version, offset, proof, at, memory)), place.offset, offset, finished)
