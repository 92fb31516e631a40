"""Statements as a flat row of steps joined by operators.

The grammar binds a redirection to all that precedes it (`a && b 2>&1 | c` comes out as `(a && b) | c`), and puts the
rest of a line inside its here-document. A flat row undoes both.
"""

from collections.abc import Sequence

from tree_sitter import Node

_OPERATORS = {"&&": "&&", "||": "||", "|": "|", "|&": "|", "&": "&", ";": ";"}
_ROWS = ("list", "pipeline", "redirected_statement", "negated_command")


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


def lost_to_later_steps(row: Sequence[ShellStep], errexit: bool) -> list[bool]:
    """For each step, whether the failure of its pipeline may be replaced by the exit code of a later one."""
    lost, later = [], False
    for step in reversed(row):
        if step.then in ("||", "&"):
            later = True
        elif step.then == ";":
            later = not errexit
        lost.append(later)
    return lost[::-1]


def _rest_of_line(redirect: Node) -> list[Node]:
    if redirect.type != "heredoc_redirect":
        return []
    arguments = redirect.children_by_field_name("argument")
    own = ("<<", "<<-", "heredoc_start", "heredoc_body", "heredoc_end", "file_descriptor")
    return [child for child in redirect.children if child.type not in own and child not in arguments]
