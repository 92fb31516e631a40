"""Bash's syntax tree."""

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_BASH = Language(tree_sitter_bash.language())


def syntax_tree(text: str) -> Node:
    return Parser(_BASH).parse(text.encode(errors="replace")).root_node
