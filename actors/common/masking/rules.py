"""What counts as a secret: the Betterleaks rule set, and rules for how secrets show up in a terminal."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Rule(NamedTuple):
    name: str
    keywords: Sequence[str]  # the pattern runs only on text that holds one of these, in any case
    pattern: str  # RE2 syntax
    group: int | None = None  # that of the secret; by default the first that matched, or else the whole match
    entropy: float = 0  # a secret has more bits per character than this
    unless: str = ""  # a pattern for matches that are no secret


_PASSWORDS = ("passw", "passphrase", "_pass", "_pwd", "_pw")
_SECRETS = (*_PASSWORDS, "secret", "token", "key", "credential", "_salt", "_auth", "_dsn", "_pat")
_PASSWORD = r"(?:PASSWORD|PASSWD|PASSPHRASE|_PASS|_PWD|_PW)"
_SECRET = rf"(?:{_PASSWORD}|SECRET|TOKEN|KEY|CREDENTIALS?|_SALT|_AUTH|_DSN|_PAT)"
_VARIABLE = rf"(?:{_SECRET}|(?:SECRET|PASSWORD|API_KEY|_TOKEN)_[A-Z0-9_]+)\d*"
_NAME = rf"(?i:{_PASSWORD}|secret|(?:api|access|auth|secret|private|refresh)[_-]?(?:key|token))"
_QUOTED = r"""\\?"((?:[^"\\\n]|\\[^"\n])+)\\?"|'([^'\n]+)'"""
_NO_WORD = r"""(?:[^\s'"`&|<>;$\d-]+[\d!@#%^*]|\d\w)[^\s'"`]*"""
_LINE_END = r"[ \t]*(?:[ \t]#.*)?\r?$"
_NO_VALUE = r"(?i)^(?:\$[{(]?[a-z_]+[)}]?|\$[{(].*|\{\{.*|<[^>]*>|true|false|none|null|\d{1,3}|\.+|\*+|\[masked\].*)$"
_KEY_LINE = r"(?:(?:\s|\\[nr])+[-+]?(?:\d+\t)?(?:[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*))"

_OWN = [
    Rule("url-password", ["://"], r"""://[^\s:/'"]*:([^\s/'"]+)@""", unless=_NO_VALUE),
    Rule(
        "url-parameter",
        ["token=", "key=", "secret=", "password=", "signature=", "sig="],
        rf"""[?&;][\w-]*(?:{_NAME}|(?i:token|signature|sig))=([^\s&;#'"]{{6,}})""",
        unless=_NO_VALUE,
    ),
    Rule("variable", _SECRETS, rf"""{_VARIABLE}=(?:{_QUOTED}|([^\s='"`][^\s`]*))""", unless=_NO_VALUE),
    Rule(
        "spaced-variable",
        _SECRETS,
        rf"""(?m){_VARIABLE}[ \t]*[=:][ \t]+(?:{_QUOTED}|([^\s'"()\[\]{{}}]+){_LINE_END})""",
        unless=_NO_VALUE,
    ),
    Rule("quoted-setting", _SECRETS, rf"""{_NAME}\\?["']?[ \t]*(?:=>?|:=?)[ \t]*(?:{_QUOTED})""", unless=_NO_VALUE),
    Rule(
        "setting-line",
        _SECRETS,
        rf"""(?m)^[-+]?(?:export |\s*\d+\t)?[\w./:-]*(?:{_NAME}|_token)=([^\s'"]*[^\s'",)]){_LINE_END}""",
        unless=_NO_VALUE,
    ),
    Rule("yaml-password", _PASSWORDS, rf"(?mi){_PASSWORD}: +([^\s(\[]*[\d!@#%^&*][^\s(\[]*){_LINE_END}"),
    # After a space, a plain word is more often prose about the flag than its value.
    Rule(
        "flag",
        _SECRETS,
        rf"""--[\w-]*(?:{_NAME}|token)(?:[= ](?:{_QUOTED})|=([^\s'"]{{4,}})| ({_NO_WORD}))""",
        unless=_NO_VALUE,
    ),
    Rule(
        "authorization", ["bearer ", "basic "], r"(?i)(?:authorization\W{1,5}basic|bearer) ([\w~+/.=-]{16,})", entropy=3
    ),
    # Keys of the agents' own vendors and of code hosts, also when cut short or of a kind that is new.
    Rule(
        "known-prefix",
        ["sk-", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "akia"],
        r"(?:^|[^A-Za-z0-9]|\\[nt])((?:sk-(?:ant|proj|or)-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-)[\w-]{12,}"
        r"|sk-[A-Za-z0-9]{20,}|AKIA[A-Z0-9]{16})",
    ),
    # With or without its first or last line, as `head` and `tail` print it.
    Rule(
        "private-key",
        ["private key"],
        r"-----BEGIN[ A-Z0-9]*PRIVATE KEY(?: BLOCK)?-----"
        rf"(?:(?:[^-]|-{{1,4}}[^-])*-?-----END[ A-Z0-9]*PRIVATE KEY(?: BLOCK)?-----|{_KEY_LINE}+)"
        r"|(?:[A-Za-z0-9+/=]{16,}(?:\s|\\[nr])+)+[A-Za-z0-9+/=]*\s*-----END[ A-Z0-9]*PRIVATE KEY(?: BLOCK)?-----",
    ),
]
# Betterleaks tells names from keys with a word list. Here a name is words with at most a few digits each.
_NAME_IN_CODE = r"^(?:[A-Za-z_.=/+-]*|(?:[_.=-]*(?:[A-Z]?[a-z]+|[A-Z]+)(?:[A-Z][a-z]{2,})*\d{0,4}(?:[_.=/-]+|$))+)$"


def rules() -> list[Rule]:
    borrowed = [Rule(**rule) for rule in json.loads(Path(__file__).with_name("betterleaks.json").read_bytes())]
    return [*_OWN, *(r._replace(unless=_NAME_IN_CODE) if r.name == "generic-api-key" else r for r in borrowed)]
