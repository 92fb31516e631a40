"""Splits a pasted list into prompts."""

import re
import textwrap
from typing import NamedTuple

_BULLET = re.compile(r"([ \t]*)(?:[-*+•–]|\d{1,3}[.)])\s+(?:\[([ xX])\]\s+)?")
_HEADING = re.compile(r"#{1,6}\s")


class _Item(NamedTuple):
    first: str
    rest: list[str]
    heading: str
    ticked: bool


def is_list(text: str) -> bool:
    """True if it has several items and no words of its own. A prompt that lists its steps is one prompt."""
    lines = _lines(text)
    first = next((line for line in lines if not _HEADING.match(line)), "")
    return bool(_BULLET.match(first)) and sum(bool(_BULLET.match(line)) for line in lines) > 1


def list_items(text: str) -> list[str]:
    """Each outermost item that is not ticked, with the lines below it; or each line, if none is an item.

    An item also gets its heading, and the paragraphs that stand outside the list.
    """
    depth = min((len(found[1]) for line in _lines(text) if (found := _BULLET.match(line))), default=None)
    if depth is None:
        return [line.strip() for line in _lines(text)]
    items: list[_Item] = []
    shared: list[str] = []
    heading, open_lines, after_blank = "", shared, False
    for line in map(str.rstrip, text.removeprefix("\ufeff").splitlines()):
        if (found := _BULLET.match(line)) and len(found[1]) == depth:
            items.append(_Item(line[found.end() :], open_lines := [], heading, found[2] in ("x", "X")))
        elif found := _HEADING.match(line):
            heading, open_lines = f"This is from the list “{line[found.end() :].strip()}”.", shared
        elif line:
            open_lines = shared if after_blank and not line[depth : depth + 1].isspace() else open_lines
            open_lines.append(line)
        after_blank = not line
    parts = ((i.first, textwrap.dedent("\n".join(i.rest)), i.heading, *shared) for i in items if not i.ticked)
    return ["\n".join(filter(None, own)) for own in parts]


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.removeprefix("\ufeff").splitlines() if line.strip()]
