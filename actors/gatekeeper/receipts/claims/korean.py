"""Claims in Korean, where the ending of the verb tells a fact from a plan, a condition or a question."""

import re
from collections.abc import Iterator
from dataclasses import replace

from talkak.actors.gatekeeper.receipts.claims.claim import TOOLS, Admission, Claim
from talkak.proto.messages.receipts import ClaimKind

_NOUNS: dict[ClaimKind, str] = {
    "tests": r"테스트(?: ?(?:스위트|케이스))?",
    "lint": r"(?:린트|린터|린팅|lint)(?: ?(?:검사|체크))?",
    "types": r"타입 ?(?:체크|검사|체킹)|type ?check|타입(?= ?(?:오류|에러))",
    "build": r"빌드|컴파일|build",
}
SUBJECTS = {kind: re.compile(rf"(?<![a-z_/])(?:{TOOLS[kind]}|{_NOUNS[kind]})") for kind in _NOUNS}

_CHECK = "(?:" + "|".join(subject.pattern for subject in SUBJECTS.values()) + r")(?: ?\([^()]{1,60}\))?"
_COUNT = r"\d[\d,]*+(?:/\d++)? ?(?:개|건)?"
_FILLER = (
    r"(?:[:,→—✅-]|[은는이가도을를들의]|까지|역시|모두|전부|전체|다|총|이제|다시|여전히|그대로|잘|정상(?:적으로)?"
    r"|성공적으로|깨끗하게|깔끔하게"
    rf"|{_COUNT}(?: ?중)?|(?:문제|이상|오류|에러|경고|실패) ?없이|(?:재?실행|수행|검사)(?:한|해 ?본)?|돌린|돌려서?"
    rf"|실행(?:해서?|하여)|돌려 ?본|결과|(?:로컬)?에서|기준|\([^()]{{1,60}}\))"
)
_GOOD = (
    r"(?:통과|성공|(?<=적으로 )완료|(?<=빌드 )완료|(?<=잘 )(?=됩)|패스|그린|초록불?|클린|깨끗|깔끔|정상|pass(?:ed)?|ok"
    r"|(?:오류|에러|경고|문제|이상|실패)(?:[나와과] (?:오류|에러|경고))?[은는이가도]? ?(?:하나도 |전혀 )?"
    r"(?:없|0 ?[건개]))"
)
# Endings that state a fact. Whatever else follows the stem, such as -면, -도록, -는지 or -지 않-, does not.
_PAST = (
    r"(?:했|하였|됐|되었|마쳤|끝냈|끝났|었|였|이었|시켰|해 ?(?:두었|뒀|놓았|놨))(?:습니다|어요|어|다|음|네요|고|으며"
    r"|지만|으나|는데|으니|으므로|구요|고요)"
)
_PRESENT = (
    r"(?:합니다|됩니다|입니다|습니다|해요|돼요|어요|이에요|예요|한다|된다|하네요|하니|하므로|함|됨|음"
    r"|(?:하|되|이)?(?:고|며|지만)|(?:하|되)고 있습니다)"
)
_FACT = rf"(?:(?:{_PAST}|{_PRESENT})(?![가-힣])|(?= ?(?:$|[^\w\s]|및|\d)))"
_CONFIRMED = r"(?:(?:하는|되는|한|된|는) (?:것|걸)|함|됨|음)?(?:을|를|도|까지)? ?(?:확인|완료)(?: 완료)?"
_ENDING = rf"(?:{_CONFIRMED}| 상태|(?<=[a-z]) )?{_FACT}"
_AND = rf"(?: ?{_COUNT})?(?:[와과,·/]|이?랑|하고| 및|, 그리고| ?[+&]) ?(?:전체 |모든 |단위 )?"
_STATED = re.compile(rf"{_CHECK}(?:{_AND}{_CHECK}){{0,5}}(?: ?{_FILLER}){{0,8}} ?{_GOOD}{_ENDING}")
_REFERRING = re.compile(rf"(?:모두|전부|둘 다|{_COUNT}[가이]?)(?: ?{_FILLER}){{0,3}} ?(?:통과|성공){_ENDING}")
_AND_THEN = r"(?:(?:[와과,·/]|하고|한 뒤| 후| 및) ?(?:\S+ ){0,3}?(?:푸시|푸쉬|push))?"
_DID = rf"(?:[을를도은는]|까지)? ?(?:모두 )?(?:(?:완료|성공){_FACT}|{_PAST}(?![가-힣])|함|됨|되어 있습니다)"
_PHRASES: dict[ClaimKind, re.Pattern[str]] = {
    "commit": re.compile(rf"(?:커밋|commit){_AND_THEN}{_DID}|커밋을 (?:만들|생성){_PAST}"),
    "push": re.compile(rf"(?:푸시|푸쉬|push){_DID}"),
    "build": re.compile(rf"(?:정상적으로|성공적으로|(?:문제|오류|에러) ?없이) (?:빌드|컴파일)(?:{_PAST}|됩니다|됨)"),
    "work": re.compile(
        r"(?:(?:완료|구현|수정|작업)(?:[와과,]|하고|했고| 및| 후)? ?(?:동작 )?(?:검증|테스트)"
        r"|테스트(?=까지)|(?:동작 확인|검증)(?=까지|[을도]? ?완료|[을도] (?:모두 )?마))"
        rf"(?:[을를도이]|까지)? ?(?:모두 )?(?:완료{_FACT}|{_PAST})|정상(?:적으로)? ?[동작]{{2}}(?:하는 것)?"
        rf"(?:을|까지)? 확인{_PAST}"
    ),
}

