"""Secrets that are given to a name: in the environment, files of settings, headers and code."""

import re
from collections.abc import Callable, Iterator

from talkak.actors.common.masking.names import KEYWORDS, odds_of
from talkak.actors.common.masking.rule import MaskingRule, Match, Span
from talkak.actors.common.masking.values import Value, line_start, read_value, whole_span
from talkak.actors.common.masking.words import Odds, is_secret, is_wordlike, parts, word_set

_WORD = "|".join(KEYWORDS)
NAME = rf"[\w.-]*(?i:{_WORD})[\w.-]{{0,30}}"
_QUOTE = r"""(?:\\*["']|&quot;)"""
_TYPE = r"(?:\[\d*\]|: ?(?:&'static )?[\w&<>\[\]?]{1,30}(?: \| \w+)?| string| As String)"
_SIGN = r"(?:===?|!==?|=>|[:?]?=|:-|:|<-|\|\||\?\?)"

_CODE = re.compile(r"[&*!@$:-]{0,2}(?P<name>[A-Za-z_]\w*(?:(?:[?!]?\.|->|::)\w+)*)(?P<rest>[(\[<{].*|[?!]?)")
_NO_PASSWORDS = word_set(
    "any array bool boolean buffer bytes char data default false hash hashed hidden input int integer invalid key keys "
    "missing new number object old other param pass passphrase passwd password pw pwd raw result secret self set str "
    "string text this token true unknown user val value varchar"
)
_ENDS_OF_TYPES = word_set(
    "auth bytes config credential credentials data field hash info input key keys kind like list map options params "
    "provider ref schema source state store str string token type types"
)
_AFTER_OPTIONS_IN_PROSE = word_set(
    "also argument does field flag flags from here instead must only option options parameter prompt prompts reads "
    "sets should string switch takes text that then unless value were when which will with without would"
)
_SENTENCE = re.compile(
    r"(?i)\b(?:an?|and|are|be|for|has|in|is|must|no|not|of|or|the|to|was|with|password|key|token)\b|[.:?] ?$"
)
_LINE_PREFIX = re.compile(rb"""(?:^|\\n|["'])[\s+>#-]*(?:[\w./-]*[:-]?\d+[:\t-]|[\w./-]+:)?[\s+>#-]*(?:export )?$""")
_RUNS_OR_DELETES = rb"(?:[;&|(\n]\+?\s*|\b(?:eval|exec|sudo|sh -c) +|\brm(?: +[^\s;&|]+)*? +)"
_SECTION = re.compile(rb"(?:^|\\n)[+\s\d]*\[[\w .\"/:-]+\]\s*(?:$|\\n)", re.MULTILINE)
_SECTION_WITHIN_BYTES = 2000
_REST_OF_LINE = re.compile(rb"[^\s;&|<>`$\\\"']+(?: [^\s;&|<>`$#\\\"']+)+(?=\r?$)", re.MULTILINE)


def _assigned(data: bytes, found: Match) -> Iterator[Span]:
    name, sign = found.group(1).decode(errors="replace"), found.group(2) or found.group(3)
    if not (odds := odds_of(name)) or not (value := read_value(data, found.end())):
        return
    before = data[found.start() - 1 : found.start()] or b"\n"
    # As in `DB_PASSWORD=x`, `--password=x` or `?password=x`, where no expression of a program can stand.
    tight = data[found.end(1) : found.end()] in (b"=", b":-")
    literal = tight and (name.isupper() or name[0] == "-" or before in b"?&;=:\n")
    if sign == b":" and (name == "PASS" or (before == b":" and not value.quoted)):  # a test's result, or part of an ARN
        return
    if literal and (before in b"?&" or (odds == Odds.FAIR and value.text.isalpha() and len(value.text) > 7)):
        odds = Odds(min(odds + 1, Odds.HIGH))
    if _repeats(name, value.text) or not is_secret(value.text, odds) or _is_run(data, found.start(), name, value):
        return
    if value.quoted:
        names_something = odds < Odds.HIGH and name.upper().endswith("KEY") and "-" in value.text
        if literal or not (_is_sentence(value.text) or (names_something and is_wordlike(value.text))):
            yield value.span
    elif sign in (b"=", b":", b":-", b":=", b"?=") and not _is_code(value.text, literal):
        in_section = sign == b"=" and not tight and _in_ini_section(data, found.start())
        if in_section and odds == Odds.HIGH and (words := _REST_OF_LINE.match(data, found.end())):
            yield words.span()
        elif literal or in_section or _is_bare_secret(data, found.start(), name, value):
            yield whole_span(data, value)


