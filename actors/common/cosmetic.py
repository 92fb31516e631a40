"""Tells an edit of only comments, whitespace or a formatter's choices from one that can change what a program does."""

import re
import time
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Literal

MAX_CHARACTERS = 200_000  # of the changed part of a file
MAX_LINE_CHARACTERS = 2000  # a lexer's time can grow with the square of a line's length
MAX_SECONDS = 1.0  # of CPU, for each of the two texts

Piece = tuple[Literal["code", "string", "docstring"], str]

# A file's suffix or name -> its lexer. In these, line breaks and indentation mean nothing, except in Python.
_FREE_FORM = {
    **dict.fromkeys((".py", ".pyi"), "python"),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"), "typescript"),
    **dict.fromkeys((".c", ".h", ".cc", ".cpp", ".hpp"), "cpp"),
    **dict.fromkeys((".json", ".jsonc"), "json"),
    **dict.fromkeys((".kt", ".kts"), "kotlin"),
    ".rs": "rust",
    ".cs": "csharp",
    ".proto": "protobuf",
    ".tf": "terraform",
    **{f".{name}": name for name in ("go", "java", "swift", "dart", "php", "sql", "lua", "zig")},
}
# In these, only comments, empty lines and the ends of lines are layout.
_BY_LINE = {
    **dict.fromkeys((".yml", ".yaml"), "yaml"),
    **dict.fromkeys((".sh", ".bash", ".zsh"), "bash"),
    **dict.fromkeys((".mk", "Makefile", "GNUmakefile"), "make"),
    **dict.fromkeys((".html", ".vue", ".svelte"), "html"),
    **dict.fromkeys((".ex", ".exs"), "elixir"),
    ".rb": "ruby",
    ".toml": "toml",
    ".ini": "ini",
    ".cfg": "ini",
    ".xml": "xml",
    "Dockerfile": "docker",
    **{f".{name}": name for name in ("css", "scss", "scala")},
}
MANIFESTS = ("package.json", "composer.json", "pyproject.toml", "Cargo.toml")
_PACKAGE_DETAIL = re.compile(r'(?m)^[ \t]*"?(?:version|description|author|license|homepage)"? ?[:=] ?"[^"\n]*",?$')
_EITHER_QUOTE = ("python", "typescript", "dart", "lua")
_DIRECTIVE = re.compile(r"#!|//go:|// \+build|/// <reference|# *(?:syntax=|frozen_string_literal|-\*- coding)")
_WORD = re.compile(r"\n[ \t]*|\w+|\+\+|--|&&|\S")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_BEFORE_A_WHOLE_VALUE = ("=", "return", "import", "if", "elif", "while", "assert", "in")
_TOP_LEVEL = re.compile(r"\n\n(?=[\w@])")


class _TooSlow(Exception):
    pass


def only_layout_differs(path: str, before: str, after: str) -> bool:
    """Takes whole files or matching fragments of them. Past a limit of size or time, the answer is False."""
    before, after = (text.removeprefix("\ufeff").replace("\r\n", "\n") for text in (before, after))
    if before == after:
        return True
    file = PurePosixPath(path)
    if file.name in MANIFESTS and not re.search(r"dependencies\.\S+\]", before + after):
        before, after = (_PACKAGE_DETAIL.sub("", text) for text in (before, after))
    language = _FREE_FORM.get(file.suffix) or _BY_LINE.get(file.suffix or file.name)
    if not language:
        return _lines(before) == _lines(after)
    free_form = file.suffix in _FREE_FORM
    texts = _changed_part(before, after) if free_form else (before, after)
    if any(len(text) > MAX_CHARACTERS or max(map(len, text.split("\n"))) > MAX_LINE_CHARACTERS for text in texts):
        return False
    try:
        old, new = ((_words if free_form else _bare_lines)(language, text) for text in texts)
    except _TooSlow:
        return False
    return old == new


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def _changed_part(before: str, after: str) -> tuple[str, str]:
    """Drops the equal top-level blocks at both ends, as lexing is slow."""
    old, new = _TOP_LEVEL.split(before), _TOP_LEVEL.split(after)
    shared = min(len(old), len(new))
    head = next((n for n in range(shared) if old[n] != new[n]), shared)
    tail = next((n for n in range(shared - head) if old[-1 - n] != new[-1 - n]), shared - head)
    start, left, right = map("\n\n".join, (old[:head], old[head : len(old) - tail], new[head : len(new) - tail]))
    return (before, after) if any(map(_leaves_open, (start, left, right))) else (left, right)


