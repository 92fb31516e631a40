"""Takes secrets out of text before it is stored, indexed, logged or published.

One pass finds which rules' keywords the text holds, and only those rules are compiled and run. RE2 takes linear time.
"""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import re2

from talkak.actors.common.masking.rules import Rule, rules

MASK = "[masked]"


def mask(text: str) -> str:
    """The text with each secret replaced by `MASK`, and each lone surrogate by a question mark."""
    data = text.encode(errors="replace")
    keywords, known = _keywords()
    if not (candidates := keywords.Match(data.lower())):
        return data.decode()
    spans = sorted(span for index in candidates for span in _secrets(known[index], data))
    pieces: list[bytes] = []
    end = 0
    for start, stop in spans:
        if start > end or not pieces:
            pieces += [data[end:start], MASK.encode()]
        end = max(end, stop)
    return b"".join([*pieces, data[end:]]).decode(errors="replace")


def mask_arguments(words: Sequence[str]) -> list[str]:
    """A value may look like a secret only beside its flag."""
    masked = []
    for before, word in itertools.pairwise(["", *words]):
        flag = f"{before} " if before.startswith("-") and mask(before) == before else ""
        said = mask(flag + word).removeprefix(flag)
        masked.append(said if MASK in said else word)
    return masked


def _secrets(rule: Rule, data: bytes) -> Iterator[tuple[int, int]]:
    pattern, position = _compiled(rule.pattern), 0
    while found := pattern.search(data, position):
        group = rule.group
        if group is None:
            group = next((number for number in range(1, pattern.groups + 1) if found.group(number)), 0)
        secret = found.group(group)
        if _entropy(secret) >= rule.entropy and not (rule.unless and _compiled(rule.unless).search(secret)):
            yield found.span(group)
        # Not the match's end: the character that ended this secret may be the one that starts the next.
        position = max(found.end(group), found.start() + 1)


def _entropy(secret: bytes) -> float:
    return -sum(count / len(secret) * math.log2(count / len(secret)) for count in Counter(secret).values())


@cache
def _keywords() -> tuple[Any, list[Rule]]:
    known, keywords = rules(), re2.Set.SearchSet(_options())
    for rule in known:
        keywords.Add(b"|".join(re2.escape(keyword.lower().encode()) for keyword in rule.keywords))
    keywords.Compile()
    return keywords, known


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _options())


def _options() -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1  # bytes: secrets are ASCII, and the automata stay small
    options.log_errors = False
    return options
