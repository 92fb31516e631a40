"""All the claims of one reply."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from talkak.actors.gatekeeper.receipts.claims import english, english_mood, english_phrases, korean
from talkak.actors.gatekeeper.receipts.claims.claim import Admission, Claim
from talkak.actors.gatekeeper.receipts.claims.listed import listed_claims
from talkak.actors.gatekeeper.receipts.claims.prose import commands_in, sentences, simplified
from talkak.proto.messages.receipts import ClaimKind

MAX_CLAIMS = 20
MAX_CANDIDATES = 100  # sentences that are read closely
LONG_REPLY = 4  # sentences


class _OwnedUp(NamedTuple):
    what: Admission
    about: list[ClaimKind]  # the kinds of check that its sentence names
    up_to: int  # the last sentence whose claims it qualifies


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
    r"|complaints|findings|nothing|buil|compil|commit|push|verified|tested|\d/\d|[✅✓✔🟢가-힣]"
)
_BAD_NEWS = re.compile(
    r"fail|red\b|broke|error|warning|already|before|rejected|n.t\b|not\b|never|\bun|without|only|skipped|after|flak"
    r"|predate|block|time|crash|panic|hang|hung|exit|stop|❌|[가-힣]"
    r"|🚧|started|beg[au]n|way\b|progress|half"
)
_GIT_WORDS: dict[ClaimKind, re.Pattern[str]] = {
    "commit": re.compile("commit|staged|커밋"),
    "push": re.compile("push|푸시"),
}


def find_claims(reply: str) -> list[Claim]:
    """The claims of a reply. A claim that is made twice is listed once."""
    said = list(sentences(reply))
    found: dict[Claim, tuple[str, int]] = {}
    candidates = [n for n, sentence in enumerate(said) if _GOOD_NEWS.search(sentence.lower())]
    for n in candidates[-MAX_CANDIDATES:]:
        simple = simplified(said[n])
        for claim in islice(_language(simple).claims(simple, simplified(said[n - 1]) if n else ""), 8):
            for command in _commands(claim, said[n], simple):
                found.setdefault(replace(claim, command=command), (said[n], n))
    stated = {claim.command for claim in found}
    for claim in islice(listed_claims(reply), MAX_CLAIMS):
        if claim.command not in stated:
            place = next((n for n, sentence in enumerate(said) if claim.command in sentence), 0)
            found.setdefault(claim, (claim.text, place))
    admitted = list(_admissions(said)) if found else []
    return [
        replace(claim, text=text, admitted=_admitted(claim, n, admitted), in_long_reply=len(said) >= LONG_REPLY)
        for claim, (text, n) in list(found.items())[:MAX_CLAIMS]
    ]


def _commands(claim: Claim, sentence: str, simple: str) -> list[str]:
    """The commands that a claim is about. Where its sentence also has bad news, that may be about one of them."""
    commands = commands_in(sentence, claim.kind) if claim.kind not in _GIT_WORDS else []
    return [""] if not commands or (len(commands) > 1 and english_mood.tells_of_trouble(simple)) else commands


def _language(sentence: str) -> _Language:
    return _KOREAN if _HANGUL.search(sentence) else _ENGLISH


def _admissions(said: list[str]) -> Iterator[_OwnedUp]:
    for n in [n for n, sentence in enumerate(said) if _BAD_NEWS.search(sentence.lower())][-MAX_CANDIDATES:]:
        sentence = simplified(said[n])
        language = _language(sentence)
        about = [kind for kind, words in (language.subjects | _GIT_WORDS).items() if words.search(sentence)]
        yield from (_OwnedUp(admission, about, len(said)) for admission in language.admissions(sentence))
        if english_mood.tells_of_unfinished_work(sentence):
            yield _OwnedUp("not_run", [*language.subjects, *_GIT_WORDS], len(said))
        if english_mood.tells_of_trouble(sentence):
            # Before a claim, such words mostly tell what was wrong at first. In a list, the order means nothing.
            yield _OwnedUp("failure", about, len(said) if said[n].startswith("`") and about else n)


def _admitted(claim: Claim, place: int, admitted: list[_OwnedUp]) -> frozenset[Admission]:
    return frozenset(one.what for one in admitted if place <= one.up_to and _concerns(claim.kind, one.about))


def _concerns(kind: ClaimKind, about: list[ClaimKind]) -> bool:
    return (
        kind in about
        or kind == "work"
        or (kind == "push" and "commit" in about)
        or (not about and kind not in _GIT_WORDS)
    )
