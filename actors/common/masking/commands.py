"""Masks a shell command, and proves with the shell's grammar that it still runs the same programs in the same way."""

import re
import shlex
from collections.abc import Sequence

from talkak.actors.common.masking.finding import find_secrets, mask
from talkak.actors.common.masking.rule import MASK, Span, covered
from talkak.actors.common.shell import TooComplex, parse, unwrap
from talkak.actors.common.shell.grammar import syntax_tree
from talkak.actors.common.shell.words import source

# What is masked stands in the comparison as this letter, so that all else keeps its place.
_FILLER = b"x"
_PLAIN = re.compile(rb"[\w.,:/@%+=~^*!?#\x80-\xff-]+")
_PIECE = re.compile(_PLAIN.pattern + rb"|(?P<between_words>[\s;&|<>]+)")
_SHOWN_WHOLE = {"simple_expansion", "variable_name", "file_redirect", "heredoc_start", "heredoc_end"}
_BOUNDED = {"raw_string", "ansi_c_string", "comment", "heredoc_body", "command_substitution", "expansion"}
_MOST_PARSED_BYTES = 4 * 2**20


def mask_command(line: str) -> str:
    data = line.encode(errors="replace")
    secrets = sorted(set(find_secrets(data)))
    certain = [secret.span for secret in secrets if secret.certain and _PLAIN.fullmatch(data, *secret.span)]
    others = sorted({secret.span for secret in secrets}.difference(certain))
    return covered(data, [*certain, *(_Trial(_filled(data, certain)).harmless(others) if others else ())])


def mask_arguments(words: Sequence[str]) -> list[str]:
    """A word may look like a secret only beside its program or flag."""
    try:
        together = shlex.split(mask_command(shlex.join(words)))
    except ValueError:
        together = []
    masked = [mask(word) for word in (together if len(together) == len(words) else words)]
    return [said if MASK in said else word for word, said in zip(words, masked, strict=True)]


class _Trial:
    """Finds which spans of one line can be covered without changing its syntax."""

    def __init__(self, data: bytes) -> None:
        self._data, self._syntax = data, _syntax(data)
        self._parses_left = max(2, _MOST_PARSED_BYTES // (len(data) + 1000))

    def harmless(self, spans: list[Span]) -> list[Span]:
        if not spans or self._try(spans):
            return spans
        if len(spans) > 1:
            return self.harmless(spans[: len(spans) // 2]) + self.harmless(spans[len(spans) // 2 :])
        # Only the literal text up to the end of the shell's word can be the secret.
        kept = []
        for piece in _PIECE.finditer(self._data, *spans[0]):
            if piece.span() != spans[0] and self._try([piece.span()]):
                kept.append(piece.span())
            elif piece["between_words"]:
                break
        return kept

    def _try(self, spans: list[Span]) -> bool:
        filled = _filled(self._data, spans)
        self._parses_left -= 1
        if self._parses_left < 0:
            # With no time left to prove it, cover only what cannot hold an operator or a second word.
            return all(_PLAIN.fullmatch(self._data, *span) for span in spans)
        if same := _syntax(filled) == self._syntax:
            self._data = filled
        return same


def _filled(data: bytes, spans: Sequence[Span]) -> bytes:
    filled = bytearray(data)
    for start, end in spans:
        filled[start:end] = _FILLER * (end - start)
    return bytes(filled)


def _syntax(data: bytes) -> list[object]:
    """All of a line but its literal values. Scripts in `sh -c` and `eval`, and programs in variables, count too."""
    line = data.decode(errors="replace")
    syntax: list[object] = []
    pending = [syntax_tree(line)]
    while pending:
        node = pending.pop()
        if node.type in _SHOWN_WHOLE:
            syntax.append((node.start_byte, node.text))
        elif not node.is_named or node.type in _BOUNDED:
            syntax.append((node.type, node.start_byte, node.end_byte))
        elif node.type == "command":
            syntax.append((node.start_byte, node.end_byte, node.child_count))
        elif node.type == "command_name" and node.descendant_count <= 2:
            syntax.append(_program(source(node)))
        pending += node.children
    try:
        commands = parse(line)
    except TooComplex:
        return syntax
    programs = (_program(word) for one in commands for word in (one.argv[0], unwrap(one.argv)[0]))
    return [*syntax, *programs, *((one.then, one.writes, one.cwd) for one in commands)]


def _program(word: str) -> str:
    """What bash takes for a program may be a URL, or an assignment in another language."""
    return re.split("=|://", word, maxsplit=1)[0]
