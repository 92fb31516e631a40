"""All the claims of one reply."""

import re
from dataclasses import replace

from talkak.actors.gatekeeper.receipts.claims import english, english_mood, english_phrases, korean
from talkak.actors.gatekeeper.receipts.claims.claim import Admission, Claim
from talkak.actors.gatekeeper.receipts.claims.prose import sentences, simplified
from talkak.proto.messages.receipts import ClaimKind

MAX_CLAIMS = 20

_ENGLISH = (english.claims, english_mood.admissions, english_phrases.SUBJECTS)
_KOREAN = (korean.claims, korean.admissions, korean.SUBJECTS)
_HANGUL = re.compile("[가-힣]")
_GIT_WORDS: dict[ClaimKind, re.Pattern[str]] = {
    "commit": re.compile("commit|staged|커밋"),
    "push": re.compile("push|푸시"),
}


def find_claims(reply: str) -> list[Claim]:
    """In order. A claim that is made twice is listed once."""
    found: dict[Claim, str] = {}
    admitted: list[tuple[Admission, list[ClaimKind]]] = []
    before = ""
    for sentence in sentences(reply):
        simple = simplified(sentence)
        claims, admissions, subjects = _KOREAN if _HANGUL.search(simple) else _ENGLISH
        for claim in claims(simple, before):
            found.setdefault(claim, sentence)
        for admission in admissions(simple):
            admitted.append(
                (admission, [kind for kind, words in (subjects | _GIT_WORDS).items() if words.search(simple)])
            )
        before = simple
    return [
        replace(claim, text=text, admitted=frozenset(what for what, about in admitted if _concerns(claim.kind, about)))
        for claim, text in list(found.items())[:MAX_CLAIMS]
    ]


def _concerns(kind: ClaimKind, about: list[ClaimKind]) -> bool:
    return kind in about or kind == "work" or (not about and kind not in _GIT_WORDS)
