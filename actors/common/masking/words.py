"""Judges a value by its spelling: a secret, or a reference, a placeholder or an ordinary word."""

import math
import re
from collections import Counter
from enum import IntEnum

from talkak.actors.common.masking.rule import MASK


class Odds(IntEnum):
    """How surely the text before a value announces a secret. The less surely, the odder the value must look."""

    NONE = 0
    LOW = 1  # `key: X`: only a random string
    FAIR = 2  # `token = X`: anything but words
    HIGH = 3  # `PASSWORD=X`: any literal


_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_NAME = re.compile(r"[A-Za-z0-9_./:@-]+")
_UNSPEAKABLE = re.compile(r"(?i)[b-df-hj-np-tv-xz]{6}|\d[a-z]+\d|\d{5}|[a-z]{16}")
_VARIABLE = r"(?:[A-Z_][A-Z0-9_]*|[a-z_]+(?:[A-Z][a-z]+)*|(?:[A-Z][a-z]+)+|[\d@*])(?![A-Za-z0-9!#%^*])"
_REFERENCE = re.compile(
    rf"\\?\$+(?:[{{(]|env:|{_VARIABLE})|[#%]\{{|\{{\{{|\{{[\w.\[\]'\"()!:]*\}}|%\(\w+\)s|%\w+%|%[sdvqr]\b|<%"
    r"|(?:op|vault|secret|arn|ref\+\w+|env|file|secretref|keyring):|(?:os\.environ|process\.env)\b|env\("
    r"|\\[\d(SwK]|\(?\.[*+]|\(?\[\^|\(\?|\d+:\d+(?:/tcp)?$"  # a pattern for values, or a mapping of ports
)
_PLACEHOLDER = re.compile(
    r"(?i:<[\w .-]*>.?|\[[a-z _.-]*\]|\W*|.*(?:\.\.\.|…|\*{3}|x{5}).*|x+"
    r"|(?:.*[_ -])?(?:your|placeholder|redacted)(?:[_ -].*)?"
    r"|your[a-z]+|x-oauth-basic|.*[_ -]here|(?:insert|replace|enter|paste)[_ -][a-z_ -]+"
    r"|true|false|yes|no|on|off|none|null|nil|undefined|empty|unset|value|todo|tbd|n/a|required|optional)"
    r"|[A-Z]{1,8}|[A-Z]{1,12}(?:_[A-Z]{1,12})+|[!-]?\d{1,3}|\d+(?:\.\d+)+|#[0-9A-Fa-f]{6}|\d+(?:ms|[smhd])"
)
_PATH = re.compile(r"(?:~|\.\.?|[A-Z]:)?[/\\].*|[\w./-]+\.(?:pem|key|crt|json|txt|p12|pfx|pub|env|ya?ml|py|[jt]s)")
_URL = re.compile(r"[a-z][a-z0-9+.:-]*://")  # a secret inside one has rules of its own


def is_secret(text: str, odds: Odds) -> bool:
    if not odds or MASK in text or _REFERENCE.match(text) or _URL.match(text):
        return False
    if _PLACEHOLDER.fullmatch(text) and (not text.isupper() or is_wordlike(text) or not text.isidentifier()):
        return False
    if _PATH.fullmatch(text) and not _only_starts_with_slash(text):
        return False
    if odds == Odds.FAIR:
        if re.fullmatch(r"[a-z]{3,}(?:-[a-z]{3,}){2,}", text):  # a passphrase
            return True
        numbered = text.isalnum() and not text.isalpha()
        return len(text) >= 6 and " " not in text and _has_letter_or_digit(text) and (numbered or not is_wordlike(text))
    return odds == Odds.HIGH or is_random(text)


def is_wordlike(text: str) -> bool:
    """Spelled as names and words are, such as `user.apiKey`, `base64_encoder` or `api-v2`."""
    if not _NAME.fullmatch(text) or _UNSPEAKABLE.search(" ".join(re.findall(r"[A-Z]*[a-z\d]*", text))):
        return False
    sizes = [len(part) for part in _PART.findall(text)]
    joints = len(sizes) - len(re.findall(r"[A-Za-z][A-Za-z\d]*", text))  # inside words, as in camelCase
    return bool(sizes) and (not joints or sum(sizes) >= 3 * len(sizes))


def is_random(text: str) -> bool:
    if len(text) < 12 or not re.fullmatch(r"[A-Za-z0-9_.+/=~-]+", text) or entropy(text) < 3:
        return False
    return not all(is_wordlike(part) or len(part) < 5 for part in re.split(r"[_.+/=-]", text))


def entropy(text: str | bytes) -> float:
    """In bits for each character."""
    return -sum(count / len(text) * math.log2(count / len(text)) for count in Counter(text).values())


def parts(name: str) -> list[str]:
    """The words of a name, in lower case."""
    return [part.lower() for part in _PART.findall(name)]


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _only_starts_with_slash(text: str) -> bool:
    first = text.split("/")[1] if text[0] == "/" else ""
    return len(first) > 2 and "." not in text and not is_wordlike(first)


def _has_letter_or_digit(text: str) -> bool:
    return sum(character.isascii() and character.isalnum() for character in text) * 3 >= len(text)
