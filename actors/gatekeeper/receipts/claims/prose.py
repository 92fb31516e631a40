"""The sentences that an agent says in its own voice, as fact: no code, quotation or list of things to do."""

import re
import unicodedata
from collections.abc import Iterator

from talkak.actors.common.blocks import without_blocks
from talkak.actors.common.checks.runners import identify
from talkak.actors.common.shell import unwrap

# Results stand at the start and the end of a reply, so a huge one loses its middle.
MAX_REPLY_CHARACTERS = 24_000
MAX_SENTENCE_CHARACTERS = 600

_FENCE = re.compile(r"(?ms)^[ \t]*(```+|~~~+)[^`\n]*$.*?(?:^[ \t]*\1[ \t]*$|\Z)")
_CODE = re.compile(r"`+([^`\n]+)`+")
_QUOTATION = re.compile(r"\"[^\"\n]*\"|“[^“”\n]*”|‘[^‘’\n]*’(?!\w)|「[^「」\n]*」|(?<!\w)'[^'\n]+'(?![A-Za-z])|~~.*?~~")
_ITEM = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s+(?:\[[xX]\] )?")
_NOT_FACTS = re.compile(
    r"(?i)\b(next|to.?dos?|(?<!test )plan|remaining|steps|criteria|definition of done|goals?|expected"
    r"|to (verify|test|check)"
    r"|before|requirements?|will|should|would|make sure|ensure|if|once|when|until|example|template|draft|said|says"
    r"|wrote|claim(s|ed)|reported|propos\w+|suggest\w+|baseline|options?|please)\b|'ll\b"
    r"|다음 (단계|작업|순서)|계획|할 일|남은|조건|기준|예시|목표|예정|초안|수정 전|겠습니다|주세요"
)
_SENTENCE_END = re.compile(r"(?<=[.!?。])(?<!\be\.g\.)(?<!\bi\.e\.)\s+")


def sentences(reply: str) -> Iterator[str]:
    text = _FENCE.sub("", without_blocks(reply).replace("\r\n", "\n"))
    if len(text) > MAX_REPLY_CHARACTERS:
        half = MAX_REPLY_CHARACTERS // 2
        text = text[:half].rpartition("\n")[0] + "\n" + text[-half:].partition(" ")[2]
    under_heading = under_lead = False
    for line in _lines(unicodedata.normalize("NFC", text)):
        item = _ITEM.match(line)
        bare = re.sub(r"\*+|(?<!\w)__?(?=\w)|(?<=[^\W_])__?(?!\w)", "", line[item.end() if item else 0 :]).strip()
        said = [part for part in _split(bare.strip("#| ")) if len(part) <= MAX_SENTENCE_CHARACTERS]
        if not said or bare.startswith((">", "[ ]")):
            continue
        not_facts = bool(_NOT_FACTS.search(said[-1]))
        if line.startswith("#") or re.fullmatch(r"\*\*[^*]+\*\*:?", line.strip()):
            under_heading, under_lead = not_facts, False
        elif not item and not line.startswith((" ", "|")):
            skip, under_lead = (
                under_lead and not bare.endswith(":") and len(said) == 1,
                bare.endswith(":") and not_facts,
            )
            under_heading = under_heading and bare.endswith(":") and not_facts
            if skip and len(bare) < 40:
                continue
        if not (under_heading or (under_lead and not bare.endswith(":"))):
            yield from said


def simplified(sentence: str) -> str:
    """Without quotations, and with each piece of code as one word: `@tests` for a test command, or else `@code`."""
    sentence = " ".join(sentence.split())
    return _QUOTATION.sub("@quote", _CODE.sub(_as_word, sentence)).replace("’", "'").replace(" | ", ": ").lower()


def _lines(text: str) -> list[str]:
    # A hard-wrapped sentence goes on in lower case.
    return re.sub(r"(?<=[a-z,])\n(?=[a-z]+ [^:\n]{20})", " ", text).splitlines()


def _split(line: str) -> list[str]:
    quoted = [span.span() for pattern in (_CODE, _QUOTATION) for span in pattern.finditer(line)]
    ends = [end.end() for end in _SENTENCE_END.finditer(line) if not any(a < end.start() < b for a, b in quoted)]
    parts = (line[start:end].strip() for start, end in zip([0, *ends], [*ends, len(line)], strict=True))
    return [part for part in parts if part]


def _as_word(code: re.Match[str]) -> str:
    if re.fullmatch(r"\d+ passed[\w ,.]*|[0-9a-f]{7,40}", code[1]):
        return code[1]
    runner = identify(unwrap([word for word in code[1].split() if "=" not in word or word[0] == "-"]), {})
    if not runner or runner.kind in ("commit", "push") or re.fullmatch(r"\S+\.(?!sh)\w+(::\S+)?|build|\S*/", code[1]):
        return "@code"
    return f"@{runner.kind}{'-part' if runner.only else ''}"