def _is_run(data: bytes, position: int, name: str, value: Value) -> bool:
    """In a script, plain words that it goes on to run or to delete are no secret, and must stay in sight."""
    if not re.fullmatch(r"[a-z./~*][a-z./~* _-]*", value.text):
        return False
    if data.endswith(b"alias ", 0, position):
        return True
    variable = re.escape(name.lstrip("-").encode())  # in a diff, a removed line starts with a dash
    use = _RUNS_OR_DELETES + rb"""["']?\$\{?%s\b""" % variable
    following = data[value.span[1] : value.span[1] + _SECTION_WITHIN_BYTES]
    return bool(re.search(use, following) or re.search(rb"\$\{?%s\W*\| *\w*sh\b" % variable, following))


def _is_bare_secret(data: bytes, position: int, name: str, value: Value) -> bool:
    """Without quotes, `password = X` is a setting in one file and a line of code in the next."""
    words, text = parts(value.text), value.text
    if is_wordlike(text) and text.isidentifier() and _NO_PASSWORDS.issuperset(words):
        return False
    if not is_wordlike(text) or any(map(str.isdigit, text)):
        return not text.isalpha() or text.isascii()  # a word of another script is more likely a label
    if "-" in text and text.islower():  # a name in code has no hyphen
        return True
    starts_line = _LINE_PREFIX.search(data[max(position - 80, line_start(data, position)) : position])
    if not starts_line or not value.ends_line or len(text) < 5 or name.startswith(("self.", "this.", "_")):
        return False
    if text.isidentifier() and len(words) > 1:
        is_type = text[0].isupper() and words[-1] in _ENDS_OF_TYPES
        return not is_type and (text[0].isupper() or data[position + len(name) : position + len(name) + 1] == b":")
    return text.islower() or "-" in text or len(text) > 8


def _is_code(text: str, literal: bool) -> bool:
    if not (found := _CODE.fullmatch(text)):
        return not literal and (text[0] in "([{|>/=:" or (text[0] in ".+-" and is_wordlike(text[1:])))
    names = re.split(r"[?!]?\.|->|::", found["name"])
    attribute = len(names) > 1 and (not literal or bool(odds_of(names[-1])))
    expression = attribute or found["rest"] not in ("", "!") or (found.start("name") > 0 and not literal)
    if re.search(r"[)\]>}]\w", text) and not is_wordlike(re.sub(r"\W", "", text)):  # brackets in a random string
        return False
    return expression and (text.endswith(("(", "()")) or all(is_wordlike(one) or len(one) < 4 for one in names))


def _is_sentence(text: str) -> bool:
    plain = all(word.strip(".,:?!()'").isalpha() for word in text.split())
    return (" " in text and bool(_SENTENCE.search(text))) or (
        plain and (not text.isascii() or (" " in text and text[0].isupper()))
    )


def _repeats(name: str, text: str) -> bool:
    """As in `API_KEY = "api_key"` or `password=new_password`, which name the secret and do not hold it."""
    said, named = parts(text), parts(name)
    return (
        text.replace("-", "_").isidentifier()
        and bool(said)
        and said == named[-len(said) :]
        and len(text) < len(name) + 2
    )


def _in_ini_section(data: bytes, position: int) -> bool:
    unindented = re.fullmatch(rb"(?:[+-]|\s*\d+\t)?", data[line_start(data, position) : position])
    return bool(unindented and _SECTION.search(data, max(0, position - _SECTION_WITHIN_BYTES), position))


def _named(highest: Odds) -> Callable[[bytes, Match], Iterator[Span]]:
    """For a pattern that ends before the value, and has the name as the first group that matched."""

    def secrets(data: bytes, found: Match) -> Iterator[Span]:
        name = next(filter(None, found.groups())).decode(errors="replace")
        value = read_value(data, found.end())
        if not value or not is_secret(value.text, min(odds_of(name), highest)) or _repeats(name, value.text):
            return
        if not _is_sentence(value.text) and (
            value.quoted or (value.text[0] not in "-(@" and not _is_code(value.text, True))
        ):
            yield whole_span(data, value)

    return secrets


def _after_option(data: bytes, found: Match) -> Iterator[Span]:
    """After a space, a plain word may be prose about the option, and after two it is the option's help."""
    name, value = found.group(1).decode(errors="replace"), read_value(data, found.end())
    if not value or _repeats(name, value.text) or (not value.quoted and value.text[0] in "-(@[{"):
        return
    prose = not value.quoted and (len(value.text) < 4 or value.text in _AFTER_OPTIONS_IN_PROSE or found.group(2))
    if is_secret(value.text, min(odds_of(name), Odds.FAIR if prose else Odds.HIGH)):
        yield whole_span(data, value)


