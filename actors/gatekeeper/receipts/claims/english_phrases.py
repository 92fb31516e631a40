"""The ways to say in English that a check went well."""

import re

from talkak.actors.gatekeeper.receipts.claims.claim import TOOLS
from talkak.proto.messages.receipts import ClaimKind

_NOUNS: dict[ClaimKind, str] = {
    "tests": r"test[ -]suites?|test (?:cases?|runs?|results?|files?)|tests?|specs|suites?",
    "lint": r"lint(?:ers?|ing)?(?: checks?| step)?",
    "types": r"type[ -]?check(?:s|ers?|ing)?|types|typescript(?: check| compilation)?",
    "build": r"builds?|compilation",
}
SUBJECTS = {kind: re.compile(rf"(?<![\w/.-])(?:{TOOLS[kind]}|{_NOUNS[kind]})(?![\w/-])") for kind in _NOUNS}

_CHECK = "(?:" + "|".join(subject.pattern for subject in SUBJECTS.values()) + ")"
_ASIDE = r"(?: \([^()]{1,80}\))?"
_WHERE = r"(?: (?:in|for|under|across|of|on|covering|around|from|related to|i|you) (?:[\w@/.'-]+ ){0,3}?[\w@/.'-]+)?"
_INCLUDING = r"(?:,? (?:including|incl\.|old and new|new and existing)[^,;]{0,60}?,?)?"
_GOOD = (
    r"pass(?:es|ed|ing)?|green|clean(?:ly)?|succeed(?:s|ed|ing)?|success(?:ful(?:ly)?)?|ok(?:ay)?|happy|fine"
    r"|checks? out|(?:exit(?:s|ed)?|with exit)(?: with)?(?: code)? 0|(?:goes|went) through|(?<=build )works"
    r"|(?<=reports )nothing|(?<=found )nothing"
    r"|[✅✓✔🟢]\ufe0f?(?= ?(?:$|[.,(:]|\d+/))"
    r"|(?:with(?:out)? )?(?:(?:no|zero|0) (?:more )?|(?<=without )(?:any )?)"
    r"(?:errors?|issues|problems|failures|warnings|violations|complaints|findings)"
)
# What may stand between a check's name and the good news. Runs are possessive, or a row of dashes would take minutes.
_FILLER = (
    r"(?:'s|[:→=—–-]++>?|[✅✓✔🟢]\ufe0f?|\d[\d,]*+(?:(?:/| of | out of )\d[\d,]*+)?"
    r"|are|is|was|were|all|both|now|still|also|again|ha(?:ve|s)|continues? to|remains?|stays?|back to|itself"
    r"|c[oa]mes? (?:back|out|up)|runs?|ran|reports?|reported|shows?|finds|found|completes?|completed|finishe[sd]"
    r"|fully|completely|currently|locally|successfully|builds|compiles)"
)
_PREDICATE = rf"(?:,? ?{_FILLER}){{0,5}}(?:,(?= (?:no|zero|0) ))? ?(?<![a-z])(?:{_GOOD})(?![\w-])"
_AND = r"(?:,? and|,? as well as|,| ?[&+/]) ?(?:(?:the|all|full|unit|production|strict|\d+) ){0,3}"
# "Tests and lint pass", "it passes mypy", "✅ Tests" and "they all pass".
STATED = re.compile(
    rf"(?P<checks>{_CHECK}{_ASIDE}(?:{_AND}{_CHECK}{_ASIDE}){{0,5}}){_WHERE}{_ASIDE}{_INCLUDING}{_PREDICATE}"
)
PASSES = re.compile(
    rf"\b(?:passes|passed|passing|clean under|clean on) (?:(?:all|the|every|both|full|\d+) ){{0,3}}"
    rf"(?P<checks>{_CHECK}(?:{_AND}{_CHECK}){{0,5}})(?= ?(?:$|[.,;(!]|now|and|with|clean))"
)
TICKED = re.compile(rf"^[✅✓✔]\ufe0f? ?(?:all )?(?P<checks>{_CHECK}){_ASIDE}$")
REFERRING = re.compile(
    r"\b(?:they(?:'re)?|it(?:'s)?|which|both|everything(?:'s)?|every one"
    rf"|all(?: of them| three| four| (?:the |\d+ )?(?:checks|packages|crates|modules|workspaces))?"
    rf"|(?<=the )checks|^checks){_PREDICATE}"
)
_DONE = (
    r"(?:^|\b(?:i|we)(?:'ve| have)? |(?:,|\band|\bthen|&|:|[✅✓✔—–-]) )"
    r"(?:(?:also|just|now|already|then|successfully) )*"
)
WORK = r"(?:changes?|everything|fix(?:es)?|work|it|this|that|all|both|branch|commits?|files|tag|update|patch|refactor)"
_IS = r"(?: [0-9a-f]{7,})?(?: are| is|'s| ha(?:s|ve) been)?(?: now| all| already)* "
# What may follow "committed" and "pushed" when they are about git.
_REMOTE = (
    r"(?:the |a |your |both )?(?:\S+ )?(?:origin|main|master|remote|github|gitlab|branch|repo|fork|pr\b|@code|\S+/)"
)
_GIT_OBJECT = (
    r"(?= ?(?:$|[^\w ])| (?:as|on|in|with|and|but|so|locally|successfully|too|now|again|already|upstream|together"
    rf"|up(?= as| ?[.,!]|$)|the (?:\S+ ){{1,4}}(?:as |in |\()?[0-9a-f]{{7,}}"
    r"|the (?:\S+ ){0,3}\S+(?=:$)"
    rf"|separately|them|these|[0-9a-f]{{7,}}|(?:up )?to {_REMOTE}|(?:the |my |your |a |two |three )?(?:\S+ )?{WORK})\b)"
)
PHRASES: dict[ClaimKind, re.Pattern[str]] = {
    "tests": re.compile(
        r"\b[1-9][\d,]*+(?:(?:/| of )\d[\d,]*+)? (?:passed|passing)\b|\b(?:no|zero|0) (?:more )?(?:test failures"
        r"|failing tests|tests (?:are failing|fail))|\bsuccessfully (?:re-?)?ran (?:\w+ ){0,3}(?:tests|suite)\b"
        r"|\b(?:has|with) an? (?:fully )?(?:passing|green) (?:test )?suite"
        r"|(?:@tests(?:-part)?|^tests) ?(?:→|->|:|—) ?[1-9]\d*/\d+(?= ?(?:$|[.,]))"
    ),
    "lint": re.compile(
        r"\b(?:no|zero|0) (?:more |remaining )?(?:lint(?:er|ing)?|eslint|ruff|clippy) (?:or \w+ )?(?:errors|warnings"
        r"|issues|violations)|\blints clean|\blint-clean"
    ),
    "types": re.compile(
        r"\b(?:no|zero|0) (?:more |remaining )?(?:\w+ or )?(?:type|typescript|mypy|tsc) errors"
        r"|\b(?:it|everything|code|project|and) (?:now |still )?type-?checks\b"
    ),
    "build": re.compile(
        r"\b(?:builds|built|compiles|compiled) (?:and \w+ )?(?:now |again )?(?:clean(?:ly)?|successfully|fine|ok"
        r"|with(?:out| no) (?:any )?(?:errors|warnings))"
        r"|\b(?:it|everything|code|project|crate|workspace|app|package|module) (?:now |still |all )?"
        r"(?:builds|compiles)(?= ?(?:$|[.,;!]|and|now|again))"
        r"|\b(?:no|zero|0) (?:build|compil\w+) errors|\bsuccessfully (?:built|compiled) the (?:project|app|crate"
        r"|package)"
    ),
    "commit": re.compile(
        rf"(?:{_DONE}|\b{WORK}{_IS})committed\b{_GIT_OBJECT}|{_DONE}(?:made|created) (?:a|the|one|two|three) "
        r"(?:new )?commits?\b"
    ),
    "push": re.compile(rf"(?:{_DONE}|\b{WORK}{_IS})(?:force[- ])?pushed\b{_GIT_OBJECT}"),
    "work": re.compile(
        r"\b(?:done|fixed|complete|completed|implemented|finished|resolved|ready|working|in place),? (?:and |& )?"
        r"(?:fully )?(?:verified|tested)\b"
        rf"|(?:^|\b(?:{WORK}|feature){_IS})(?:fully|thoroughly) (?:verified|tested)\b"
        r"|\b(?:verified|tested|confirmed),? (?:and )?working\b"
        r"|\b(?:verified|tested|confirmed)(?: it)?,? (?:and |that )?(?:it|this|everything|the fix|the change) "
        r"(?:all |now )?works"
        r"|\b(?:everything|the fix|the change) (?:is|has been) (?:verified|tested)\b|\bverified end[ -]to[ -]end"
        r"|(?:^|\bi |\bi've |\band )(?:verified|tested) the (?:fix|changes?)\b|\bgreen across the board"
    ),
}
