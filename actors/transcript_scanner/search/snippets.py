"""The line of a text that shows best why it matched."""

import itertools
import re
import unicodedata
from functools import lru_cache

from talkak.actors.common.blocks import without_blocks
from talkak.actors.transcript_scanner.store.words import Query, fold

LENGTH, LEAD = 200, 40
_MOST_MATCHES = 200
_HASH = re.compile(r"\n([0-9a-f]{7})[0-9a-f]{33,57}$")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


def snippet(text: str, query: Query, cwd: str) -> tuple[str, list[tuple[int, int]]]:
    """One line, and where the query's words are in it. What reads as noise is left out, unless it is what matched."""
    tidy = _HASH.sub(r"\n\1", without_blocks(text.replace(f"{cwd}/", "") if cwd else text))
    best = _line(tidy, query)
    return best if tidy == text or best[1] or (best[0] and not query.terms) else _line(text, query)


def _line(text: str, query: Query) -> tuple[str, list[tuple[int, int]]]:
    line = unicodedata.normalize("NFC", " ".join(text.split()))
    folded = line.lower() if line.isascii() else _NOT_ASCII.sub(lambda found: _folded(found[0]), line).lower()
    matches = _matches(line, folded, query)
    phrase = folded.find(query.text) if len(query.terms) > 1 else -1
    focus = phrase if phrase >= 0 else _densest(matches, folded)
    start = max(0, min(focus - LEAD, len(line) - LENGTH // 2))
    if start and (space := line.find(" ", start, focus)) >= 0:
        start = space + 1
    end, lead = start + LENGTH, "…" if start else ""
    shift = len(lead) - start
    shown = [(begin + shift, min(stop, end) + shift) for begin, stop in matches if start <= begin < end]
    return lead + line[start:end] + ("…" if end < len(line) else ""), shown


@lru_cache(maxsize=4096)
def _folded(character: str) -> str:
    """A character's folded form, which is always one character, so that positions in the text hold."""
    return fold(character)[:1] or character


def _matches(line: str, folded: str, query: Query) -> list[tuple[int, int]]:
    """Where a word of the query starts a word of the text, or a hump of an identifier."""
    words = {word for term in query.terms for word in term.split()}
    # Folding can lengthen a word, as with ß, and `folded` has only the first character of that.
    words |= {word.replace("ss", "s") for word in words if "ß" in line}
    spans: list[tuple[int, int]] = []
    for word in words:
        found = (match.span() for match in re.finditer(re.escape(word), folded) if _starts_word(line, match.start()))
        spans += itertools.islice(found, _MOST_MATCHES)
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged


def _starts_word(line: str, start: int) -> bool:
    before = line[start - 1 : start]
    return not (before.isascii() and before.isalnum()) or line[start].isupper() or not line[start].isascii()


def _densest(matches: list[tuple[int, int]], folded: str) -> int:
    """The first match that has the most different words after it."""

    def variety(index: int) -> int:
        near = (span for span in matches[index : index + 10] if span[1] - matches[index][0] < LENGTH - LEAD)
        return len({folded[start:end] for start, end in near})

    return matches[max(range(min(len(matches), 50)), key=variety)][0] if matches else 0