_CLAUSE_END = re.compile(r"(?<=지만|으나|는데|으니|므로|으며|했고|었고|됐고|렸고|였고|쳤고|니다|보니|하니),? |; | — ")
_SUPPOSED = re.compile(
    r"면(?![가-힣])|겠|예정|계획|것입니다|겁니다|거예요|것 같|것으로|듯|[세까나]요|[다라]고|[다라]는|[어해여돼]야|필요"
    r"|남은|목표|조건|는지|도록|게요|려고|[한된] \S+만 "
)
_WHENEVER = re.compile(r"(?<!화)면(?![가-힣])|경우|때[만는]? |[어해여돼]야 ")
_ELSEWHERE = re.compile(
    r"(?:수정|변경|작업) 전|이전에|예전|어제|지난|원래|아까|기존에는|ci|말씀|따르면|제외|빼고|외에|일부|대부분|나머지"
    r"|님이|아마|로그[를에]|브랜치에서는|[주하]신 "
)
_NOT_YET = re.compile(
    r"^ ?(?:여부|시|후|전|뒤|나[서면]|못|안|불가|실패|대기|처리|메시지|로그|알림|\S*(?:율|률))(?![가-힣]{2})"
    r"|^:? ?(?:0 ?[개건]|아니|x\b|❌)|^[^.]{0,15}[1-9]\d* ?[개건]? ?실패"
)
_REPORT = re.compile(rf"{_PAST}|모[든두]|전부|^\W*{_CHECK}\S* ?\S+\W*$")
_EVERYTHING = re.compile(r"모든|모두|전체|전부|(?<![가-힣])다 ")
_NEUTRAL = re.compile(
    rf"모든|전체|기존|이제|현재|총|결과|후|뒤|그리고|단위|유닛|프로젝트|[^\w@]+|{_COUNT}의?"
    r"|.*(?:[고며서,:]|[은는을를도에]|으?로)"
)
_ADMISSIONS: dict[Admission, re.Pattern[str]] = {
    "failure": re.compile(
        r"실패(?:합니다|하고 있|해요|함|했습니다|했지만|하지만|하는데|하며|입니다|가 남| ?중| 상태"
        r"|[는가] .*(?:기존|무관))|(?:여전히|아직) .{0,20}(?:실패|오류|에러)|[1-9]\d* ?[개건][은는가이]? 실패"
        r"(?!하던|했던)|남아 ?있|깨[집져졌진]|❌|거부|통과하지 (?:못|않)"
    ),
    "not_run": re.compile(
        r"(?:실행|돌리|돌려 ?보|확인|검증|커밋|푸시)\S{0,3} ?(?:하지 )?(?:못|않|안 )|만 (?:실행|돌)|미실행|안 돌|못 돌"
    ),
}


def claims(sentence: str, before: str) -> Iterator[Claim]:
    """The claims in one sentence. `before` is the previous sentence, which "모두 통과" may refer to."""
    for clause in _CLAUSE_END.split(sentence):
        if not clause.endswith("?"):
            in_passing = not _REPORT.search(clause)
            yield from (replace(claim, in_passing=in_passing) for claim in _in_clause(clause, before))
        before = clause if _kinds(clause) else before


def admissions(sentence: str) -> Iterator[Admission]:
    return (admission for admission, pattern in _ADMISSIONS.items() if pattern.search(sentence))


def _in_clause(clause: str, before: str) -> Iterator[Claim]:
    stated = list(_STATED.finditer(clause))
    for found in stated:
        if _asserted(clause, found):
            yield from (_claim(kind, clause[: found.start()], found[0]) for kind in _kinds(found[0]))
    if not stated and (referring := _REFERRING.search(clause)) and _asserted(clause, referring):
        context = clause[: referring.start()] if _kinds(clause[: referring.start()]) else before
        for kind in _kinds(context):
            subject = list(SUBJECTS[kind].finditer(context))[-1]
            ran = re.search(r"실행|돌[려렸리린]", context)
            yield _claim(kind, context[: subject.start()], subject[0]) if ran else Claim(kind, scope=("those",))
    for kind, pattern in _PHRASES.items():
        if any(_asserted(clause, found) for found in pattern.finditer(clause)):
            yield Claim(kind)


def _asserted(clause: str, found: re.Match[str]) -> bool:
    lead, rest = clause[: found.start()], clause[found.end() :]
    if any(part != whole for part, whole in re.findall(r"(\d+) ?[개건]?(?:/| ?중 )(\d+)", found[0])):
        return False
    describes_behaviour = _WHENEVER.search(lead) and not re.search(_PAST, found[0])
    return not (describes_behaviour or _ELSEWHERE.search(lead) or _SUPPOSED.search(rest) or _NOT_YET.match(rest))


def _kinds(text: str) -> list[ClaimKind]:
    return [kind for kind, subject in SUBJECTS.items() if subject.search(text)]


def _claim(kind: ClaimKind, lead: str, said: str) -> Claim:
    if kind != "tests":
        return Claim(kind)
    words = lead.split()[-2:]
    # "로그인 관련 모든 테스트" is narrowed by the word before 모든.
    modifier = words[0] if len(words) == 2 and words[1] == "모든" else "".join(words[-1:])
    narrowed = modifier and not _NEUTRAL.fullmatch(modifier)
    scope = (modifier,) if narrowed else ("that",) if "@tests-part" in said else ()
    count = re.search(r"(\d[\d,]{0,8}) ?[개건]", f"{' '.join(words[-1:])} {said}")
    everything = (
        bool(_EVERYTHING.search(f"{' '.join(words)} {said}")) and not scope and modifier not in ("단위", "유닛")
    )
    return Claim(kind, "", everything, scope, int(count[1].replace(",", "")) or None if count else None)
