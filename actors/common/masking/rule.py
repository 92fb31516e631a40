"""What a masking rule is. Positions count bytes of UTF-8."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

MASK = "[masked]"

Span = tuple[int, int]
Match = Any  # of re2, which has no types


class MaskingRule(NamedTuple):
    keywords: Sequence[str]  # the pattern runs only on text that holds one of these, in any case
    pattern: str  # RE2 syntax
    secrets: Callable[[bytes, Match], Iterable[Span]]  # in or after a match
    certain: bool = False  # its secrets are known by their own shape, so none can be the name of a program or file


def covered(data: bytes, spans: Iterable[Span]) -> str:
    """Spans that touch or overlap become one mask."""
    pieces: list[bytes] = []
    end = 0
    for start, stop in sorted(spans):
        if start > end or not pieces:
            pieces += [data[end:start], MASK.encode()]
        end = max(end, stop)
    return b"".join([*pieces, data[end:]]).decode(errors="replace")
