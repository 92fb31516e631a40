"""Secrets that have a fixed place in a format: URLs, HTTP, SQL, and the files in which programs keep passwords."""

import re
from collections.abc import Callable, Iterator

from talkak.actors.common.masking.rule import MaskingRule, Match, Span
from talkak.actors.common.masking.values import value_after, value_in_group
from talkak.actors.common.masking.words import Odds, is_secret

_QUOTE = r"""\\?["']"""
_STRING = r"""(?:"[^"\n]*"|'[^'\n]*'|[$\w.]+)"""
_LAST_STRING = r"""(?:"([^"\n]+)"|'([^'\n]+)')\s*[),]"""
_SPACE = r"(?:\s|\\n)+(?:[+-]|\d+\t)?\s*"  # with the mark of a diff, or a line's number
_HOOK_HOSTS = (
    r"hooks\.[\w.-]+|[\w.-]*webhook[\w.-]*|hc-ping\.com|maker\.ifttt\.com|hook\.[\w.-]+|nosnch\.in"
    r"|[\w.:-]+(?:/[\w.-]+)*?/(?i:(?:incoming|build|deploy)?[_-]?(?:web)?hooks?|integrations/deploy)"
)


def _each(pattern: bytes, odds: Odds) -> Callable[[bytes, Match], Iterator[Span]]:
    """For a rule whose match holds several values, each the group of `pattern`."""
    inner = re.compile(pattern)

    def secrets(data: bytes, found: Match) -> Iterator[Span]:
        for value in inner.finditer(data, *found.span(1)):
            if is_secret(value[1][:400].decode(errors="replace"), odds):
                yield value.span(1)

    return secrets


