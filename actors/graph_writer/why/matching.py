"""Decides whether an edit or a command wrote a line. When in doubt, it did not."""

import itertools
import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from talkak.actors.common.masking import mask
from talkak.actors.common.shell import Command, TooComplex, parse
from talkak.proto.messages.record import Origin

NEIGHBOURS = 5
MAX_TWINS = 500
TELLING_LETTERS = 6
_SUBSTITUTION = re.compile(r"s([/|#,:])(?:\\.|(?!\1)[^\\])*\1(?P<new>(?:\\.|(?!\1)[^\\])*)\1")


class _Spot(NamedTuple):
    """A line and its neighbours, nearest first, masked as the record's diffs are."""

    text: str
    above: list[str]
    below: list[str]

    @classmethod
    def at(cls, lines: Sequence[str], index: int) -> "_Spot":
        start = max(0, index - NEIGHBOURS)
        near = [line.rstrip() for line in lines[start : index + NEIGHBOURS + 1]]
        if (masked := mask("\n".join(near)).split("\n")) and len(masked) == len(near):
            near = masked
        return cls(near[index - start], near[: index - start][::-1], near[index - start + 1 :])

    def fit(self, other: "_Spot") -> int:
        """How many neighbours that are not blank agree, up to the first on each side that does not."""
        sides = (zip(self.above, other.above, strict=False), zip(self.below, other.below, strict=False))
        return sum(bool(mine) for side in sides for mine, _ in itertools.takewhile(lambda p: p[0] == p[1], side))


def edit_behind(lines: Sequence[str], index: int, edits: Sequence[Origin], *, recent: bool) -> Origin | None:
    """The edit that wrote a line. `edits` are newest first; `recent` means that all follow the previous commit.

    A line that the file has once is known by its text. For any other, such as `}`, the edit must have added it between
    these neighbours, and fit no other place in the file better.
    """
    text = lines[index].rstrip()
    twins = [number for number, line in enumerate(lines) if line.rstrip() == text and number != index]
    here, elsewhere = _Spot.at(lines, index), [_Spot.at(lines, twin) for twin in twins[:MAX_TWINS]]
    for origin in edits:
        for added in _added(origin.entry.text, here.text):
            fit = here.fit(added)
            telling = len(re.findall(r"\w", text)) >= TELLING_LETTERS or not (added.above or added.below)
            if (fit or (recent and telling and not twins)) and all(other.fit(added) <= fit for other in elsewhere):
                return origin
    return None


def command_wrote(command_line: str, name: str, lines: Sequence[str], index: int) -> bool:
    """True if a step of the command writes to a file of that name, and spells out a line that is unique there."""
    text = mask(lines[index]).strip()
    if not text or lines.count(lines[index]) > 1:
        return False
    try:
        commands = parse(command_line)
    except TooComplex:
        return False
    for command in commands:
        words = command.argv[1:]
        if command.program in ("sed", "perl") and any(word.startswith(("-i", "-pi", "--in-place")) for word in words):
            put = [found["new"].strip() for word in words for found in _SUBSTITUTION.finditer(word)]
            if name in map(posixpath.basename, words) and any(new and new in text for new in put):
                return True
        elif name in map(posixpath.basename, (*command.writes, *(words if command.program == "tee" else ()))):
            given = [part for step in (command, *command.fed_by) for part in _spelt(step)]
            if text in (line.strip() for part in given for line in re.split(r"\n|\\n", part)):
                return True
    return False


def _spelt(command: Command) -> list[str]:
    words = [word for word in command.argv[1:] if word not in ("-e", "-n")]
    return [command.stdin, *([" ".join(words), *words] if command.program in ("echo", "printf") else [])]


def _added(diff: str, text: str) -> Iterator[_Spot]:
    """Each place where the diff adds a line with this text."""
    for hunk in diff.split("\n@@"):
        left = [line for line in hunk.split("\n") if line[:1] in ("+", " ")]
        lines = [line[1:] for line in left]
        yield from (_Spot.at(lines, n) for n, line in enumerate(left) if line.rstrip() == f"+{text}")
