"""Finds transcripts, and looks into each only far enough to learn whose it is."""

import contextlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from talkak.actors.agents import json_lines as lines
from talkak.actors.agents.transcript import Header, formats
from talkak.actors.transcript_scanner.store.entries import clean_name

_DEEPEST = 6  # bounds a loop of symbolic links


class Stamp(NamedTuple):
    size: int
    written_ns: int
    inode: int

    def can_grow_to(self, now: "Stamp") -> bool:
        return now == self or (now.inode == self.inode and now.size > self.size)


class Source(NamedTuple):
    path: str
    agent: str
    stamp: Stamp


def find(agent: str, path: str, depth: int = _DEEPEST) -> Iterator[Source]:
    """The transcripts at or under `path`."""
    with contextlib.suppress(OSError):
        found = os.stat(path)  # noqa: PTH116 (Path objects would be most of the time of a scan)
        if stat.S_ISDIR(found.st_mode) and depth:
            for name in os.listdir(path):  # noqa: PTH208
                yield from find(agent, f"{path}/{name}", depth - 1)
        elif stat.S_ISREG(found.st_mode) and formats()[agent].is_transcript(path):
            yield Source(path, agent, Stamp(found.st_size, found.st_mtime_ns, found.st_ino))


def peek(source: Source) -> Header | None:
    """None while the file has not said which folder it belongs to."""
    path = Path(source.path)
    header = _header(source.agent, path)
    if not header:
        return None
    main = formats()[source.agent].main_file(path)
    cwd = ((main != path and _header(source.agent, main)) or header).cwd
    return header._replace(
        session=clean_name(header.session), cwd=cwd, opened_at=header.opened_at or source.stamp.written_ns / 1e9
    )


def _header(agent: str, path: Path) -> Header | None:
    with contextlib.suppress(OSError), lines.opened(path) as file:
        rows = (lines.parse(line) or lines.salvage(line) for line, _ in lines.lines(file))
        return formats()[agent].header(path, filter(None, rows))
    return None