def _leaves_open(text: str) -> bool:
    """True if a string or a comment of several lines may go on after the text."""
    return any(text.count(mark) % 2 for mark in ('"""', "'''", "`")) or text.rfind("/*") > text.rfind("*/")


def _pieces(language: str, text: str) -> Iterator[Piece]:
    """The text without its comments, as runs of code and of strings."""
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Comment, Literal, String, is_token_subtype

    lexer = get_lexer_by_name(language, stripnl=False, startinline="<?" not in text)
    deadline, parts = time.thread_time() + MAX_SECONDS, list[str]()
    preprocessor = (Comment.Preproc, Comment.PreprocFile)
    last: Piece = ("code", "")
    for token, value in lexer.get_tokens(text):
        if time.thread_time() > deadline:
            raise _TooSlow
        piece: Piece = ("code", value)
        if is_token_subtype(token, String.Doc) and ">>>" not in value:
            piece = ("docstring", value) if language == "python" else ("code", "\n")
        elif is_token_subtype(token, String) or token is Literal.Scalar.Block:
            piece = ("string", value)
        elif is_token_subtype(token, Comment) and token not in preprocessor and not _DIRECTIVE.match(value):
            piece = ("code", "\n" if value.endswith("\n") else " ")
        if piece[0] != last[0]:
            yield last[0], "".join(parts)
            parts = []
        parts.append(piece[1])
        last = piece
    yield last[0], "".join(parts)


def _bare_lines(language: str, text: str) -> list[str]:
    # An empty line inside a string counts, so a mark keeps it.
    kept = (re.sub(r"\n(?=\n)", "\n\0", part) if kind != "code" else part for kind, part in _pieces(language, text))
    return _lines("".join(kept))


def _words(language: str, text: str) -> list[str]:
    """The words and signs of the code. A line break is one, with its indentation, only where it has a meaning."""
    words, depth = list[str](), 0
    for kind, part in _pieces(language, f"\n{text}\n"):
        if kind == "code":
            for word in _WORD.findall(part.replace("\\\n", " ")):
                depth = max(0, depth + (word in _CLOSERS) - (word in _CLOSERS.values()))
                if word[0] != "\n":
                    words.append(word)
                elif language == "python" and not depth:
                    words[-1:] = [word] if not words or words[-1][0] == "\n" else [words[-1], word]
                elif language == "typescript" and words[-1:] in (["return"], [";"]):
                    words[-1:] = ["return", "\n"] if words[-1] == "return" else []
        elif kind == "string" or depth:
            words.append(f'"{_requoted(part) if language in _EITHER_QUOTE else part}')
    return _without_optional_signs(words, language)


def _requoted(string: str) -> str:
    found = re.fullmatch(r"""(?s)(\w*)('{3}|"{3}|'|")(.*)\2""", string)
    return found[1] + '"' + re.sub(r"""\\(['"])|(\\.)""", r"\1\2", found[3]) if found else string


def _without_optional_signs(words: list[str], language: str) -> list[str]:
    """Drops the trailing commas, and the brackets around a whole value, that formatters add when they wrap a line."""
    dropped: set[int] = set()
    opened: list[tuple[int, list[int]]] = []  # each open bracket, with its commas
    for place, word in enumerate(words):
        if word in _CLOSERS:
            opened.append((place, []))
        elif word == "," and opened:
            opened[-1][1].append(place)
        elif word in _CLOSERS.values() and opened:
            start, commas = opened.pop()
            lead, following = words[start - 1] if start else "", "".join(words[place + 1 : place + 2])
            named = lead in (")", "]", ">", "!") or (lead.isidentifier() and lead not in _BEFORE_A_WHOLE_VALUE)
            # The comma makes a tuple of `(a,)` and of the index in `x[a,]`.
            makes_tuple = language in ("python", "rust") and len(commas) == 1 and word == ("]" if named else ")")
            if commas[-1:] == [place - 1] and language != "json" and (not makes_tuple or lead == "import"):
                dropped.add(place - 1)
            ends_statement = following[:1] in ("", "\n", ";", ":", "}") or following.isidentifier()
            whole = lead in _BEFORE_A_WHOLE_VALUE and ends_statement and following not in ("and", "or", "if", "as")
            if word == ")" and whole and place > start + 1 and (not commas or lead == "import"):
                dropped |= {start, place}
    return [word for place, word in enumerate(words) if place not in dropped]
