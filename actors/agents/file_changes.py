"""What a change would do to the file that is on disk now, as a diff. Lines that start with `***` are Talkak's."""

import difflib
import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from talkak.proto.messages.inbox import MAX_DETAIL_CHARACTERS

MAX_READ_BYTES = 16 * 2**20
MAX_COMPARED_PAIRS = 10**6  # difflib's time grows with the number of pairs of lines


class TargetFile(NamedTuple):
    name: str  # the path, relative to the agent's folder
    exists: bool = False
    text: str | None = ""  # None if it cannot be shown
    about: str = ""  # its size, or why it cannot be shown
    link: str = ""  # the file that is really meant, if a symbolic link leads there
    other_names: int = 0  # hard links

    def notes(self, *sentences: str) -> list[str]:
        linked = [f"{self.name} leads through a symbolic link to {self.link}."] if self.link else []
        if self.other_names:
            linked.append(f"{self.name} has hard links: {self.other_names} more name(s) for the same content.")
        return [f"*** {sentence}" for sentence in (*sentences, *linked) if sentence]


def locate(cwd: str, given: str) -> Path:
    """Agents drop a `..` with the name before it, even if that is a symbolic link."""
    return Path(os.path.normpath(Path(cwd, os.path.expanduser(given))))  # noqa: PTH111 (raises for an unknown user)


def stamps(paths: Iterable[str | Path]) -> dict[str, str]:
    """Each file's stamp differs once the file is made, changed, replaced or removed."""
    found = {}
    for path in map(Path, paths):
        try:
            now = path.stat()
            found[str(path)] = f"{now.st_ino} {now.st_size} {now.st_ctime_ns}"
        except (OSError, ValueError):
            found[str(path)] = f"no file at {os.path.realpath(path)}"
    return found


def read_target(cwd: str, given: str) -> TargetFile:
    path = locate(cwd, given)
    inside = path.is_relative_to(cwd)
    name, real = str(path.relative_to(cwd) if inside else path), os.path.realpath(path)
    direct = os.path.normpath(Path(os.path.realpath(cwd), name))
    target = TargetFile(name, link="" if real == direct else real)
    try:
        found = path.stat()
        size = f"{found.st_size:,} bytes"
        if not stat.S_ISREG(found.st_mode):
            return target._replace(exists=True, text=None, about="not a regular file")
        target = target._replace(other_names=found.st_nlink - 1)
        if found.st_size > MAX_READ_BYTES:
            return target._replace(exists=True, text=None, about=f"{size}, too large to show")
        content = path.read_bytes()
    except FileNotFoundError:
        return target
    except OSError as error:
        return target._replace(exists=True, text=None, about=f"unreadable: {error.strerror}")
    if b"\0" in content:
        return target._replace(exists=True, text=None, about=f"{size}, binary")
    return target._replace(exists=True, text=content.decode(errors="backslashreplace"), about=size)


def replacement(target: TargetFile, content: str) -> list[str]:
    """Returns the diff for a file that is written whole."""
    if not target.exists:
        return [*target.notes(f"Creates {target.name}."), *unified_diff(target.name, "", content)]
    return _with_loss(target, f"Replaces all of {target.name} ({target.about}).", content)


def deletion(target: TargetFile) -> list[str]:
    about = target.about if target.exists else "not there now"
    return _with_loss(target, f"Deletes {target.name} ({about}).", "")


def _with_loss(target: TargetFile, sentence: str, content: str) -> list[str]:
    if target.text is not None:
        diff = unified_diff(target.name, target.text, content)
        if sum(map(len, diff)) + len(diff) < MAX_DETAIL_CHARACTERS // 2:
            return [*target.notes(sentence), *diff]
    lost = "What it holds now is lost, and is not shown here."
    return [*target.notes(sentence, lost), *unified_diff(target.name, "", content)]


def unified_diff(name: str, before: str, after: str) -> list[str]:
    old, new = _lines(before), _lines(after)
    diff = []
    for group in _BoundedMatcher(old, new).get_grouped_opcodes():
        diff.append(f"@@ -{_span(group[0][1], group[-1][2])} +{_span(group[0][3], group[-1][4])} @@")
        for tag, old_start, old_end, new_start, new_end in group:
            diff += _signed(" " if tag == "equal" else "-", old[old_start:old_end])
            diff += _signed("+", [] if tag == "equal" else new[new_start:new_end])
    return [f"--- {name}", f"+++ {name}", *diff] if diff else []


class _BoundedMatcher(difflib.SequenceMatcher[str]):
    """Past `MAX_COMPARED_PAIRS`, fewer equal lines are found: the diff is then longer, and still true."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__(None, old, new)
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[difflib.Match]:
        old, new = self._old, self._new
        head = _equal_lines(old, new)
        tail = _equal_lines(old[head:][::-1], new[head:][::-1])
        left, right = old[head : len(old) - tail], new[head : len(new) - tail]
        if len(left) * len(right) <= MAX_COMPARED_PAIRS:
            middle = difflib.SequenceMatcher(None, left, right).get_matching_blocks()
        else:
            middle = list(_equal_in_place(left, right))
        blocks = [(0, 0, head), *((a + head, b + head, size) for a, b, size in middle)]
        blocks.append((len(old) - tail, len(new) - tail, tail))
        return [*(difflib.Match(*block) for block in blocks if block[2]), difflib.Match(len(old), len(new), 0)]


def _equal_lines(old: list[str], new: list[str]) -> int:
    return next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))


def _equal_in_place(old: list[str], new: list[str]) -> Iterator[difflib.Match]:
    start, end = 0, min(len(old), len(new))
    for number in range(end + 1):
        if number == end or old[number] != new[number]:
            yield difflib.Match(start, start, number - start)
            start = number + 1


def _lines(text: str) -> list[str]:
    """Only a line feed ends a line: `str.splitlines` would swallow carriage returns and other controls."""
    *whole, last = text.split("\n")
    return [*(f"{line}\n" for line in whole), *filter(None, [last])]


def _signed(sign: str, lines: list[str]) -> list[str]:
    signed = [sign + line.removesuffix("\n") for line in lines]
    return [*signed, "\\ No newline at end of file"] if lines and not lines[-1].endswith("\n") else signed


def _span(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"
