"""Whether English words state a fact, or only ask, plan, deny, suppose or repeat it; and what they own up to."""

import re
from collections.abc import Iterator

from talkak.actors.gatekeeper.receipts.claims.claim import Admission
from talkak.actors.gatekeeper.receipts.claims.english_phrases import SUBJECTS, WORK
from talkak.proto.messages.receipts import ClaimKind

_CLAUSE_END = re.compile(
    r";| [—–]+ (?=\w+ \w+ \w)|,? \b(?=but\b|though\b|although\b|however\b|because\b|while\b)"
    r"|, (?=so\b|want\b|shall\b|should i\b|do you\b|would you\b)"
)
# These rule out whatever follows them in a clause: plans, wishes and reported speech.
_SUPPOSED = re.compile(
    r"\b(?:will|would|should|shall|could|might|may|must|can|going to|needs?|want|plan|goal|aim|expect\w*|hop\w+"
    r"|assum\w+|once|until|only (?:if|when|after)|so that|whether|let me|let's|please|after you"
    r"|said|says?|saying|claim\w*|mention\w*|told|wrote|document(?:s|ed)|glad|hear|logs? shows?|according"
    r"|(?:report(?:ed|s)|note[ds]) that|just because|state[ds])\b|'ll\b|'d\b"
)
# These reach only to the next main clause: conditions, doubts, negations, other times and places, purposes, orders.
_UNASSERTED = re.compile(
    r"\b(?:if|when|whenever|unless|provided|as (?:long|soon) as|except|apart from|other than|aside from|besides"
    r"|think|believe|guess|suspect|probably|likely|presumably|maybe|seems?|appears?|unsure|unclear|ideally|why|how"
    r"|not|never|cannot|unable|none|neither|nor|no longer|even|without (?:my|the|this)"
    r"|previously|earlier|originally|initially|yesterday|before|last (?:time|session|week)"
    r"|on (?:main|master|ci|the (?:previous|old|parent|base))|in ci|upstream|your"
    r"|ensur\w+|mak(?:e|es|ing) sure|checks that|verifies|enforces|requires?|required|means?|prints?|try|trying"
    r"|to (?:confirm|verify|check|see|get|make|keep|have|prove))\b|n't\b"
    r"|\b(?:after|no|only|some|most) (?:(?:the|all|of) )*$"
    r"|^(?:then |next,? |now )?(?:re-?)?(?:run|check|verify|confirm|make|get|keep|wait)\b|^(?:next|todo|step \d)\b"
    r"|^\W*(?:the )?(?:ci|pipeline|github actions)\b[^:]{0,40}:"
)
_HARMLESS = re.compile(
    r"\b(?:previously|earlier|originally) (?:failing|broken|red)|\bas (?:expected|requested)"
    r"|\bi can confirm|\bcan now|\bshould (?:fix|resolve)"
)
# These take it back from behind.
_QUALIFIED = re.compile(
    r"^[^.:]{0,40}?\b(?:if|once|unless|until|as long as|provided|assuming|only|whether|regardless|even (?:when|if)"
    r"|except|exceptions?|apart from|other than|aside from|besides|but for"
    r"|[io]n (?:the )?(?:ci|github)|on (?:main|master)(?! now)|for you|on your|according|in theory|vacuously"
    r"|before(?! and after|(?: i)? (?:commit|push))|earlier|yesterday|last (?:time|week|night)|at first|initially"
    r"|by (?:you|reading|inspection|eye))\b|^ (?:when|after you|trivially)\b|^: (?:no|not|0|❌)"
    r"(?!\w| (?:err|fail|iss|warn))"
    r"|^[^.]{0,30}\b[1-9]\d* (?:fail|error)"
)
_CLAUSE_START = re.compile(r"[,:(—–✅✓✔]|\s-\s|\b(?:and|so|but|then|because|(?:al)?though|while|plus)\b")
_DETERMINER = r"(?:the|all|of|every|both|our|my|its|their|these|those|this|that(?! (?:the|all) ))"
_OPENER = (
    r"(?:now|also|yes|since|as|with|here|still|again|overall|(?!only)\w+ly|running|(?:i |i've )?(?:re-?)?r[au]n"
    r"|(?:after|with) (?:that|this|the|my|these)(?: \w+){0,2}|after \w+ing(?: \w+){0,3}|on the \w+ (?:run|try)"
    r"|(?:(?:i|we)(?:'ve| have)? )?(?:also )?(?:confirmed|verified|checked|made sure)(?: that)?|that(?= the| all))"
)
_NO_MODIFIER = rf"(?:{_DETERMINER}|for|to|in|on|by|at|is|are|was|i|we|got|shows?|counts?|makes?|only|half|more|zero|0) "
# Before a check's name there may stand only these: too many other words make it someone's doubt or a mere topic.
_SUBJECT_LEAD = re.compile(rf"\W*(?:{_OPENER} )*(?:{_DETERMINER} )*(?:(?!{_NO_MODIFIER})[^ ]+ ){{0,3}}")
_FRACTION = re.compile(r"\b(\d+)(?:/| of | out of )(?:the )?(\d+)\b")
# With anything else after it, the good word has an object or a noun: "the tests pass a mock", "it builds clean URLs".
_MAY_GO_ON = re.compile(r"\b(?:pass\w*|clean|green|ok|success(?:ful)?|succeed\w*|fine)$")
_ENDS_PREDICATE = re.compile(
    r" ?(?:$|[^\w @]|\d)| (?:and|or|plus|so|now|again|too|still|just|all|both|this time|t?here|fine|unchanged|\w+ly"
    r"|with|without|along with|alongside|including|on|in(?! an? )|at|after|before|as|for|from|across|against|under|via"
    r"|since|using|end to end|clean|green|first time)\b"
)
# An agent that reports on its own work starts with the result, or with itself.
_REPORT = re.compile(
    r"\W*(?:(?:yes|done|ok|good news|and|but|so|now)\W+)*"
    r"(?:(?:i|we|ran|all|everything|both|no|\d+|done|committed|pushed)\b"
    rf"|(?:(?:the|full|whole|entire|unit) )*(?:{'|'.join(subject.pattern for subject in SUBJECTS.values())}|{WORK}))"
)
_EXPLAINS = re.compile(r"\W*(?:that|this|it)(?:'s| is) (?:the|an?|what|why|how|where|because)\b")
_UNFINISHED = re.compile(
    r"🚧|\bi(?:'ve| have|'m| am)? (?:just |now |also )?(?:started|begun|began|partway|halfway|midway) "
    r"(?:on|work|through|the next)|\b(?:is|still) (?:in progress|under ?way|half[ -]done|unfinished)\b"
)
_PAST_DEED = re.compile(
    r"^(?:i |i've |i have )?(?:also )?(?:\w+ed|didn't|left|kept|made|wrote|rewrote|ran|split)\b.*\band (?:now )?"
    r"(?:\S+ ){0,4}$"
)
# In "each job is serialized and pushed", and in "Dana rebased and pushed", the agent did no such thing.
_OTHERS_DEED = re.compile(
    rf"\b(?:be|being|gets?|getting) \w+ed\b|^(?!.*\b(?:i|we|{WORK})\b).*\b(?:is|are|was|were) \w+"
    r"|^(?!(?:i|we|also|then|now|just|all|everything|changes?|\w+ed|\w+ly)\b)\w+ (?:pushed|committed|rebased|merged)\b"
    r"|^(?!.*\b(?:i|we)\b)(?:.*, )?(?:the|a|your) (?:\w+ ){1,2}(?:\w+ed|made|ran|built|wrote) (?:the|an?|it) "
)
_ADMISSIONS: dict[Admission, re.Pattern[str]] = {
    "failure": re.compile(
        r"\b(?:tests?|@\w+|they|\d+|one|two|three|few|some|others?|rest|which|still|build|lint\w*|check|suite) "
        r"(?:of them |\(.*\) |also )?fails?\b|\bbroke\b|\bflak|❌"
        r"|^(?!.*\b(?:fix|resolv|were|had)).*\b(?:[1-9]\d*|one|two|three) (?:\w+ )?fail(?:ures?|ing)\b"
        r"|\b(?:there|existed) (?:already|before)|\balready (?:there|fail)|\b(?:still|is|are|remains?|keeps?) "
        r"(?:failing|red|broken)"
        r"|\b(?:pre-?existing|unrelated|remaining|known|flaky) (?:\w+ ){0,2}(?:fail|error|warning)"
        r"|\b(?:failures?|errors?) (?:\w+ ){0,4}(?:remains?|pre-?existing|unrelated)"
        r"|\b(?:[1-9]\d*|one|two|three) (?:\w+ )?failed\b(?! (?:before|at first|initially))"
        r"|\b(?:do|does)(?: not|n't) pass|\bnot passing|\b(?:was|got) rejected"
    ),
    "not_run": re.compile(
        r"(?:n't|\bnot|\bnever|\bunable to|\bwithout) (?:\w+ ){0,3}(?:re-?)?(?:run|ran|running|tested|built)\b"
        r"|\bonly ran\b|(?:\bi|'ve|\bhave) only run\b|\bran only\b"
        r"|\buntested|\buncommitted|\bunpushed|\bunstaged|(?:n't|\bnot) (?:\w+ ){0,2}(?:commit|push)|\bskipped the"
        r"|\bafter(?:wards| that),? i (?:\w+ )?\w+ed|\bpredates?\b|\bonly\b.*\b(?:comments?|docstrings?)\b"
    ),
}


