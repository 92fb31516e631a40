"""Colours a file from its first line on, a little at a time, so that a hunk inside a string is coloured as one."""

import time
from collections.abc import Iterator

from talkak.ui.desktop.kit import syntax
from talkak.ui.desktop.kit.code import LONGEST_COLOURED
from talkak.ui.desktop.kit.theme import Tone

Runs = list[tuple[str, Tone | None]]


class FileColours:
    def __init__(self, lines: list[str], path: str) -> None:
        self.lines: list[Runs] = []
        self._count, self._wanted, self._rest = len(lines), 0, _by_line(lines, path)

    @property
    def behind(self) -> bool:
        return len(self.lines) < self._wanted

    def runs(self, number: int, text: str) -> Runs:
        """Plain until `advance` has reached the line."""
        self._wanted = min(max(self._wanted, number), self._count)
        found = self.lines[number - 1] if number <= len(self.lines) else []
        return found if "".join(part for part, _ in found) == text else [(text, None)]

    def advance(self, deadline: float) -> None:
        while self.behind and time.monotonic() < deadline:
            self.lines.append(next(self._rest, []))


def _by_line(lines: list[str], path: str) -> Iterator[Runs]:
    line: Runs = []
    for text, tone in syntax.runs("".join(f"{own[:LONGEST_COLOURED]}\n" for own in lines), path):
        *ended, last = text.split("\n")
        for part in ended:
            yield [*line, (part, tone)]
            line = []
        line.append((last, tone))
