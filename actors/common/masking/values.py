"""Reads the literal value that starts at a position, without the quotes, operators and substitutions around it."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from talkak.actors.common.masking.rule import Match, Span
from talkak.actors.common.masking.words import Odds, is_secret

JUDGED_BYTES = 400  # of a longer value, the start decides
_LINE_BYTES = 400

# The longer openers are those of a string within a string, as in JSON in a shell's quotes.
_QUOTED = re.compile(
    rb"""[bruf@$NE]?(?:(?P<quote>"{3}|'{3}|'\\''|'"'"'|''(?=\w)|\\+["']|&quot;)(?P<text>.*?)(?P=quote)"""
    rb"""|"(?P<double>(?:[^"\\\n]|\\.)*)"|'(?P<single>(?:[^'\n]|''|'\\''|'"'"')*)'"""
    rb"""|`(?P<ticked>[\w@!#%^*+=-]*[\d@!#%^*][\w@!#%^*+=-]*)`)"""
)
# Four groups of four letters are one of Google's app passwords.
_BARE = re.compile(rb"""[a-z]{4}(?: [a-z]{4}){3}(?=\r?$)|(?:[^\s'"`\\]|\\[^nrt'"\\\n])+""", re.MULTILINE)
_AFTER_LONE_BACKTICK = re.compile(rb"`[^\s`'\"]*(?=\r?$)", re.MULTILINE)
_ANY_OPERATOR = re.compile(rb"(?<!\\)[;&|<>)]")
# A password in a file of settings may hold any character, so there an operator counts only before a command.
_CLEAR_OPERATOR = re.compile(
    rb"(?<!\\)(?:[;&|<>)]+$|(?:&&|\|\||[;&|]|[<>]+&?)(?:[a-z./~][a-z._/-]+\d?(?:\)*$|[;&|<>])|\d$)|</)"
)
_OPENING = {b")": b"(", b"]": b"[", b"}": b"{"}
_NEXT_SETTING = re.compile(rb"[;&,][A-Za-z_][A-Za-z_.-]+[=:]|/[A-Za-z_]+=[^=]")
_SUBSTITUTION = re.compile(
    rb"\\?\$(?:\{[A-Za-z_]\w*[}:]|\([a-z./][\w./-]*(?:[ )]|$)|[A-Z][A-Z_]{2,}\b)|`[^`\n]*`|#\{\w|\{\{"
)
_LINE_END = re.compile(rb"""[ \t]*(?:$|\r|\\[nr]|\\?["'](?!\w))|[ \t]+(?:#|//|; )""", re.MULTILINE)


class Value(NamedTuple):
    span: Span
    text: str
    quoted: bool
    ends_line: bool  # a comment, or the quote that closes the surrounding text, may follow


def read_value(data: bytes, position: int) -> Value | None:
    if found := _QUOTED.match(data, position):
        start, end = found.span(found.lastgroup or 0)
        if start == end or _closes_a_string(data, position, data[position:start], data[start:end]):
            return None
        if data[position : position + 1] == b"f" and b"{" in data[start:end]:  # an expression in Python
            return None
        if found.lastgroup != "single" and (inner := _SUBSTITUTION.search(data, start, end)):
            return _before_substitution(data, start, inner.start(), quoted=True)
        return _value(data, start, end, quoted=True)
    if not (found := _BARE.match(data, position, position + JUDGED_BYTES)):
        return None
    end = found.end()
    if data[end : end + 1] == b"`" and data.count(b"`", line_start(data, position), position) % 2 == 0:
        if not (rest := _AFTER_LONE_BACKTICK.match(data, end)):
            return _before_substitution(data, position, _before_operator(data, position, end, _ANY_OPERATOR), False)
        end = rest.end()
    if inner := _SUBSTITUTION.search(data, position, end + 1):
        end = _before_operator(data, position, inner.start(), _ANY_OPERATOR)
        if end == inner.start():
            return _before_substitution(data, position, end, quoted=False)
    operator = _CLEAR_OPERATOR if _LINE_END.match(data, end) else _ANY_OPERATOR
    end = _before_operator(data, position, end, operator)
    return _value(data, position, end, quoted=False) if end > position else None


def whole_span(data: bytes, value: Value) -> Span:
    """With the part of a long value that was not read to judge it."""
    start, end = value.span
    if value.quoted or end - start < JUDGED_BYTES - 4 or not (rest := _BARE.match(data, end)):
        return value.span
    return start, _before_operator(data, end, rest.end(), _ANY_OPERATOR)


def value_after(odds: Odds) -> Callable[[bytes, Match], Iterator[Span]]:
    """For a rule whose pattern matches what comes just before a secret."""

    def secrets(data: bytes, found: Match) -> Iterator[Span]:
        value = read_value(data, found.end())
        if value and (value.quoted or value.text[0] != "-") and is_secret(value.text, odds):
            yield whole_span(data, value)

    return secrets


def value_in_group(odds: Odds) -> Callable[[bytes, Match], Iterator[Span]]:
    """For a rule whose pattern has the secret as the one group that matched."""

    def secrets(data: bytes, found: Match) -> Iterator[Span]:
        start, end = max(found.span(number) for number in range(1, found.re.groups + 1))
        if start >= 0 and not _SUBSTITUTION.search(data, start, end) and is_secret(_text(data, start, end), odds):
            yield start, end

    return secrets


def line_start(data: bytes, position: int) -> int:
    earliest = max(0, position - _LINE_BYTES)
    return max(earliest, data.rfind(b"\n", earliest, position) + 1)


def _closes_a_string(data: bytes, position: int, opener: bytes, inside: bytes) -> bool:
    """In `grep "KEY=" a; rm b; echo "c"`, what seems to be a quoted value lies between two strings."""
    if re.match(rb"""["']?[;&|),.+]*\s""", inside):
        return True
    quote, before = re.escape(opener.lstrip(b"bruf@$NE")), data[line_start(data, position) : position]
    is_open = len(re.findall(rb"(?<![\\\w])%s|(?<=\w)%s(?![a-z])" % (quote, quote), before)) % 2 == 1
    if is_open and not re.fullmatch(rb"\w[^\s;&|<>]*", inside):
        return True
    other = b"'" if b'"' in opener else b'"'
    return bool(before.count(other) % 2 and other in inside and re.search(rb"\s", inside))


def _before_operator(data: bytes, start: int, end: int, operator: re.Pattern[bytes]) -> int:
    for pattern in (_NEXT_SETTING, operator):
        if found := pattern.search(data, start, end):
            end = found.start()
    while end > start and not data.endswith(b"...", start, end) and (last := data[end - 1 : end]) in b",.:}])":
        if last in _OPENING and data.count(_OPENING[last], start, end) >= data.count(last, start, end):
            break
        end -= 1
    return end


def _before_substitution(data: bytes, start: int, end: int, quoted: bool) -> Value | None:
    """What stands before a substitution is most often a plain prefix, as in `Bearer ${token}`."""
    value = _value(data, start, end, quoted)
    return value if is_secret(value.text, Odds.FAIR) else None


def _value(data: bytes, start: int, end: int, quoted: bool) -> Value:
    return Value((start, end), _text(data, start, end), quoted, bool(_LINE_END.match(data, end)))


def _text(data: bytes, start: int, end: int) -> str:
    return data[start : min(end, start + JUDGED_BYTES)].decode(errors="replace")
