"""Runs the rules. One pass finds which rules' keywords the text holds, and only those are compiled and run.

RE2 takes linear time, whatever the text.
"""

import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import re2

from talkak.actors.common.masking import assignments, formats, options, tokens
from talkak.actors.common.masking.rule import MaskingRule, Span, covered


class Secret(NamedTuple):
    span: Span
    certain: bool  # see `MaskingRule`


def mask(text: str) -> str:
    """The text with each secret replaced by `MASK`, and each lone surrogate by a question mark."""
    data = text.encode(errors="replace")
    return covered(data, [secret.span for secret in find_secrets(data)])


def rules() -> list[MaskingRule]:
    return [*assignments.RULES, *options.RULES, *formats.RULES, *tokens.rules()]


@cache
def rules_version() -> int:
    """Changes whenever the rules do, so that a store can tell that its text was masked by other ones."""
    files = sorted(path for path in Path(__file__).parent.iterdir() if path.suffix in (".py", ".json"))
    return zlib.crc32(b"".join(path.read_bytes() for path in files)) // 2 | 1  # positive, and within 32 bits


def find_secrets(data: bytes) -> Iterator[Secret]:
    keywords, known = _keywords()
    for index in keywords.Match(data.lower()) or ():
        rule, position = known[index], 0
        pattern = _compiled(rule.pattern)
        while found := pattern.search(data, position):
            spans = list(rule.secrets(data, found))
            yield from (Secret(span, rule.certain) for span in spans)
            # Not the match's end: the character that ended this secret may be the one that starts the next.
            position = max(spans[-1][1] if spans else found.end() - 1, found.start() + 1)


@cache
def _keywords() -> tuple[Any, list[MaskingRule]]:
    known, keywords = rules(), re2.Set.SearchSet(_options())
    for rule in known:
        keywords.Add(b"|".join(re2.escape(keyword.lower().encode()) for keyword in rule.keywords))
    keywords.Compile()
    return keywords, known


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.encode(), _options())


def _options() -> Any:
    settings = re2.Options()
    settings.encoding = re2.Options.Encoding.LATIN1  # bytes: secrets are ASCII, and the automata stay small
    settings.log_errors = False
    return settings