def _quoted_after_name(data: bytes, found: Match) -> Iterator[Span]:
    name = next(filter(None, found.groups())).decode(errors="replace")
    value = read_value(data, found.end() - 1 - data[found.start() : found.end() - 1].endswith(b"\\"))
    # `get_token("v2api")` and `key("abc123")` look something up.
    odds = Odds.FAIR if odds_of(name) == Odds.HIGH else min(odds_of(name), Odds.LOW)
    if value and is_secret(value.text, odds) and not _repeats(name, value.text):
        yield value.span


_NEXT_LINE = r"[ \t]*(?:\r?\n|\\n)[ \t+-]*"
_SETTERS = (
    r"define|getenv|[Ss]etenv|putenv|env|environ\.get|setdefault|ENV\.fetch|[gs]etProperty|[sS]etHeader|put|SetEnv\w*"
)
_WHERE_A_VALUE_FOLLOWS = [
    rf"(?:\b(?:ENV|setenv|setx|SetEnv|set -[a-zA-Z]+|set)|#define)[ \t]+({NAME})[ \t]+",
    rf"\b(?:config|configure|secrets?|env)(?::set| set| add)?(?: --?[\w-]+)* (?:[\w./:@-]*[/:])?({NAME}) +",
    rf"\b(?:{_SETTERS})\({_QUOTE}({NAME}){_QUOTE}, ?(?:default=)?",
    rf"\b(?i:name|(?:parameter)?key){_QUOTE}?[=:] ?{_QUOTE}?(?:[\w/-]*/)?({NAME}){_QUOTE}?,?(?:{_NEXT_LINE}| *)"
    rf"(?:{_QUOTE}Type.*{_NEXT_LINE})?{_QUOTE}?(?i:(?:parameter)?value){_QUOTE}?[=:] ?",
    rf"\bvariable {_QUOTE}({NAME}){_QUOTE} ?\{{[^}}]*?\bdefault *= *",
    rf"({NAME}){_QUOTE}?(?:{_TYPE})?(?: = \w+\(|, )(?:[\w=, ]*, )?default=",
    rf"({NAME})(?:{_TYPE})? = (?:String::from|new String|SecretStr|Secret|Some)\(",
    rf"({NAME})\]?{_QUOTE}\)(?:\.(?:fill|type|send_keys|sendKeys)\(| \{{ )",
    rf"\bname={_QUOTE}({NAME}){_QUOTE}\r?\n\r?\n",
    rf"<key>({NAME})</key>\s*\+?\s*<string>",
    rf"<(?:\w+:)?({NAME})>(?:<!\[CDATA\[)?",
    rf"\bname={_QUOTE}({NAME}){_QUOTE}>",
    rf"({NAME}): [|>][+-]?{_NEXT_LINE}",
]
_WHERE_A_VALUE_MAY_FOLLOW = [
    r"(?:(?m:^)|:\d+:)[ \t+-]*((?i:requirepass|masterauth|bindpw|rootpw|auth_pass|\w*password))[ \t]+",
    r"\b((?i:password))(?: is generated)? for [^\n:]{1,60}:\s+",
    r"\b((?i:pass(?:word|phrase|code)|api[ _]key|token))(?: for [\w.@-]+)? (?:is|was|to|is now):? +`?",
    r"\b(?:with|and|using)(?: the)? (password) +`?",
    rf"\*\*[\w ]*?({NAME})(?::\*\*|\*\*:) +`?",
    rf"\| +`?({NAME})`? +\| +`?",
    r"(비밀번호)(?:는|은)? +",
]

RULES = [
    MaskingRule(KEYWORDS, rf"({NAME})(?:{_QUOTE}[\])]?)?(?:{_TYPE} (=)|[ \t]*({_SIGN}))[ \t]*", _assigned),
    MaskingRule(KEYWORDS, "|".join(_WHERE_A_VALUE_FOLLOWS), _named(Odds.HIGH)),
    MaskingRule(KEYWORDS, "|".join(_WHERE_A_VALUE_MAY_FOLLOW), _named(Odds.FAIR)),
    MaskingRule(KEYWORDS, rf"""(?:^|[\s"'\[=])(--?{NAME}) ([ \t]*)""", _after_option),
    MaskingRule(KEYWORDS, rf"""({NAME})(?:\(| +|{_QUOTE}, ?)\\?["']""", _quoted_after_name),
]
