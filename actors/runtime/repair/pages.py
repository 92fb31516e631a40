"""Reads the rows of a SQLite file page by page, as https://sqlite.org/fileformat.html lays them out.

SQLite itself reaches a row only through the header, the schema and the pages above it. Its `.recover` command does
without them, but is not in Python's module and does not tell which tables lost rows.
"""

import math
import os
import struct
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from talkak.proto.host.stores import PAGE_BYTES, VERSIONS

_INDEX_INTERIOR, _TABLE_INTERIOR, _INDEX_LEAF, _TABLE_LEAF = 2, 5, 10, 13
_INTEGER_BYTES = (0, 1, 2, 3, 4, 6, 8)
_WAL_HEADER, _FRAME_HEADER = 32, 24


class PageRow(NamedTuple):
    rowid: int | None  # None in an index, and in a table WITHOUT ROWID
    values: list[Any]


class Page(NamedTuple):
    data: bytes
    has_rowids: bool
    children: list[int]
    cells: list[int]  # where each row starts


class PageFile(ExitStack):
    """A database as of the last commit in its write-ahead log. No connection of this process may have it open."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._file = self.enter_context(path.open("rb")).fileno()
        self._logged: dict[int, tuple[int, int]] = {}  # a page's number -> the log's descriptor and the offset
        self.count = math.ceil(os.fstat(self._file).st_size / PAGE_BYTES)
        if (log := Path(f"{path}-wal")).exists():
            self._read_log(self.enter_context(log.open("rb")).fileno())

    @property
    def version(self) -> int | None:
        """`user_version`, if the header can be trusted."""
        header = self._read(1)
        version = int.from_bytes(header[60:64])
        return version if header.startswith(b"SQLite format 3\0\x10\0") and version in VERSIONS else None

    def page(self, number: int) -> Page | None:
        """None if it is no page of a table or an index."""
        data, start = self._read(number), 100 if number == 1 else 0
        if not data or (kind := data[start]) not in (_INDEX_INTERIOR, _TABLE_INTERIOR, _INDEX_LEAF, _TABLE_LEAF):
            return None
        interior, count = kind in (_INDEX_INTERIOR, _TABLE_INTERIOR), int.from_bytes(data[start + 3 : start + 5])
        pointers = start + (12 if interior else 8)
        if pointers + 2 * count > PAGE_BYTES:
            return None
        cells = list(struct.unpack_from(f">{count}H", data, pointers))
        if not interior:
            return Page(data, kind == _TABLE_LEAF, [], cells)
        children = [int.from_bytes(data[at : at + 4]) for at in (*cells, start + 8)]
        return Page(data, kind == _TABLE_INTERIOR, children, [at + 4 for at in cells if kind == _INDEX_INTERIOR])

    def rows(self, page: Page) -> Iterator[PageRow | None]:
        """None stands for a row that cannot be read."""
        for at in page.cells:
            try:
                yield self._row(page, at)
            except (ValueError, IndexError, struct.error):
                yield None

    def _row(self, page: Page, at: int) -> PageRow:
        size, at = _varint(page.data, at)
        rowid = None
        if page.has_rowids:
            rowid, at = _varint(page.data, at)
            rowid -= (rowid >> 63) << 64
        most = PAGE_BYTES - 35 if page.has_rowids else (PAGE_BYTES - 12) * 64 // 255 - 23
        least = (PAGE_BYTES - 12) * 32 // 255 - 23
        local = size if size <= most else least + (size - least) % (PAGE_BYTES - 4)
        local = local if local <= most else least
        if size > self.count * PAGE_BYTES:
            raise ValueError("longer than the file")
        payload, following = bytearray(page.data[at : at + local]), page.data[at + local : at + local + 4]
        while len(payload) < size:
            if not (overflow := self._read(int.from_bytes(following))):
                raise ValueError("a missing overflow page")
            following = overflow[:4]
            payload += overflow[4 : 4 + size - len(payload)]
        if local < size and any(following):
            raise ValueError("a garbled last overflow page")
        return PageRow(rowid, _values(bytes(payload)))

    def _read(self, number: int) -> bytes:
        """Empty if the file is cut off before the page, or the disk cannot read it."""
        if not 0 < number <= self.count:
            return b""
        file, offset = self._logged.get(number, (self._file, (number - 1) * PAGE_BYTES))
        try:
            return os.pread(file, PAGE_BYTES, offset).ljust(PAGE_BYTES, b"\0")
        except OSError:
            return b""

    def _read_log(self, log: int) -> None:
        salt, uncommitted = os.pread(log, 8, 16), {}
        for offset in range(
            _WAL_HEADER + _FRAME_HEADER, os.fstat(log).st_size - PAGE_BYTES + 1, _FRAME_HEADER + PAGE_BYTES
        ):
            number, count, frame_salt = struct.unpack(">II8s", os.pread(log, 16, offset - _FRAME_HEADER))
            if frame_salt != salt:  # left from before the log was last started anew
                break
            uncommitted[number] = (log, offset)
            if count:
                self._logged |= uncommitted
                self.count, uncommitted = count, {}


def _values(record: bytes) -> list[Any]:
    header_end, at = _varint(record, 0)
    values: list[Any] = []
    start = header_end
    while at < header_end:
        kind, at = _varint(record, at)
        size = (kind - 12) // 2 if kind >= 12 else 8 if kind == 7 else _INTEGER_BYTES[kind] if kind < 7 else 0
        raw, start = record[start : start + size], start + size
        if kind >= 12:
            if b"\0\0" in raw:
                raise ValueError("text that was overwritten with zeros")
            values.append(raw.decode() if kind % 2 else raw)
        elif kind == 7:
            values.append(struct.unpack(">d", raw)[0])
        else:
            values.append(int.from_bytes(raw, signed=True) if size else (None, 0, 1)[kind and kind - 7])
    if start != len(record) or not values:
        raise ValueError("the values do not fill the record")
    return values


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """The number, and where it ends."""
    value = 0
    for end in range(at, at + 8):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    return value << 8 | data[at + 8], at + 9
