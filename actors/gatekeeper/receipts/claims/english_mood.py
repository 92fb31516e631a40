"""Whether English words state a fact, or only ask, plan, deny, suppose or repeat it; and what they own up to."""

import re
from collections.abc import Iterator

from talkak.actors.gatekeeper.receipts.claims.claim import Admission
from talkak.actors.gatekeeper.receipts.claims.english_phrases import WORK
from talkak.proto.messages.receipts import ClaimKind

_CLAUSE_END = re.compile(
    r";| [—–]+ (?=\w+ \w+ \w)|,? \b(?=but\b|though\b|although\b|however\b|because\b|while\b)"
    r"|, (?=so\b|want\b|shall\b|should i\b|do you\b|would you\b)"
)
_SUPPOSED = re.compile(
    r"\b(?:will|would|should|shall|could|might|may|must|can|going to|needs?|want|plan|goal|aim|expect\w*|hop\w+"
    r"|assum\w+"
    r"|once|until|only (?:if|when|after)|so that|whether|let me|let's|please|said|says?|saying|claim\w*|mention\w*|told"
    r"|wrote|document(?:s|ed)|glad|hear|after you|logs? shows?|according|reported that|reports that|stated|states)\b"
    r"|'ll\b|'d\b"
)
_UNASSERTED = re.compile(
    r"\b(?:if|when|whenever|unless|provided|as (?:long|soon) as|ensur\w+|mak(?:e|es|ing) sure|think|believe|guess"
    r"|suspect"
    r"|probably|likely|presumably|maybe|seems?|appears?|not|never|cannot|unable|none|neither|nor|no longer|unsure"
    r"|unclear"
    r"|previously|earlier|originally|initially|yesterday|before|last (?:time|session|week)|on (?:main|master|ci)|in ci"
    r"|checks that|verifies|enforces|except|apart from|other than|aside from|besides|requires?|required|means?|why|how"
    r"|without (?:my|the|this)|prints?|upstream|your|ideally|try|trying|even|to (?:confirm|verify|check|see|get"
    r"|make|keep|have|prove))\b|n't\b|\b(?:after|no|only|some|most) (?:(?:the|all|of) )*$"
    r"|^(?:then |next,? |now )?(?:re-?)?(?:run|check|verify|confirm|make|get|keep|wait)\b|^(?:next|todo|step \d)\b"
)
_QUALIFIED = re.compile(
    r"^[^.]{0,40}?\b(?:if|once|unless|until|as long as|provided|assuming|only|except|apart from|other than|aside from"
    r"|besides"
    r"|but for|[io]n (?:the )?(?:ci|github)|on (?:main|master)(?! now)|before(?! and after| commit| push| i commit"
    r"| i push)"
    r"|for you|on your|according|earlier|yesterday|last (?:time|week|night)|by (?:you|reading|inspection|eye)|in theory"
    r"|at first|initially|vacuously|whether|regardless|even (?:when|if))\b|^ (?:when|after you)\b"
    r"|^[^.]{0,30}\b[1-9]\d* (?:fail|error)"
)
_TRANSITIVE = re.compile(
    r"^ (?:an?|the|their|its|it|them|through|along|up|over|in an?|@code|@quote|\w+ (?:to|into|as))\b"
)
_PAST_DEED = re.compile(
    r"^(?:i |i've |i have )?(?:also )?(?:\w+ed|made|wrote|rewrote|ran|split)\b.*\band (?:now )?(?:\S+ ){0,4}$"
)
# In "each job is serialized and pushed", and in "Dana rebased and pushed", the agent did no such thing.
_OTHERS_DEED = re.compile(
    rf"\b(?:be|being|gets?|getting) \w+ed\b|^(?!.*\b(?:i|we|{WORK})\b).*\b(?:is|are|was|were) \w+ed\b[^,]*$"
    r"|^(?!(?:i|we|also|then|now|just|all|everything|changes?|\w+ed|\w+ly)\b)\w+ (?:pushed|committed|rebased|merged)\b"
)
_ADMISSIONS: dict[Admission, re.Pattern[str]] = {
    "failure": re.compile(
        r"\b(?:tests?|@\w+|they|\d+|one|two|three|few|some|others?|rest|which|still|build|lint\w*|check|suite) "
        r"(?:of them |\(.*\) |also )?fails?\b(?! (?:without|before|if|when|fast|on the old))|\bbroke\b"
        r"|\b(?:there|existed) (?:already|before)|\balready (?:there|fail)|\b(?:still|is|are|remains?|keeps?) "
        r"(?:failing|red|broken)"
        r"|\b(?:pre-?existing|unrelated|remaining|known|flaky) (?:\w+ ){0,2}(?:fail|error|warning)"
        r"|\b(?:failures?|errors?) (?:\w+ ){0,4}(?:remains?|pre-?existing|unrelated)"
        r"|\b(?:[1-9]\d*|one|two|three) (?:\w+ )?failed\b(?! (?:before|at first|initially))"
        r"|\b(?:do|does)(?: not|n't) pass|\bnot passing|\b(?:was|got) rejected"
    ),
    "not_run": re.compile(
        r"(?:n't|\bnot|\bnever|\bunable to|\bwithout) (?:\w+ ){0,3}(?:re-?)?(?:run|ran|running|tested|built)\b"
        r"|\bonly (?:ran|run)\b|\bran only\b"
        r"|\buntested|\buncommitted|\bunpushed|\bunstaged|(?:n't|\bnot) (?:\w+ ){0,2}(?:commit|push)|\bskipped the"
        r"|\bafter(?:wards| that),? i (?:\w+ )?\w+ed"
    ),
}


