"""A transcript's bytes as rows, whatever is wrong with them."""

import contextlib
import io
import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import orjson

from talkak.actors.agents.transcript import Row

MAX_LINE_BYTES = 64 * 2**20
TORN, TOO_LONG = "not valid JSON", f"longer than {MAX_LINE_BYTES >> 20} MiB"
_OBJECT_START = re.compile(rb'\{"')
_MOST_OBJECTS_IN_A_ROW = 100


@contextlib.contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """Raises only `OSError`."""
    with path.open("rb", buffering=2**16) as file:
        if path.suffix != ".zst":
            yield file
            return
        import zstandard

        try:
            yield io.BufferedReader(zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True))
        except zstandard.ZstdError:
            raise OSError(0, "damaged compression") from None


def skip(file: BinaryIO, count: int) -> None:
    if file.seekable():
        file.seek(count, io.SEEK_CUR)
        return
    while count > 0 and (piece := file.read(min(count, 2**20))):
        count -= len(piece)


def lines(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """Each line with its length. Of one that is too long, only the end is kept."""
    while line := file.readline(MAX_LINE_BYTES):
        length = len(line)
        if length == MAX_LINE_BYTES:
            while not line.endswith(b"\n") and (line := file.readline(2**20)):
                length += len(line)
        yield line, length


def parse(line: bytes) -> Row | None:
    try:
        row = orjson.loads(line)
    except ValueError:
        try:
            # Invalid UTF-8 and lone surrogates spoil a character each, not the row.
            lenient = json.loads(line.decode("utf-8-sig", errors="replace"), parse_constant=lambda _: None)
            row = orjson.loads(json.dumps(lenient, ensure_ascii=False).encode(errors="replace"))
        except (ValueError, RecursionError):
            return None
    return row if isinstance(row, dict) else None


def salvage(line: bytes) -> Row | None:
    """The row that was appended to a line which a crash left unfinished."""
    for start in itertools.islice(_OBJECT_START.finditer(line, 1), _MOST_OBJECTS_IN_A_ROW):
        with contextlib.suppress(ValueError):
            row: Row = orjson.loads(memoryview(line)[start.start() :])
            return row if "timestamp" in row else None
    return None
