"""A PowerShell line as the `sh` line that takes the same risks, so that one set of rules judges both.

Only commands and their words are kept. Every block counts as run, and a computed word becomes an unknown one.
"""

import re
import shlex
from collections.abc import Iterator, Sequence

from talkak.actors.common.shell.script import MAX_BYTES, TooComplex
from talkak.actors.common.shell.wrappers import program_name

_TOKEN = re.compile(
    r"""(?sx) <\#.*?\#> | \#[^\n]* | `\r?\n | [^\S\n]+ | [\d*]?>>?(?:&\d|\s*[^\s;|)}]+)
    | (?P<mark> && | \|\| | [$@]?\( | @?\{ | [;\n|&)}] )
    | (?P<word> @'.*?\n'@ | @".*?\n"@ | (?: '[^']*' | "(?:`.|[^"`])*" | \$\{[^}]*\} | `. | [^\s;|&(){},'"`] )+ )
    | , | (?P<stray> . )"""
)
_PIECE = re.compile(r"""(?s)@?'((?:''|[^'])*)'@?|@?"((?:`.|[^"`])*)"@?|([^'"]+)""")
_VARIABLE = re.compile(r"(?i)\$\{?(?:env:)?(\w+)\}?")
_UNKNOWN = '"$unknown"'
_REMOVERS = {"remove-item", "ri", "rm", "rmdir", "rd", "del", "erase"}
_MOVERS = {"set-location", "sl", "cd", "chdir", "push-location", "pushd"}
_DOWNLOADS = r"(?i)\b(invoke-webrequest|invoke-restmethod|iwr|irm|curl|wget|downloadstring)\b"
_VALUED = ("-filter", "-include", "-exclude", "-erroraction", "-ea", "-workingdirectory")
_KEYWORDS = {".", "return", "start-process", "saps", "start"}
_PUBLISHERS = {"publish-module", "publish-script", "publish-psresource"}


def as_sh(line: str) -> str:
    if len(line) > MAX_BYTES:
        raise TooComplex(f"it has more than {MAX_BYTES:,} characters")
    return "\n".join(filter(None, _statements(line)))


def _statements(line: str) -> Iterator[str]:
    levels: list[list[str]] = [[]]  # the words of the command at each depth of brackets
    source = ""  # the command that pipes into this one
    for token in _TOKEN.finditer(f"{line}\n"):
        if token["stray"]:
            raise ValueError("a quote is not closed")
        if word := token["word"]:
            levels[-1].append(word)
            if not word.startswith(("'", "@'")):
                for inner in re.findall(r"(?s)\$\((.*)\)", word):
                    yield from _statements(inner)
        elif (mark := token["mark"]) and mark[-1] in "({":
            levels[-1] = [*(word for word in levels[-1] if word not in ("$", "@")), "$unknown"]
            levels.append([])
        elif mark:
            command = _command(levels[-1], source, line)
            levels[-1], source = [], command if mark == "|" else ""
            yield command
            if mark in ")}" and levels[1:]:
                levels.pop()


def _command(words: list[str], source: str, line: str) -> str:
    if assigned := re.fullmatch(r"(?s)\$([\w:]+)\s*\+?=\s*(.*)", " ".join(words)):
        name = assigned[1].rpartition(":")[2].upper()
        if re.fullmatch(r"""'[^']*'|"[^"]*["]""", assigned[2]):
            return f"{name}={_quoted(assigned[2])}"
        return f"{as_sh(assigned[2])}\n{name}={_UNKNOWN}"
    while words and words[0].lower() in _KEYWORDS:
        started = words[0].lower().startswith("s")
        words = [word for word in words[1:] if word.lower() not in ("-filepath", "-argumentlist")]
        words = [part for word in words for part in _text(word).split()] if started else words
    if not words:
        return ""
    name, arguments = program_name(_text(words[0])).lower().removesuffix(".exe"), words[1:]
    if not arguments and re.match(r"@?['\"]", words[0]) and re.search(r"\s", _text(words[0])):
        return f"echo {_quoted(words[0])}"  # a string, which may be piped on
    if name in ("invoke-expression", "iex"):
        return "curl | sh" if re.search(_DOWNLOADS, line) else as_sh(" ".join(map(_text, arguments)))
    if name in _PUBLISHERS:
        return "npm publish"
    if name in _MOVERS:
        return " ".join(["cd", *_paths(arguments)])
    if name in _REMOVERS:
        if any(word.lower() == "-whatif" for word in arguments):
            return ""
        recursive = any(_is_option(w, "-recurse") or re.fullmatch(r"(?i)-(rf|fr)|--recursive", w) for w in arguments)
        return " ".join(["rm", *["-r"] * recursive, *(_paths(arguments) or [_UNKNOWN])])
    command = " ".join(map(_quoted, [name if name.isalnum() else words[0], *arguments]))
    return f"{source} | {command}" if source and "\n" not in source else command


def _is_option(word: str, name: str) -> bool:
    """PowerShell takes the start of an option's name, in any case."""
    return len(word) > 1 and name.startswith(word.lower().removesuffix(":$true"))


def _paths(arguments: Sequence[str]) -> list[str]:
    words = [re.sub(r"(?i)^-(literal)?path:", "", word) for word in arguments]
    pairs = zip(["", *words], words, strict=False)
    paths = [word for before, word in pairs if word[:1] not in "-" and before.lower() not in _VALUED]
    return [_quoted(re.sub(r"^(['\"]?)~", r'"$HOME"\1', path.replace("\\", "/"))) for path in paths]


def _text(word: str) -> str:
    return "".join(single + double + bare for single, double, bare in _PIECE.findall(word))


def _quoted(word: str) -> str:
    """Variables stay variables, in upper case as PowerShell ignores case."""
    quoted = ""
    for single, double, bare in _PIECE.findall(word):
        parts = [single] if single else _VARIABLE.split((double + bare).replace("`", ""))
        quoted += "".join(f'"${{{p.upper()}}}"' if place % 2 else p and shlex.quote(p) for place, p in enumerate(parts))
    return quoted or "''"
