"""A task's title and name, from its masked prompt."""

import itertools
import re
import textwrap
import unicodedata
from collections.abc import Collection

from talkak.actors.common.masking import MASK

TITLE_CHARACTERS, NAME_CHARACTERS, NAME_WORDS = 72, 40, 5
_FILLERS = frozenset(
    [
        "a",
        "an",
        "and",
        "are",
        "be",
        "can",
        "could",
        "for",
        "i",
        "in",
        "is",
        "it",
        "its",
        "me",
        "my",
        "of",
        "on",
        "our",
        "please",
        "should",
        "so",
        "that",
        "the",
        "this",
        "to",
        "we",
        "when",
        "with",
        "would",
        "you",
        "your",
    ]
)


def title_of(prompt: str) -> str:
    """Its first sentence, without the marks of a list item or a heading."""
    lines = (re.sub(r"^\s*(?:#+|[-*+]|\d+[.)])\s+(?:\[.\]\s+)?", "", line) for line in prompt.splitlines())
    line = next((line for line in lines if any(map(str.isalnum, line))), "")[: 10 * TITLE_CHARACTERS]
    line = " ".join("".join(c for c in line.expandtabs() if unicodedata.category(c) not in ("Cc", "Cf")).split())
    sentence = re.split(r"(?<=\w\w)(?<!\betc)(?<!\bvs)\.(?:\s+|$)|。", line)[0] or line
    if len(sentence) <= TITLE_CHARACTERS:
        return sentence
    return textwrap.wrap(sentence, TITLE_CHARACTERS - 1, break_on_hyphens=False)[0].rstrip(",;:") + "…"


def name_of(title: str, taken: Collection[str]) -> str:
    """`taken` holds the names of branches and tasks. On some disks, two that differ only in case are one."""
    text = re.sub(r"https?://[^/\s]+|['’]", "", unicodedata.normalize("NFC", title.replace(MASK, " ")).lower())
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split()
    chosen = " ".join(([word for word in words if word not in _FILLERS] or words)[:NAME_WORDS])
    stem = next(iter(textwrap.wrap(chosen, NAME_CHARACTERS)), "task").replace(" ", "-")
    used = {name.lower().partition("/")[0] for name in taken} | {"head"}
    return next(
        name for name in itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2))) if name not in used
    )
