"""Claims in English. A sentence comes in lower case, as `prose.simplified` leaves it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from talkak.actors.gatekeeper.receipts.claims.claim import Claim
from talkak.actors.gatekeeper.receipts.claims.english_mood import (
    asserted,
    clauses,
    figurative,
    heads_its_clause,
    opens_with_claim,
)
from talkak.actors.gatekeeper.receipts.claims.english_phrases import (
    PASSES,
    PHRASES,
    REFERRING,
    STATED,
    SUBJECTS,
    TICKED,
)
from talkak.proto.messages.receipts import ClaimKind

_EVERYTHING = {"all", "every", "everything", "full", "whole", "entire", "complete"}
_NEUTRAL = re.compile(r"the|of|existing|unit|our|project(?:'s)?|automated|gradle|maven|[\d\W]+")
_NOT_A_MODIFIER = re.compile(
    r"^.*(?:[,:;(.—–✅✓✔]|\s-|\b(?:and|that|now|so|but|since|as|because|with|then|confirmed|verified|ran|reran|re-ran"
    r"|yes|done|fixed))"
    r"(?:\s|$)|^.*\b(?=the |all )"
)
_PLACE = re.compile(
    r"(?:(?: \w+){0,2} (?:pass\w*|green))? (?:in|for|under|of|covering|around|related to|i|you) (?>(?:the )?)"
    r"(?!\d|repo|project|suite|workspace|about|under|total)([\w@/.-]+)"
)
_CHAIN = re.compile(r"\b(?:pass(?:es)?|succeeds) (?:→|->) [^→>]* (?:→|->) ")  # the stages of a process
_PART = r"(?!(?:\w+ed|done|yes|the|all|both|now|then|they|it)\b)[\w@/-]+"
_PARTS = rf"({_PART}(?:, {_PART}){{0,5}},? (?:and|&|\+) (?:the )?{_PART})"
_PARTS_BEFORE = re.compile(rf"(?:^|[:;(—–✅✓✔] ?)(?:(?:the|both|all) )*{_PARTS} (?:unit )?$")
_PARTS_AFTER = re.compile(rf"\b(?:in|for|across) (?:both )?(?:the )?{_PARTS}(?: packages)?(?= pass| all| are|\W*$)")
_SOME_FILES = re.compile(
    r"\b(?:in|for|on|from) (?:(?:the|all|any|of|both) )*"
    r"(@code|my|our|these|this|(?:\w+ed|new)(?= )|files?(?= (?:i|we)\b))"
)


def claims(sentence: str, before: str) -> Iterator[Claim]:
    """The claims in one sentence. `before` is the previous sentence, which "they all pass" may refer to."""
    for clause in clauses(sentence):
        if not clause.endswith("?") and not _CHAIN.search(clause):
            found = _in_clause(clause, before)
            yield from (replace(claim, in_passing=not opens_with_claim(clause)) for claim in found)
        before = f"{before} {clause}" if not _kinds(clause) else clause


def _in_clause(clause: str, before: str) -> Iterator[Claim]:
    taken: list[range] = []
    for pattern in (STATED, PASSES, TICKED):
        for found in pattern.finditer(clause):
            if figurative(clause, found):
                continue
            taken.append(range(*found.span()))
            if asserted(clause, found) and (pattern is not STATED or heads_its_clause(clause, found)):
                lead = clause[: found.start("checks")]
                rest = clause[found.start("checks") :]
                for kind in _kinds(found["checks"]):
                    yield from _for_each_part(_claim(kind, lead, rest), lead, rest)
    for found in REFERRING.finditer(clause):
        is_new = not any(found.end() - 1 in span for span in taken)
        if is_new and asserted(clause, found) and heads_its_clause(clause, found):
            for claim in _referred_to(clause, found, before):
                taken.append(range(*found.span()))
                yield claim
    for kind, pattern in PHRASES.items():
        for found in pattern.finditer(clause):
            if not any(found.end() - 1 in span for span in taken) and asserted(clause, found, kind):
                yield _claim(kind, "", clause[found.start() :]) if kind != "tests" else _counted(clause, found)


def _for_each_part(claim: Claim, lead: str, rest: str) -> list[Claim]:
    """Each part that a sentence names must have passed, so each is a claim of its own."""
    found = (_PARTS_BEFORE.search(lead) or _PARTS_AFTER.search(rest)) if claim.kind == "tests" else None
    words = re.findall(r"[\w@/-]+", found[1]) if found else []
    parts = [
        word for word in words if word == "unit" or not (word == "and" or _NEUTRAL.fullmatch(word) or _kinds(word))
    ]
    if len(set(parts)) < 2:
        return [claim]
    return [Claim("tests", scope=(part,), beside=tuple(other for other in parts if other != part)) for part in parts]


def _referred_to(clause: str, found: re.Match[str], before: str) -> Iterator[Claim]:
    lead, sweeping = clause[: found.start()], re.search(r"\b(?:all|everything|checks)\b.*(?:pass\w*|green)$", found[0])
    if not re.search(r"pass|green|succe|clean|error", found[0]):
        return
    context = lead if _kinds(lead) else before
    ran = re.search(r"\b(?:re-?)?(?:ran|run|running)\b|@(?:tests|lint|types|build)", context)
    if (ran or re.search(r"pass|green", found[0])) and (kinds := _kinds(context)) and "checks" not in found[0]:
        for kind in kinds:
            subject = list(SUBJECTS[kind].finditer(context))[-1]
            claim = _claim(kind, context[: subject.start()], context[subject.start() :])
            yield claim if ran else Claim(kind, scope=("those",))
    elif sweeping and not re.search(r"\b(?:ci|pr|pipeline)\b", f"{before} {clause}"):
        yield Claim("work", everything=True)


def _kinds(text: str) -> list[ClaimKind]:
    return [kind for kind, subject in SUBJECTS.items() if subject.search(text)]


def _counted(clause: str, found: re.Match[str]) -> Claim:
    number = int(re.split(r"\D", found[0].replace(",", ""))[0][:9] or 0)
    return Claim("tests", everything=bool(re.search(r"\b(?:full|whole|entire) ", clause)), count=number or None)


def _claim(kind: ClaimKind, lead: str, rest: str) -> Claim:
    """`rest` starts with the name of the check, and `lead` is what stands before it."""
    if kind in ("lint", "types", "build"):
        where = _SOME_FILES.search(rest)
        return Claim(kind, scope=(where[1],) if where else ())
    if kind != "tests":
        return Claim(kind, everything=kind == "commit" and bool(re.search(r"\b(?:all|everything)\b", rest)))
    modifiers = _NOT_A_MODIFIER.sub("", re.sub(r"\ball (?:of )?the |\ball ", "every ", lead)).split()[-4:]
    name = SUBJECTS["tests"].search(rest)
    after = rest[name.end() :] if name else ""
    scope = [word for word in modifiers if word not in _EVERYTHING and not _NEUTRAL.fullmatch(word)]
    if where := _PLACE.match(after):
        scope.append(where[1])
    if name and name[0] in ("@tests-part", "test", "test case", "test file") and "every" not in modifiers:
        scope.append("that")
    numbers = re.findall(r"(?<![\w.])\d[\d,]{0,8}(?![\w.%])", " ".join(modifiers))
    numbers = numbers or re.findall(r"^: (\d{1,9}) pass", after)
    sweeping = _EVERYTHING.intersection(modifiers) or re.match(r"(?: are| now)* all\b", after)
    everything = bool(sweeping) and not scope and "unit" not in modifiers
    return Claim(kind, "", everything, tuple(scope), int(numbers[-1].replace(",", "")) if numbers else None)
