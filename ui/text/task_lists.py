"""Splits a pasted list into prompts."""

import re
import textwrap

_BULLET = re.compile(r"([ \t]*)(?:[-*+•–]|\d{1,3}[.)])\s+(?:\[([ xX])\]\s+)?")
_HEADING = re.compile(r"#{1,6}\s")


def is_list(text: str) -> bool:
    """True if it has several items and no words of its own. A prompt that lists its steps is one prompt."""
    lines = _lines(text)
    first = next((line for line in lines if not _HEADING.match(line)), "")
    return bool(_BULLET.match(first)) and sum(bool(_BULLET.match(line)) for line in lines) > 1


def list_items(text: str) -> list[str]:
    """Each outermost item with the lines below it, but for those that are ticked; or each line, if none is an item."""
    lines = _lines(text)
    depth = min((len(found[1]) for line in lines if (found := _BULLET.match(line))), default=None)
    if depth is None:
        return [line.strip() for line in lines]
    items: list[tuple[bool, list[str]]] = []
    lead: list[str] = []  # words before the list are about every item
    for line in lines:
        if (found := _BULLET.match(line)) and len(found[1]) == depth:
            items.append((found[2] in ("x", "X"), [line[found.end() :].strip()]))
        elif not _HEADING.match(line):
            (items[-1][1] if items else lead).append(line)
    parts = ((first, textwrap.dedent("\n".join(rest)), *lead) for done, (first, *rest) in items if not done)
    return ["\n".join(filter(None, own)) for own in parts]


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.removeprefix("\ufeff").splitlines() if line.strip()]
