"""Reads a file of JSON lines as rows, whatever is wrong with its bytes.

An agent may cut its file at any time. So nothing here uses `mmap`, which would then end the process with SIGBUS.
"""

import contextlib
import io
import itertools
import json
import math
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import orjson

Row: TypeAlias = dict[str, Any]

MAX_LINE_BYTES = 64 * 2**20
TORN, TOO_LONG = "not valid JSON", f"longer than {MAX_LINE_BYTES >> 20} MiB"
_OBJECT_START = re.compile(rb'\{"')
_MOST_OBJECTS_IN_A_ROW = 100
_BLOCK_BYTES = 2**17


@contextlib.contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """Opens a plain or a Zstandard file. Every failure is an `OSError`."""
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
    """Yields each line with its length. Of a line that is too long, only the end is kept."""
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
    """Returns the row that was appended to a line which a crash left unfinished."""
    for start in itertools.islice(_OBJECT_START.finditer(line, 1), _MOST_OBJECTS_IN_A_ROW):
        with contextlib.suppress(ValueError):
            row: Row = orjson.loads(memoryview(line)[start.start() :])
            return row if "timestamp" in row else None
    return None


def time_of(row: Row, default: float) -> float:
    try:
        at = datetime.fromisoformat(row["timestamp"]).timestamp()
    except (KeyError, TypeError, ValueError, OverflowError):
        return default
    return at if 0 < at < 2**33 else default


def rows_after(path: Path, offset: int, *, holding: bytes, recent_bytes: int) -> tuple[list[Row], int]:
    """Returns the rows of the whole lines from `offset` on that hold these bytes, and the offset after the last line.

    With an offset of 0, or one past the end of a file that was cut, only the last `recent_bytes` are read.
    """
    try:
        if (size := path.stat().st_size) == offset:
            return [], offset
        with path.open("rb") as file:
            offset = file.seek(offset if 0 < offset < size else max(0, size - recent_bytes))
            whole, newline, _ = file.read().rpartition(b"\n")
    except OSError:
        return [], offset
    rows = (parse(line) for line in whole.split(b"\n") if holding in line)
    return list(filter(None, rows)), offset + len(whole) + len(newline)


def rows_from_end(path: Path, *, holding: bytes, most_bytes: float = math.inf) -> Iterator[Row]:
    """Yields the rows whose lines hold these bytes, last first. A file that cannot be read has none."""
    with contextlib.suppress(OSError, ValueError), path.open("rb") as file:
        end = file.seek(0, io.SEEK_END)
        first, unfinished = int(max(0, end - most_bytes - 1)), b""  # with the newline before the first line
        while end > first:
            # Blocks grow with a long line, so that joining its pieces takes linear time.
            start = file.seek(max(first, end - max(_BLOCK_BYTES, len(unfinished))))
            block, end = file.read(end - start) + unfinished, start
            unfinished, _, whole = block.partition(b"\n") if start else (b"", b"", block)
            if holding in whole:
                yield from filter(None, (parse(line) for line in reversed(whole.split(b"\n")) if holding in line))
