"""The append-only file. Its length and checksum are kept in the index, so any change behind our back shows."""

import os
import shutil
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

from talkak.proto.host.stores import kept_name, sync, sync_path

CHUNK_BYTES = 2**20


class Extent(NamedTuple):
    size: int = 0
    crc: int = 0

    def plus(self, data: bytes) -> "Extent":
        return Extent(self.size + len(data), zlib.crc32(data, self.crc))


class Log:
    def __init__(self, path: Path) -> None:
        self.path = path

    def size(self) -> int:
        try:
            return self.path.stat().st_size
        except FileNotFoundError:
            return 0

    def starts_with(self, extent: Extent) -> bool:
        seen = Extent()
        if 0 < extent.size <= self.size():
            with self.path.open("rb") as file:
                while chunk := file.read(min(CHUNK_BYTES, extent.size - seen.size)):
                    seen = seen.plus(chunk)
        return seen == extent

    def lines(self, offset: int) -> Iterator[bytes]:
        if self.size() > offset:
            with self.path.open("rb") as file:
                file.seek(offset)
                yield from file

    def append(self, data: bytes) -> None:
        with _private(self.path, "ab") as file:
            file.write(data)
            file.flush()
            sync(file.fileno())
            if file.tell() == len(data):  # the file is new
                sync_path(self.path.parent)

    def take_back(self, size: int) -> None:
        """Remove what an append left that was never acknowledged."""
        if self.size() > size:
            os.truncate(self.path, size)

    def replace(self, lines: Iterable[bytes]) -> Extent:
        draft, extent = self.path.with_name(f".{self.path.name}.draft"), Extent()
        try:
            with _private(draft, "wb") as file:
                for line in lines:
                    file.write(line)
                    extent = extent.plus(line)
                file.flush()
                sync(file.fileno())
            draft.replace(self.path)
            sync_path(self.path.parent)
        finally:
            draft.unlink(missing_ok=True)
        return extent

    def keep_copy(self) -> Path:
        copy = kept_name(self.path)
        try:
            with _private(self.path, "ab"):
                shutil.copy(self.path, copy)
        except OSError:
            copy.unlink(missing_ok=True)
            raise
        return copy


def _private(path: Path, mode: Literal["ab", "wb"]) -> BinaryIO:
    return open(path, mode, opener=lambda name, flags: os.open(name, flags, 0o600))