_URLS = [
    MaskingRule(
        ["://"],
        r"""://[^\s:/'"]*:(?:pass(?:word)?|\d+\?\w+=[\w.]+|((?:\d*[^\s\d/'"][^\s'"@]*/)?[^\s/'"]+))@""",
        value_in_group(Odds.HIGH),
    ),
    MaskingRule(["://"], r"https?://([\w.~%+=-]{9,})(?::(?:x-oauth-basic|x)?)?@", value_in_group(Odds.FAIR)),
    MaskingRule(["@tcp(", "@unix("], r"""\w:([^\s:'"]+)@(?:tcp|unix)\(""", value_in_group(Odds.HIGH)),
    MaskingRule(
        ["sig=", "signature=", "code=", "jwt="],
        r"[?&;](?i:(?:[\w-]*signature|sig|code|jwt))=([\w%+/=.~-]+)",
        _each(rb"([^%]{12,}.*|.{24,})", Odds.FAIR),
    ),
    MaskingRule(
        ["hook", "hc-ping", "ifttt", "nosnch"],
        rf"\b(?:https?://(?:{_HOOK_HOSTS})|hooks\.slack\.com)(/[\w/@.-]+)",
        _each(rb"([\w-]{16,})", Odds.LOW),
    ),
    MaskingRule(["hooks.zapier.com"], r"hooks\.zapier\.com/hooks/\w+/\d+/(\w+)", value_in_group(Odds.HIGH)),
    MaskingRule(["api.telegram.org"], r"api\.telegram\.org/(?:file/)?bot\d+:([\w-]+)", value_in_group(Odds.FAIR)),
]
_COOKIE_VALUE = rb"""[\w.-]=\\?"?([^\s;,'"\\]+)"""
_HTTP = [
    MaskingRule(
        ["authorization"],
        rf"(?i)authorization(?:{_QUOTE}\]?)? ?(?:=>?|[:,]) ?[fb]?(?:{_QUOTE}|`)?"
        rf"(?:[a-z][\w-]{{1,15}} +(?:token=)?)?([\w~+/.:@!#%^*-]+=*)(?:[^\w\"'=]|{_QUOTE}(?:\W|$)|$)",
        value_in_group(Odds.FAIR),
    ),
    MaskingRule(["bearer "], r"(?i)\bbearer +([\w~+/.=-]*[\w=])", value_in_group(Odds.LOW)),
    MaskingRule(
        ["set-cookie"], rf"(?i)set-cookie{_QUOTE}?: ?\[?{_QUOTE}?([\w.-]+=[^\s;]+)", _each(_COOKIE_VALUE, Odds.FAIR)
    ),
    MaskingRule(
        ["cookie", " -b "],
        rf"(?:(?i:(?:^|[^-\w])(?:\w+_)?cookies?)(?:{_QUOTE}\]?)? ?[:=]|--cookie|curl(?: [^\n;&|]*)? -b) ?{_QUOTE}?"
        r"""((?:[\w.-]+=[^\s;'"]*; ?)*[\w.-]+=[^\s;&|<>'"]+)""",
        _each(_COOKIE_VALUE, Odds.FAIR),
    ),
    # A line of curl's and browsers' cookie files.
    MaskingRule(
        ["\ttrue\t", "\tfalse\t"], r"\t(?:TRUE|FALSE)\t/\S*\t(?:TRUE|FALSE)\t\d+\t\S+\t(\S+)", value_in_group(Odds.FAIR)
    ),
]
_SQL = [
    MaskingRule(
        ["identified"],
        r"(?i)\b(?:user|role|grant)\b[^;\n]*?\s+identified"
        r"(?:\s+(?:with|via) \w+)?\s+(?:by|as|using)\s+(?:password[ (]+)?",
        value_after(Odds.HIGH),
    ),
    MaskingRule(
        ["password"],
        r"(?i)\b(?:create|alter)\s+(?:user|role|login)\b(?:[^;\n]*\n){0,3}?[^;\n]*?\bpassword\s+"
        r"|\bset password\b[^;=\n]*= ?(?:password\()?",
        value_after(Odds.HIGH),
    ),
]
_FILES = [
    # .netrc
    MaskingRule(
        ["password"],
        rf"(?:\bmachine \S+|\bdefault\s+login \S+)(?:{_SPACE}(?:login|account|port) \S+)*{_SPACE}password +",
        value_after(Odds.HIGH),
    ),
    # .pgpass
    MaskingRule(
        [":543", ":6432:", ":*:"],
        r"""[\w.*-]:(?:543\d|6432|\*):[\w*-]+:[\w.*@-]+:([^\s'"]+)""",
        value_in_group(Odds.HIGH),
    ),
    # The data of a Kubernetes secret, whatever its keys are called. `kubectl get` prints `kind` after it.
    MaskingRule(
        ["kind: secret"],
        r"kind: Secret\r?\n(?:[ +-]?[a-z ].*\n)*?[ +-]?(?:data|stringData):\r?\n((?:[+-]? +\S.*\n?)+)",
        _each(rb""": +["']?([^\s"']+)""", Odds.FAIR),
    ),
    MaskingRule(["kind: secret"], r"data:\r?\n((?:[+-]? +\S.*\n)+)[+-]?kind: Secret", _each(rb": +(\S+)", Odds.FAIR)),
]
_CALLS = [
    MaskingRule(
        ["jwt."],
        r"\bjwt\.(?:sign|verify|encode|decode)\((?:[\w.]+|\{[^}\n]*\}), ?([\"'][^\"'\n]+)",
        _each(rb".(.+)", Odds.HIGH),
    ),
    MaskingRule(
        ["auth", "login(", "credential", "getconnection(", "pdo(", "mysqli", "user("],
        rf"(?:(?:\bauth ?[=:] ?|(?i:basic_?auth|digestauth)\w*|Credentials?|\.login|\.authenticate)\("
        rf"|(?:getConnection|new PDO|mysqli_connect|new mysqli|create_(?:super)?user)\({_STRING}, ?)"
        rf"{_STRING},\s*{_LAST_STRING}",
        value_in_group(Odds.HIGH),
    ),
]

RULES = [*_URLS, *_HTTP, *_SQL, *_FILES, *_CALLS]