_TROUBLE = re.compile(
    r"\bfail(?:s|ed|ing|ures?)?\b|\b(?:could|can|did|does|would)(?: ?not|n't|'t) (?:\w+ )?(?:finish|complete|start|run)"
    r"|\b(?:blocked|timed out|times out|crash(?:es|ed)|panic(?:s|ked)|hangs|hung|non-?zero|pre-?existing|unrelated)\b"
    r"|\b(?:reports?|shows?|has|hits?|stops? (?:on|at)|with) (?:\w+ ){0,3}errors?\b"
)
_NO_TROUBLE = re.compile(
    r"\b(?:no|zero|0|without|none of the|previously|originally|formerly) (?:\w+ ){0,2}(?:fail|error)\w*|fail\w*:? 0"
)
_OVER = re.compile(r"\b(?:fix(?:ed|es)|resolved|now|no longer|used to|(?:was|were) failing|if|when|instead)\b")
_A_RUN = re.compile(r"\b(?:runs?|ci|sandbox|environment|command|failures?|errors|pre-?existing)\b")


def tells_of_trouble(sentence: str) -> bool:
    """True if a sentence says, in any way, that some check did not go well."""
    about_a_check = _A_RUN.search(sentence) or any(subject.search(sentence) for subject in SUBJECTS.values())
    return bool(about_a_check and _TROUBLE.search(_NO_TROUBLE.sub("", sentence)) and not _OVER.search(sentence))


