"""The `history` part of a vendor: how its stored conversations are found and read, whatever holds them.

The module of this part has one name, `HISTORY`. `json_lines_history` is the implementation for files of JSON lines.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeAlias

from talkak.actors.agents.transcript import Header, Item

# Any value that JSON can hold, except null. The record stores it without looking into it, so it holds no text of the
# conversation, and every later version of the vendor's code must still understand it.
Bookmark: TypeAlias = Any


class Source(NamedTuple):
    """The stored form of one session, or of one subagent's share of a session."""

    agent: str
    path: str  # of the file that holds it
    version: tuple[int, ...]  # a source is read again only when these numbers change
    size: int  # in bytes; an estimate is enough to fill batches and to show progress
    written_at: float
    part: str = ""  # tells apart the sources of one file, such as the sessions in a database

    @property
    def name(self) -> str:
        return f"{self.path}#{self.part}" if self.part else self.path


class Progress(NamedTuple):
    """How far one call of `History.read` got."""

    bookmark: Bookmark
    start: int  # how much of the source's size came before this call; 0 if the source was read from its beginning
    end: int  # how much of the source's size is read now
    finished: bool = True  # False if the budget ended the call


class ItemSink(Protocol):
    def add(self, items: Iterable[Item], at: float, *, provisional: bool = False) -> None:
        """Takes the items of one stored record. If `items` raises, the record is counted as skipped.

        A `provisional` record is still being written and will be added again, so a failure of it is not counted.
        """

    def skip(self, reason: str) -> None:
        """Counts a record that cannot be read. `talkak doctor` shows the reason."""


class History(Protocol):
    """No method writes to the agent's files, or raises for a file that is missing or damaged."""

    @property
    def polled(self) -> bool:
        """True if a change can become readable with no file event, as a commit to a SQLite database in WAL mode does.

        A file that has changed is then looked at four times a second, for some minutes.
        """

    def folders(self) -> list[Path]:
        """Returns the folders to watch. New sessions appear in the first."""

    def folder_of(self, transcript: Path) -> Path | None:
        """Returns the folder to watch for a file that a running agent named, as that agent may have another home."""

    def holds_sessions(self, path: str) -> bool:
        """Tells by a file's name whether a write to it can change a source."""

    def discover(self, path: str) -> Iterator[Source]:
        """Yields the sources that may have changed, given one of the folders or any changed path within one."""

    def header(self, source: Source) -> Header | None:
        """Returns None while the source has not named its folder. Reads no more than it must: it may not be granted."""

    def read(self, source: Source, header: Header, bookmark: Bookmark | None, budget: int, sink: ItemSink) -> Progress:
        """Adds what follows the bookmark to the sink, and stops after about `budget` bytes.

        Adding an item again is harmless, as its key prevents a double. So if a bookmark no longer fits, start over.
        """
