"""Statements as a flat row of steps joined by operators.

The grammar binds a redirection to all that precedes it (`a && b 2>&1 | c` comes out as `(a && b) | c`), and puts the
rest of a line inside its here-document. A flat row undoes both.
"""

import re
from collections.abc import Sequence
from enum import IntEnum

from tree_sitter import Node

_OPERATORS = {"&&": "&&", "||": "||", "|": "|", "|&": "|", "&": "&", ";": ";"}
_ROWS = ("list", "pipeline", "redirected_statement", "negated_command")
_EXITS_WITH_FAILURE = re.compile(rb"(?:\{(?s:.*)[;\n]\s*)?exit(?: [1-9]\d?| \$\?)?(?:[;\s]+\})?")
_ALWAYS_SUCCEEDS = re.compile(rb"(?:true|:|echo|printf|exit 0)(?:\s|$)")


class Fate(IntEnum):
    """What becomes of a command's failure. Where several apply, the highest does."""

    COUNTS = 0  # it fails the line
    UNSURE = 1  # the line tests it, or may do so
    OVERRUN = 2  # the line goes on as if nothing had happened
    EXCUSED = 3  # the same, but on purpose, as with `|| true`


class ShellStep:
    def __init__(self, node: Node, negated: bool) -> None:
        self.node, self.negated = node, negated
        self.redirects: list[Node] = []
        self.then = ";"


def steps(nodes: Sequence[Node]) -> list[ShellStep]:
    row: list[ShellStep] = []
    pending, negated = list(reversed(nodes)), False
    while pending:
        node = pending.pop()
        if node.type in _ROWS:
            pending += reversed(node.children)
        elif node.type == "!":
            negated = True
        elif node.type in _OPERATORS and row:
            row[-1].then = _OPERATORS[node.type]
        elif node.type.endswith("_redirect") and row:
            row[-1].redirects.append(node)
            pending += reversed(_rest_of_line(node))
        elif node.is_named and node.type != "comment":
            row.append(ShellStep(node, negated))
            negated = False
    if row and row[-1].then == ";":
        row[-1].then = ""
    return row


def fates(row: Sequence[ShellStep], errexit: bool, goes_on: bool) -> list[Fate]:
    """For each step, what becomes of the failure of its pipeline. `goes_on` is True if more runs after the row."""
    found: list[Fate] = []
    own = of_list = Fate.COUNTS  # `set -e` does not act on a list that ends early, nor on a step after `!`
    following = b""
    for step in reversed(row):
        if step.then == ";" or (goes_on and not step.then):
            of_list = Fate.UNSURE if b"$?" in following else Fate.OVERRUN
            own = Fate.COUNTS if errexit else of_list
        elif step.then == "||" and _EXITS_WITH_FAILURE.fullmatch(following):
            own = of_list = Fate.COUNTS
        elif step.then in ("||", "&"):
            excused = step.then == "||" and of_list != Fate.UNSURE and _ALWAYS_SUCCEEDS.match(following)
            own = of_list = Fate.EXCUSED if excused else Fate.UNSURE
        elif step.then == "&&":
            own = of_list
        found.append(of_list if step.negated else own)
        following = step.node.text or b""
    return found[::-1]


def _rest_of_line(redirect: Node) -> list[Node]:
    if redirect.type != "heredoc_redirect":
        return []
    arguments = redirect.children_by_field_name("argument")
    own = ("<<", "<<-", "heredoc_start", "heredoc_body", "heredoc_end", "file_descriptor")
    return [child for child in redirect.children if child.type not in own and child not in arguments]
