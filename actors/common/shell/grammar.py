"""Bash's syntax tree."""

import sys
from importlib.machinery import PathFinder

from tree_sitter import Language, Node, Parser


def _bash() -> Language:
    # WORKAROUND: the package's __init__ imports importlib.resources, which takes a quarter of a hook's time budget.
    package = PathFinder.find_spec("tree_sitter_bash", sys.path)
    binding = package and PathFinder.find_spec("tree_sitter_bash._binding", package.submodule_search_locations)
    if not binding or not binding.loader or not (module := binding.loader.create_module(binding)):
        raise ImportError("tree-sitter-bash is not installed")
    binding.loader.exec_module(module)
    return Language(module.language())


_BASH = _bash()


def syntax_tree(text: str) -> Node:
    return Parser(_BASH).parse(text.encode(errors="replace")).root_node
