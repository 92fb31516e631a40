"""Turns a changed file into the rows that a review draws."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import groupby, zip_longest
from typing import Literal, NamedTuple

from talkak.proto.messages.tasks import ChangedFile, Comment
from talkak.ui.desktop.kit.syntax import DiffLine, parse_diff
from talkak.ui.text.values import inert, one_line

STEP = 20  # lines that one request for more context shows
COMMENT_COLUMNS = 100
MAX_WARNINGS = 5
_WHY_NOT_DRAWN = {"binary": "A binary file", "huge": "Too large to draw", None: "No line has changed"}

Drafts = dict[tuple[str, DiffLine], Comment]


class Row(NamedTuple):
    kind: Literal["file", "prompt", "warning", "note", "gap", "line", "comment"]
    file: "FileRows"
    line: DiffLine | None = None  # side by side, the new version
    old: DiffLine | None = None  # side by side, the old version
    text: str = ""
    hidden: range = range(0)  # of a gap: the numbers of its lines in the new version

    @property
    def identity(self) -> object:
        return self.file.changed.path, self.kind, self.line, self.old, self.hidden


def line_number(line: DiffLine) -> int:
    return line.new or line.old or 1


class FileRows:
    def __init__(self, changed: ChangedFile) -> None:
        self.changed, self.viewed = changed, False
        self._opened: set[int] = set()

    @cached_property
    def versions(self) -> tuple[list[str], list[str]]:
        """All lines of the old and the new version, or none if only the hunks are known."""
        whole = self.changed.diff if self.changed.status in ("added", "deleted") else self.changed.whole
        lines = inert(whole).split("\n")
        return [line[1:] for line in lines if line[:1] in (" ", "-")], [x[1:] for x in lines if x[:1] in (" ", "+")]

    def open_gap(self, hidden: range) -> None:
        """Show more lines at each end that touches a change."""
        self._opened.update(
            hidden[:STEP] if hidden.start > 1 else (), hidden[-STEP:] if hidden.stop < self._end else ()
        )

    def move_comments(self, drafts: Drafts) -> None:
        """A comment follows its line, when an edit has moved that."""
        for path, line in [key for key in drafts if key[0] == self.changed.path]:
            alike = [now for now in self._hunks if (now.kind, now.text) == (line.kind, line.text)]
            now = min(alike, key=lambda now: abs(line_number(now) - line_number(line)), default=line)
            if (path, now) not in drafts:
                drafts[path, now] = drafts.pop((path, line)).model_copy(update={"line": line_number(now)})

    def rows(self, drafts: Mapping[tuple[str, DiffLine], Comment], *, side_by_side: bool) -> Iterator[Row]:
        changed = self.changed
        yield Row("file", self)
        if self.viewed:
            return
        if changed.prompt:
            yield Row("prompt", self, text=one_line(changed.prompt))
        yield from (Row("warning", self, text=one_line(text)) for text in changed.warnings[:MAX_WARNINGS])
        yield from (Row("note", self, text=text) for text in changed.notes)
        if not changed.diff:
            yield Row("note", self, text=_WHY_NOT_DRAWN[changed.not_drawn])
        own = {line: comment for (path, line), comment in drafts.items() if path == changed.path}
        for row in self._paired() if side_by_side else self._unified():
            yield row
            for line in dict.fromkeys((row.old, row.line)) if own else ():
                yield from self._comment(line, own.pop(line)) if line and line in own else ()
        for line, comment in own.items():  # its line has changed since, and the comment is still sent
            yield from self._comment(line, comment, f"Line {comment.line}: ")

    @cached_property
    def _hunks(self) -> list[DiffLine]:
        return [line for line in parse_diff(inert(self.changed.diff)) if line.kind != "note" or line.text[:1] == "\\"]

    @cached_property
    def _end(self) -> int:
        return len(re.findall(r"(?m)^[ +]", self.changed.whole)) + 1

    def _unified(self) -> Iterator[Row]:
        old = new = 1
        for line in self._hunks:
            if line.kind == "note":
                yield Row("note", self, text=line.text[2:])
                continue
            if (skipped := line.new - new if line.new else (line.old or 0) - old) > 0:
                yield from self._between(range(new, new + skipped), old - new)
                old, new = old + skipped, new + skipped
            yield Row("line", self, line)
            old, new = old + (line.kind != "added"), new + (line.kind != "removed")
        yield from self._between(range(new, self._end), old - new)

    def _between(self, numbers: range, shift: int) -> Iterator[Row]:
        start = numbers.start
        for number in sorted(n for n in self._opened if n in numbers):
            if number > start:
                yield Row("gap", self, hidden=range(start, number))
            text = "".join(self.versions[1][number - 1 : number])
            yield Row("line", self, DiffLine("same", text, number + shift, number))
            start = number + 1
        if start < numbers.stop:
            yield Row("gap", self, hidden=range(start, numbers.stop))

    def _paired(self) -> Iterator[Row]:
        for is_change, group in groupby(self._unified(), lambda row: bool(row.line and row.line.kind != "same")):
            if is_change:
                lines = [row.line for row in group if row.line]
                sides = ([line for line in lines if line.kind == kind] for kind in ("added", "removed"))
                yield from (Row("line", self, new, old) for new, old in zip_longest(*sides))
            else:
                yield from (row._replace(old=row.line) for row in group)

    def _comment(self, line: DiffLine, comment: Comment, lead: str = "") -> Iterator[Row]:
        for part in inert(lead + comment.text).split("\n"):
            yield from (Row("comment", self, line, text=text) for text in textwrap.wrap(part, COMMENT_COLUMNS))
