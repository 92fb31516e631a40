"""The packages or paths that a command confines a check to."""

import re
from collections.abc import Sequence

_JAVASCRIPT = ("--filter", "-F", "--workspace", "-w", "workspace", "--scope", "--projects")
_OPTIONS = {
    **dict.fromkeys(("npm", "yarn", "bun", "turbo", "lerna"), _JAVASCRIPT),
    "pnpm": ("--filter", "-F"),
    "nx": ("--projects", "-p"),
    "cargo": ("--package", "-p"),
    "tsc": ("--project", "-p"),
    **dict.fromkeys(("mvn", "mvnw"), ("--projects", "-pl")),
}


def split_packages(words: Sequence[str]) -> tuple[tuple[str, ...], list[str]]:
    """The packages that a command selects by its options, and the command without those options."""
    options, packages, rest = _OPTIONS.get(words[0], ()), list[str](), list[str]()
    remaining = iter(words)
    for word in remaining:
        name, equals, value = word.partition("=")
        if name in options and "--" not in rest:
            packages += (value if equals else next(remaining, "")).split(",")
        else:
            rest.append(word)
    return tuple(package for package in packages if package not in ("", ".", "*", "tsconfig.json")), rest


def paths_among(operands: Sequence[str]) -> tuple[str, ...]:
    """The files and folders that a linter or a compiler is given. Empty if one of them is the whole project."""
    paths = [re.sub(r"^\./|/?(?:\.\.\.|\*.*)$|/$", "", word) for word in operands if "/" in word or "." in word]
    return () if {"", "."}.intersection(paths) else tuple(paths)
