"""The value of a word. What only a running shell can know stays as it was written: `$name`, `$(command)`."""

import re
from collections.abc import Mapping

from tree_sitter import Node

_ANSI_ESCAPES = {"n": "\n", "t": "\t"}


def source(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def value(node: Node, variables: Mapping[str, str]) -> str:
    text = _value(node, variables)
    written = node.text or b""
    if (written == b"~" or written.startswith(b"~/")) and "HOME" in variables:
        return variables["HOME"] + text[1:]
    return text


def fields(node: Node, variables: Mapping[str, str]) -> list[str]:
    """The arguments that a word becomes: a known variable outside quotes is split at spaces."""
    text = value(node, variables)
    return text.split() if node.type in ("simple_expansion", "expansion") and "$" not in text else [text]


def _value(node: Node, variables: Mapping[str, str]) -> str:
    text = source(node)
    match node.type:
        case "word":
            return re.sub(r"(?s)\\(.)", r"\1", text) if "\\" in text else text
        case "raw_string":
            return text[1:-1]
        case "ansi_c_string":
            return re.sub(r"\\(.)", lambda escape: _ANSI_ESCAPES.get(escape[1], escape[1]), text[2:-1])
        case "string":
            return _string(node, variables)
        case "concatenation" | "command_name" | "translated_string":
            return "".join(_value(part, variables) for part in node.children)
        case "simple_expansion" | "expansion":
            name = text.strip().removeprefix("$").strip("{}").partition(":")[0]
            return variables.get(name, text)
        case "command_substitution":
            words = text.strip().removeprefix("$(").removesuffix(")").strip("`").split()
            names = ("PWD",) if words == ["pwd"] else (f"$({' '.join(words)})", f"$({''.join(words[:1])})")
            return next((variables[name] for name in names if name in variables), text)
    return text


def _string(node: Node, variables: Mapping[str, str]) -> str:
    # The grammar leaves new lines and some spaces out of its nodes, so the text is cut around the expansions instead.
    written, parts, position = node.text or b"", [], 1
    for child in node.named_children:
        if child.type != "string_content":
            text = child.text or b""
            start = child.end_byte - len(text.lstrip()) - node.start_byte
            parts += [_unescaped(written[position:start]), _value(child, variables).lstrip()]
            position = child.end_byte - node.start_byte
    return "".join([*parts, _unescaped(written[position:-1])])


def _unescaped(quoted: bytes) -> str:
    text = quoted.decode(errors="replace")
    return re.sub(r'\\([$`"\\])|\\\n', lambda escape: escape[1] or "", text) if "\\" in text else text
