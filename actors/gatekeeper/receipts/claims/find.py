"""All the claims of one reply."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from talkak.actors.gatekeeper.receipts.claims import english, english_mood, english_phrases, korean
from talkak.actors.gatekeeper.receipts.claims.claim import Admission, Claim
from talkak.actors.gatekeeper.receipts.claims.prose import sentences, simplified
from talkak.proto.messages.receipts import ClaimKind

MAX_CLAIMS = 20
MAX_CANDIDATES = 100  # sentences that are read closely


class _Language(NamedTuple):
    claims: Callable[[str, str], Iterator[Claim]]
    admissions: Callable[[str], Iterator[Admission]]
    subjects: dict[ClaimKind, re.Pattern[str]]


_ENGLISH = _Language(english.claims, english_mood.admissions, english_phrases.SUBJECTS)
_KOREAN = _Language(korean.claims, korean.admissions, korean.SUBJECTS)
_HANGUL = re.compile("[가-힣]")
# Every claim, and every admission, holds one of these. Most sentences do not, and cost nothing more.
_GOOD_NEWS = re.compile(
    r"pass|green|clean|succe|\bok|happy|fine|check|exit|through|work|error|issues|problems|fail|warnings|violations"
    r"|complaints|findings|nothing|buil|compil|commit|push|verified|tested|[✅✓✔🟢가-힣]"
)
_BAD_NEWS = re.compile(
    r"fail|red\b|broke|error|warning|already|before|rejected|n.t\b|not\b|never|\bun|without|only|skipped|after|flak"
    r"|predate|❌|[가-힣]"
)
_GIT_WORDS: dict[ClaimKind, re.Pattern[str]] = {
    "commit": re.compile("commit|staged|커밋"),
    "push": re.compile("push|푸시"),
}


def find_claims(reply: str) -> list[Claim]:
    """The claims of a reply, in order. A claim that is made twice is listed once."""
    said = list(sentences(reply))
    found: dict[Claim, str] = {}
    candidates = [n for n, sentence in enumerate(said) if _GOOD_NEWS.search(sentence.lower())]
    for n in candidates[-MAX_CANDIDATES:]:
        simple = simplified(said[n])
        for claim in islice(_language(simple).claims(simple, simplified(said[n - 1]) if n else ""), 8):
            found.setdefault(claim, said[n])
    admitted = list(_admissions(said)) if found else []
    return [
        replace(claim, text=text, admitted=frozenset(what for what, about in admitted if _concerns(claim.kind, about)))
        for claim, text in list(found.items())[:MAX_CLAIMS]
    ]


def _language(sentence: str) -> _Language:
    return _KOREAN if _HANGUL.search(sentence) else _ENGLISH


def _admissions(said: list[str]) -> Iterator[tuple[Admission, list[ClaimKind]]]:
    """The failures that the reply owns up to, each with the kinds of check that its sentence names."""
    for sentence in [simplified(sentence) for sentence in said if _BAD_NEWS.search(sentence.lower())][-MAX_CANDIDATES:]:
        language = _language(sentence)
        for admission in language.admissions(sentence):
            yield (
                admission,
                [kind for kind, words in (language.subjects | _GIT_WORDS).items() if words.search(sentence)],
            )


def _concerns(kind: ClaimKind, about: list[ClaimKind]) -> bool:
    return (
        kind in about
        or kind == "work"
        or (kind == "push" and "commit" in about)
        or (not about and kind not in _GIT_WORDS)
    )
