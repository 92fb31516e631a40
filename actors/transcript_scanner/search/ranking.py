"""Orders matches: by how often and how exactly a text holds the words, for its length, then by kind and by age."""

import re
from typing import NamedTuple

from talkak.actors.transcript_scanner.store.words import Query, fold
from talkak.proto.messages.search import HitKind

KEY_KINDS = ("prompt", "commit", "node", "decision")
_WEIGHTS = dict.fromkeys(KEY_KINDS, 1.5) | {"reply": 1.25, "command": 1.0, "edit": 1.0}
_OTHER_WEIGHT = 0.7
_TYPICAL_LENGTH, _SATURATION, _LENGTH_EFFECT = 500, 1.2, 0.5  # as in BM25
_WHOLE_WORD, _PHRASE = 1.5, 2.5
_FRESH_BONUS, _HALF_AGE_SECONDS = 0.3, 14 * 86400


class Candidate(NamedTuple):
    id: int
    at: float
    kind: HitKind
    text: str


def ranked(candidates: list[Candidate], query: Query, now: float) -> list[Candidate]:
    words = [word for term in query.terms for word in term.split()]
    if not words:
        return sorted(candidates, reverse=True)
    # The check of what precedes comes last, so that the scan for the word itself stays fast.
    wholes = [re.compile(rf"{re.escape(word)}(?![^\W_])(?<![^\W_].{{{len(word)}}})") for word in words]

    def score(candidate: Candidate) -> tuple[float, int]:
        text = fold(candidate.text)
        damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(text) / _TYPICAL_LENGTH)
        total = 0.0
        for word, whole in zip(words, wholes, strict=True):
            count = text.count(word) or 1
            total += count / (count + damping) * (_WHOLE_WORD if whole.search(text) else 1)
        if len(words) > 1 and query.text in text:
            total *= _PHRASE
        freshness = 1 + _FRESH_BONUS * 0.5 ** (max(0, now - candidate.at) / _HALF_AGE_SECONDS)
        return total * _WEIGHTS.get(candidate.kind, _OTHER_WEIGHT) * freshness, candidate.id

    return sorted(candidates, key=score, reverse=True)
