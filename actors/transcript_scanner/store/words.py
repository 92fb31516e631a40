"""Text as the index sees it, and a query as the index is asked.

FTS5 splits at punctuation and matches the starts of words. To find more than that, an identifier is also indexed from
each of its humps (getUserName, UserName, Name), and scripts written without spaces as overlapping pairs of characters.
Deleting from the index needs the very words that were inserted: a change to `indexed` needs a new format.
"""

import re
import unicodedata
from typing import NamedTuple

MAX_TERMS, MAX_QUERY = 32, 2000
SHORTEST_PREFIX = 2
HAS_PATH = "path"
# Beside other words these are meant as they stand, and taking them as starts of words would be most of a search's time.
_SMALL_WORDS = {
    *("an", "and", "are", "as", "at", "be", "but", "by", "can", "do", "for", "he", "if", "in", "is", "it", "me", "my"),
    *("no", "not", "of", "on", "or", "re", "so", "that", "the", "this", "to", "up", "us", "was", "we", "with", "you"),
    *("py", "js", "self"),
}
_TAG = "\ue000"  # for private use, which FTS5 takes as a letter and no query holds
_UNSPACED = "\u0e00-\u0eff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_HUMP = re.compile(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]))(?=([A-Za-z0-9]{0,40}))")
_WORD = re.compile(r"[^\W_]+")
_SYMBOL = re.compile(r"[^\x00-\x7f\w]")  # FTS5 would take an emoji that is newer than its tables for a letter
_QUERY_PART = re.compile(r'"([^"]+)"|(\S+)')
_ACCENT = re.compile("[\u0300-\u036f]")


def tag(name: object) -> str:
    """A word that stands for a property of the entry, so that filters run inside the index."""
    return f"{_TAG}{name}"


def indexed(text: str) -> str:
    if not (plain := text.isascii()):
        text = unicodedata.normalize("NFKC", text)
    humps = " ".join([text[hump.start() : hump.end(1)] for hump in _HUMP.finditer(text)])
    if not plain:
        text = _SYMBOL.sub(" ", fold(text))
        text = _UNSPACED_RUN.sub(lambda run: f" {' '.join(_pairs(run[0]))} {run[0][-1]} ", text)
    return f"{text} {humps}"


def fold(text: str) -> str:
    """One spelling for every case, Unicode form and accent."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold()))


class Query(NamedTuple):
    text: str  # folded, to compare with what was found
    terms: list[str]  # folded words and quoted phrases

    @classmethod
    def parse(cls, typed: str) -> "Query":
        text = fold(typed[:MAX_QUERY])
        terms: list[str] = []
        for quoted, bare in _QUERY_PART.findall(text):
            words = _WORD.findall(_UNSPACED_RUN.sub(r" \g<0> ", quoted or bare))
            terms += [" ".join(words)] if quoted and words else words
        return cls(" ".join(text.replace('"', " ").split()), list(dict.fromkeys(terms))[:MAX_TERMS])

    def whole_words(self) -> str:
        return " AND ".join(_phrase(term, False) for term in self.terms)

    def starts_of_words(self) -> str:
        return " AND ".join(_phrase(term, self._may_go_on(term)) for term in self.terms)

    def _may_go_on(self, term: str) -> bool:
        return " " not in term and len(term) >= SHORTEST_PREFIX and (len(self.terms) == 1 or term not in _SMALL_WORDS)

    def adjacent_words(self) -> str:
        """The query as one phrase, or nothing if it has only one word that tells much."""
        words = _WORD.findall(_UNSPACED_RUN.sub(r" \g<0> ", self.text))[:MAX_TERMS]
        telling = [place for place, word in enumerate(words) if len(word) > 1 and word not in _SMALL_WORDS]
        if len(telling) < 2:
            return ""
        # Small words at its ends need not be adjacent: their positions are many to read.
        first, end = telling[0], telling[-1] + 1
        return " AND ".join(_phrase(part, False) for part in (*words[:first], " ".join(words[first:end]), *words[end:]))


def _phrase(term: str, prefix: bool) -> str:
    *inner, last = term.split()
    if _UNSPACED_RUN.fullmatch(last):
        # The run may go on in the text, and a single character starts a pair unless it ends a run.
        last, prefix = " ".join(_pairs(last)) or last, len(last) == 1
    return f'"{indexed(" ".join(inner))} {last}"{"*" if prefix else ""}'


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]
