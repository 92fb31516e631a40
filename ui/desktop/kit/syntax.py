"""Splits code into coloured runs, and a unified diff into numbered lines."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from talkak.ui.desktop.kit.theme import Tone

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_TOKEN_TONES: dict[str, Tone] = {
    "Comment": "faint",
    "Keyword": "special",
    "Operator.Word": "special",
    "Literal.String": "success",
    "Literal.Number": "warning",
    "Name.Function": "info",
    "Name.Class": "info",
    "Name.Builtin": "accent",
    "Name.Decorator": "warning",
    "Name.Tag": "info",
    "Name.Attribute": "warning",
    "Name.Variable": "accent",
    "Generic.Inserted": "success",
    "Generic.Deleted": "danger",
    "Generic.Heading": "info",
    "Generic.Subheading": "info",
}
_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class DiffLine(NamedTuple):
    kind: Literal["added", "removed", "same", "note"]
    text: str
    old: int | None = None
    new: int | None = None


def parse_diff(diff: str) -> list[DiffLine]:
    """Lines have numbers where a hunk header gives them. The headers of a lone file are left out."""
    lines: list[DiffLine] = []
    old = new = old_end = new_end = 0
    uncounted_hunk = False  # one that starts with a bare `@@`, in which `--- x` is a removed `-- x`
    for line in diff.removesuffix("\n").split("\n") if diff else ():
        counted = old < old_end or new < new_end
        if line.startswith(("@@", "*** ", "diff ")):
            uncounted_hunk = not _HUNK.match(line) and line.startswith("@@")
        if hunk := _HUNK.match(line):
            old, old_count, new, new_count = (int(number or 1) for number in hunk.groups())
            old_end, new_end = old + old_count, new + new_count
            lines.append(DiffLine("note", line))
        elif not counted and not uncounted_hunk and line.startswith(("--- ", "+++ ", "index ")):
            continue
        elif line[:1] in ("+", "-", " ", ""):
            in_old, in_new = line[:1] != "+", line[:1] != "-"
            numbers = (old if counted and in_old else None, new if counted and in_new else None)
            lines.append(DiffLine("removed" if not in_new else "same" if in_old else "added", line[1:], *numbers))
            old, new = old + in_old, new + in_new
        else:
            lines.append(DiffLine("note", line))
    headers = sum(line.kind == "note" and line.text.startswith("diff ") for line in lines)
    return lines[1:] if headers == 1 and lines[0].text.startswith("diff ") else lines


def runs(code: str, language: str) -> Iterator[tuple[str, Tone | None]]:
    """`language` is a name such as `python`, or a file's path. The runs join up to `code`."""
    if lexer := _lexer(language.rpartition("/")[2]):
        for _, token, text in lexer.get_tokens_unprocessed(code):
            yield text, _tone(token)
    else:
        yield code, None


@lru_cache(maxsize=256)
def _tone(token: tuple[str, ...]) -> Tone | None:
    return _TOKEN_TONES.get(".".join(token[:2])) or _TOKEN_TONES.get("".join(token[:1]))


@lru_cache(maxsize=64)
def _lexer(name: str) -> "Lexer | None":
    if not name:
        return None
    from pygments import lexers
    from pygments.util import ClassNotFound

    # By name first: a search by file name compiles a pattern for every language.
    try:
        return lexers.get_lexer_by_name(name.rpartition(".")[2])
    except ClassNotFound:
        found = lexers.find_lexer_class_for_filename(name)
        return found() if found else None