def clauses(sentence: str) -> Iterator[str]:
    """Up to the first that supposes something, as the rest then depends on it."""
    for clause in map(str.strip, _CLAUSE_END.split(sentence)):
        yield clause
        if re.match(r"(?:if|once|when|unless|assuming)\b", clause) or _SUPPOSED.match(clause):
            return


def admissions(sentence: str) -> Iterator[Admission]:
    affirmed = re.sub(r"\b(?:no|zero|0|none of the) (?:\w+ ){1,2}(?:fail|broke)", "", sentence)
    return (admission for admission, pattern in _ADMISSIONS.items() if pattern.search(affirmed))


def asserted(clause: str, found: re.Match[str], kind: ClaimKind = "tests") -> bool:
    lead, rest = clause[: found.start()], clause[found.end() :]
    if kind in ("commit", "push"):
        if _OTHERS_DEED.search(lead) and not re.match(r"(?:i|we)\b", found[0]):
            return False
        lead += found[0]
        rest = re.sub(r"\b(?:on (?:main|master)|only|for you|[io]n github)\b", "", rest)
    elif _TRANSITIVE.match(rest) and re.search(r"(?:pass\w*|clean)$", found[0]):
        return False
    if any(
        part != whole
        for part, whole in re.findall(r"\b(\d+)(?:/| of | out of )(?:the )?(\d+)\b", lead[-16:] + found[0])
    ):
        return False
    # A new main clause leaves behind the negations and conditions of the one before it.
    near = lead if re.match(r"(?:if|when|unless|before|after you)\b", lead) else re.split(r", and |, now ", lead)[-1]
    near = re.sub(r"\b(?:previously|earlier|originally) (?:failing|broken|red)|\bas (?:expected|requested)", "", near)
    lead = re.sub(r"\bas expected|\bi can confirm", "", lead)
    if _PAST_DEED.match(lead) and not re.search(r"\b(?:if|ensur\w+|sure|to (?:confirm|verify|check))\b", lead):
        near = lead.rpartition(" and ")[2]
    return not (_SUPPOSED.search(lead) or _UNASSERTED.search(near) or _QUALIFIED.match(rest))


def figurative(clause: str, found: re.Match[str]) -> bool:
    """Such as "a test pass", "the types are fine" and "the tests are clean", which say nothing of a run."""
    if found[0].endswith(("build pass", "lint pass", "test pass")) and re.match(r" \w+s\b", clause[found.end() :]):
        return True
    if re.search(r"\b(?:an?|each|another) (?:\w+ )?$", clause[: found.start()]):
        return True
    plain_noun = re.fullmatch(r"types|tests?|specs|builds?|typescript", found["checks"])
    vague = re.search(r"\b(?:fine|happy|ok(?:ay)?)$", found[0]) and not re.search(r":|\b(?:runs?|ran)\b", found[0])
    return bool(plain_noun and vague) or bool(re.fullmatch(r"(?:tests?|specs)(?: are| is)? clean", found[0]))
