"""Secrets that are known by their own shape: vendors' tokens, from the Betterleaks rule set, and private keys."""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from talkak.actors.common.masking.rule import MaskingRule, Match, Span
from talkak.actors.common.masking.words import entropy, is_random, is_wordlike

_PREFIXES = ["sk-", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "akia"]
# Keys of the agents' own vendors and of code hosts, also when cut short or of a kind that is new.
_PREFIXED = (
    r"(?:^|[^A-Za-z0-9]|\\[nt])((?:sk-(?:ant|proj|or)-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-)[\w-]{12,}"
    r"|sk-[A-Za-z0-9]{20,}|AKIA[A-Z0-9]{16})"
)

_BEGIN, _END = (rf"-----{word}[ A-Z0-9]*PRIVATE KEY(?: BLOCK)?-----" for word in ("BEGIN", "END"))
_BREAK = r"(?:\s|\\[nr])+[-+]?(?:\d+\t)?"
_KEY_LINES = rf"(?:{_BREAK}(?:[A-Za-z0-9+/=]{{16,}}|(?:Proc-Type|DEK-Info|Version|Comment): [\w,. -]*))+"
_KEY_END = rf"(?:{_BREAK}[A-Za-z0-9+/=]+){{0,2}}(?:{_BREAK})?{_END}"
# With or without its first or last line, as `head` and `tail` print it.
_WHOLE_KEY = rf"{_BEGIN}{_KEY_LINES}(?:{_KEY_END})?|[A-Za-z0-9+/=]{{16,}}(?:{_KEY_LINES})?{_KEY_END}"
_KEY_LINE_BYTES = 200
_KEY_PIECE = re.compile(rb"(?<!\\)[A-Za-z0-9+/]{16,}=*")


def rules() -> list[MaskingRule]:
    borrowed = json.loads(Path(__file__).with_name("betterleaks.json").read_bytes())
    return [
        MaskingRule(_PREFIXES, _PREFIXED, partial(_token, 1, 0), certain=True),
        MaskingRule(["private key"], _WHOLE_KEY, lambda _, found: [found.span()]),
        MaskingRule(["private key"], _BEGIN, _pieces_of_key),
        *(
            # A rule has a least entropy if it goes by the name that stands before the secret.
            MaskingRule(
                rule["keywords"], rule["pattern"], partial(_token, rule["group"], rule["entropy"]), not rule["entropy"]
            )
            for rule in borrowed
        ),
    ]


def _token(group: int | None, least_entropy: float, data: bytes, found: Match) -> Iterator[Span]:
    if group is None:
        group = next((number for number in range(1, found.re.groups + 1) if found.group(number)), 0)
    secret = found.group(group)
    if not least_entropy or (entropy(secret) >= least_entropy and not is_wordlike(secret.decode(errors="replace"))):
        yield found.span(group)


def _pieces_of_key(data: bytes, found: Match) -> Iterator[Span]:
    """A key in code or in a script has quotes, operators or whole commands between its lines."""
    end = found.end()
    while (piece := _KEY_PIECE.search(data, end, end + _KEY_LINE_BYTES)) and b"-----" not in data[end : piece.start()]:
        start, end = (_KEY_PIECE.match(data, piece.start()) or piece).span()
        if not is_random(piece[0].decode()):
            return
        yield start, end