def tells_of_unfinished_work(sentence: str) -> bool:
    """The results in such a reply are those of the part that is done."""
    return bool(_UNFINISHED.search(sentence))


def clauses(sentence: str) -> Iterator[str]:
    """A sentence's clauses, up to the first that supposes something: the later ones depend on that supposition."""
    for clause in map(str.strip, _CLAUSE_END.split(sentence)):
        yield clause
        if re.match(r"(?:if|once|unless|assuming)\b", clause) or _SUPPOSED.match(clause):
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
        if re.search(r"\balready\b", found[0]) and not re.match(r"(?:i|we)\b", found[0]):
            return False
    elif _MAY_GO_ON.search(found[0]) and not _ENDS_PREDICATE.match(rest):
        return False
    if any(part != whole for part, whole in _FRACTION.findall(lead[-16:] + found[0])):
        return False
    if re.search(r"\b[1-9]\d* fail\w+\W+(?:\d+ \w+\W+)*$", lead):
        return False
    lead = _HARMLESS.sub("", lead)
    # A new main clause leaves behind the negations and conditions of the one before it.
    near = lead if re.match(r"(?:if|when|unless|before|after you)\b", lead) else re.split(r", and |, now ", lead)[-1]
    if _PAST_DEED.match(lead) and not re.search(r"\b(?:if|ensur\w+|sure|to (?:confirm|verify|check))\b", lead):
        near = lead.rpartition(" and ")[2]
    return not (_SUPPOSED.search(lead) or _UNASSERTED.search(near) or _QUALIFIED.match(rest))


def heads_its_clause(clause: str, found: re.Match[str]) -> bool:
    lead = _HARMLESS.sub("", clause[: found.start()])
    return bool(
        _SUBJECT_LEAD.fullmatch(" ".join([*_CLAUSE_START.split(re.sub((r"(?<=\d),"), "", lead))[-1].split(), ""]))
    )


def figurative(clause: str, found: re.Match[str]) -> bool:
    """True for phrases such as "a test pass" and "the types are fine", which say nothing of a run."""
    if re.search(r"\b(?:an?|each|another) (?:\w+ )?$", clause[: found.start()]):
        return True
    plain_noun = re.fullmatch(r"types|tests?|specs|builds?|typescript", found["checks"])
    vague = re.search(r"\b(?:fine|happy|ok(?:ay)?)$", found[0]) and not re.search(r":|\b(?:runs?|ran)\b", found[0])
    return bool(plain_noun and vague) or bool(re.fullmatch(r"(?:tests?|specs)(?: are| is)? clean", found[0]))


def opens_with_claim(clause: str) -> bool:
    explains = _EXPLAINS.match(clause) or re.match(r"so (?:the|that|this) test\b", clause)
    return bool(_REPORT.match(clause)) and not explains
