"""The sentences that an agent says in its own voice, as fact: no code, quotation or list of things to do."""

import re
import shlex
import unicodedata
from collections.abc import Iterator
from itertools import dropwhile

from talkak.actors.common.blocks import without_blocks
from talkak.actors.common.checks.runners import Runner, identify
from talkak.actors.common.shell import unwrap
from talkak.actors.gatekeeper.receipts.claims.descriptions import without_descriptions

# Results stand at the start and the end of a reply, so a huge one loses its middle.
MAX_REPLY_CHARACTERS, MAX_LINES = 24_000, 1000
MAX_SENTENCE_CHARACTERS = 600

_FENCE = re.compile(r"(?ms)^[ \t]*(```+|~~~+)[^`\n]*$.*?(?:^[ \t]*\1[ \t]*$|\Z)")
_CODE = re.compile(r"`++([^`\n]{1,500}+)`++")
_QUOTATION = re.compile(
    r"\"[^\"\n]*+\"|“[^“”\n]*+”|‘[^‘’\n]*+’(?!\w)|「[^「」\n]*+」|(?<!\w)'[^'\n]++'(?![A-Za-z])|~~[^~\n]++~~"
)
_EMPHASIS = re.compile(r"\*+|(?<!\w)__?(?=\w)|(?<=[^\W_])__?(?!\w)")
ITEM = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s+(?:\[[xX]\] )?")
_NOT_FACTS = re.compile(
    r"(?i)\b(next|to.?dos?|(?<!test )plan|remaining|steps|criteria|definition of done|goals?|expected"
    r"|to (verify|test|check)"
    r"|before|requirements?|will|should|would|make sure|ensure|if|once|when|until|example|template|draft|said|says"
    r"|wrote|claim(s|ed)|reported|propos\w+|suggest\w+|baseline|options?|checklist|please)\b|'ll\b"
    r"|\b(last|previous|earlier|prior) (session|conversation|time)|\b(from|per|according to) the (notes|pr|log|issue)"
    r"|다음 (단계|작업|순서)|계획|할 일|남은|조건|기준|예시|목표|예정|초안|체크리스트|수정 전|겠습니다|주세요"
)
_PLAN = re.compile(r"(?i)\b(?:i'll|i will|i'd|plan|propose)\b|겠습니다|게요|계획")
# A full stop inside code or a quotation ends no sentence.
# WORKAROUND: before Python 3.11.5 a possessive group can loop for ever (gh-106052), and Debian 12 has 3.11.2.
_SENTENCE = re.compile(
    rf"(?:e\.g\.|i\.e\.|\w++|`++(?:[^`]{{1,500}}+`++)?|{_QUOTATION.pattern}|[^.!?。]|[.!?。](?=\S))*.?"
)


def readable(reply: str) -> str:
    """The reply with its code, as far as it is read."""
    return _shortened(without_blocks(reply).replace("\r\n", "\n"))


def _shortened(text: str) -> str:
    half = MAX_REPLY_CHARACTERS // 2
    if len(text) <= MAX_REPLY_CHARACTERS:
        return text
    return text[:half].rpartition("\n")[0] + "\n" + text[-half:].partition(" ")[2]


def bare(line: str) -> str:
    """A line without its bullet and its emphasis."""
    item = ITEM.match(line)
    return _EMPHASIS.sub("", line[item.end() if item else 0 :]).strip()


def sentences(reply: str) -> Iterator[str]:
    text = _shortened(_FENCE.sub("@code", without_blocks(reply).replace("\r\n", "\n")))
    # A heading or a lead-in such as "Next steps:" makes what stands under it no fact.
    under_heading = under_lead = before_plan = False
    for line in without_descriptions(_lines(unicodedata.normalize("NFC", text))):
        item = ITEM.match(line)
        words = bare(line)
        said = [part for part in map(str.strip, _SENTENCE.findall(words.strip("#| "))) if part]
        if not said or words.startswith((">", "[ ]")):
            continue
        is_lead = words.endswith(":")
        if line.startswith("#") or re.fullmatch(r"\*\*[^*]+\*\*:?", line.strip()):
            under_heading, under_lead, before_plan = bool(_NOT_FACTS.search(words)), False, False
        elif not item and not line.startswith((" ", "|")):
            announced = under_lead and not is_lead and len(said) == 1 and len(words) < 40
            under_lead = is_lead and bool(_NOT_FACTS.search(said[-1]))
            under_heading = under_heading and under_lead
            before_plan = bool(_PLAN.search(said[-1]))
            if announced:
                continue
        if not (under_heading or (under_lead and not is_lead) or (before_plan and item)):
            yield from (
                part for part in said if len(part) <= MAX_SENTENCE_CHARACTERS and not _labelled_as_no_fact(part)
            )


def simplified(sentence: str) -> str:
    """Drops quotations, and turns each piece of code into `@tests` for a test command, or else `@code`."""
    sentence = " ".join(sentence.split())
    return _QUOTATION.sub("@quote", _CODE.sub(_as_word, sentence)).replace("’", "'").replace(" | ", ": ").lower()


def _labelled_as_no_fact(sentence: str) -> bool:
    label, colon, _ = sentence[:30].partition(": ")
    return bool(colon and (_NOT_FACTS.search(label) or label.endswith((" is", " are", "다음"))))


def _lines(text: str) -> list[str]:
    # A hard-wrapped sentence goes on in lower case.
    lines = re.sub(r"(?<=[a-z,])\n(?=[a-z]+ [^:\n]{20})", " ", text).splitlines()
    return lines if len(lines) <= MAX_LINES else lines[: MAX_LINES // 2] + lines[-MAX_LINES // 2 :]


def words_of(command: str) -> tuple[str, ...]:
    """The words of a command that a reply names, without variables and wrappers."""
    try:
        words = shlex.split(command.rpartition("&&")[2])
    except ValueError:
        words = command.split()
    return unwrap(list(dropwhile(lambda word: "=" in word, words)))


def runner_of(code: str) -> Runner | None:
    is_a_name = re.fullmatch(r"\S+\.(?!sh)\w+(::\S+)?|build|\S*/", code)
    return None if is_a_name else identify(words_of(code), {})


def commands_in(sentence: str, kind: str) -> list[str]:
    """The commands, with their arguments, that a sentence names for a kind of check."""
    named = (code for code in _CODE.findall(sentence) if " " in code)
    return [code for code in named if (runner := runner_of(code)) and runner.kind == kind]


def _as_word(code: re.Match[str]) -> str:
    if re.fullmatch(r"\d+ passed[\w ,.]*|[0-9a-f]{7,40}", code[1]):
        return code[1]
    runner = runner_of(code[1])
    if not runner or runner.kind in ("commit", "push"):
        return "@code"
    return f"@{runner.kind}{'-part' if runner.only else ''}"
